//! Benchmarks Wuzzy beside its peers. Run it as `cargo xtask bench`, which builds for release first.

mod canonicalize;
mod measure;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {
    /// The canonicalizer beside the JavaScript reference and ready-made crates
    Canonicalize(canonicalize::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Canonicalize(arguments) => canonicalize::run(arguments),
    }
}
