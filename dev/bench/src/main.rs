//! Benchmarks Wuzzy beside its peers. Run it as `cargo xtask bench`, which builds for release first.

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {}

#[allow(unreachable_code)]
fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {}
}
