//! Builds the AO processes as wasm modules that the loader can meter.

use std::fs;

use anyhow::Context;
use wuzzy_testkit::{repository, tools};

const PROCESSES: [&str; 4] = ["nest", "registry", "queue", "crawler"];
const TARGET: &str = "wasm32-unknown-unknown";
const TOOLCHAIN: [&str; 3] =
    ["rust 1.96.0.*", "rust-src 1.96.0.*", "rust-std-wasm32-unknown-unknown 1.96.0.*"];
const FLAGS: [&str; 6] = [
    // The loader's gas meter reads only the first version of wasm, so the standard library is rebuilt too.
    "-Ctarget-cpu=mvp",
    // A published module is permanent, and should not name the builder's folders.
    "-Zlocation-detail=none",
    "-Clink-arg=--export-table",
    "-Clink-arg=--export=__wasm_call_ctors",
    // The loader does not enforce a module's Memory-Limit tag, so this is the real limit.
    "-Clink-arg=--max-memory=1073741824",
    "-Clink-arg=-zstack-size=2097152",
];

/// Writes `target/ao/<process>.wasm` for each process.
pub fn run() -> anyhow::Result<()> {
    let (toolchain, folder) = (tools::conda("Rust-wasm", &TOOLCHAIN), repository("target/ao"));
    for process in PROCESSES {
        let mut cargo = tools::command(&toolchain, "cargo");
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(belongs_to_host_build) {
                cargo.env_remove(name);
            }
        }
        cargo
            .env("RUSTC_BOOTSTRAP", "1")
            .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", FLAGS.join(" "));
        cargo.args([
            "rustc",
            "--quiet",
            "--locked",
            "--profile=ao",
            "--crate-type=cdylib",
            "-Zbuild-std=std,panic_abort",
        ]);
        cargo.args(["--package", &format!("wuzzy-ao-{process}"), "--target", TARGET]);
        crate::cargo::check(cargo.arg("--target-dir").arg(folder.join("build")).current_dir(repository("")))?;

        let built = folder.join(format!("build/{TARGET}/ao/wuzzy_ao_{process}.wasm"));
        let module = folder.join(format!("{process}.wasm"));
        let bytes = fs::copy(&built, &module).with_context(|| format!("cannot copy {}", built.display()))?;
        println!("{} ({} KB)", module.display(), bytes / 1000);
    }
    Ok(())
}

/// Whether a variable steers the toolchain that built this program. Those that reach the registry stay.
fn belongs_to_host_build(name: &str) -> bool {
    let reaches_registry = ["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR"];
    (name.starts_with("CARGO") || name.starts_with("RUST"))
        && !reaches_registry.iter().any(|start| name.starts_with(start))
}
