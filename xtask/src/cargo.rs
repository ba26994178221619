//! Running cargo and other programs from a task.

use std::process::Command;

use anyhow::{Context, ensure};
use serde_json::Value;
use wuzzy_testkit::{program, repository};

pub const PROGRAMS: [&str; 3] = ["wuzzy-cli", "wuzzy-api", "wuzzy-agent"];

/// Runs a program with our own stdout and stderr, and fails if it does.
pub fn check(command: &mut Command) -> anyhow::Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed: {status}");
    Ok(())
}

/// The cargo that started us.
pub fn path() -> std::ffi::OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// Cargo, at the root of the repository.
pub fn command() -> Command {
    let mut cargo = Command::new(path());
    // `cargo run` describes xtask in these, and build scripts that watch them would all run again.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(repository(""));
    cargo
}

/// Runs [`command`], and fails if it does.
pub fn run(arguments: &[&str]) -> anyhow::Result<()> {
    check(command().args(arguments))
}

/// What `cargo metadata` says of the workspace's own crates.
pub fn metadata() -> Value {
    wuzzy_testkit::run(command().args(["metadata", "--no-deps", "--format-version=1"])).succeeds().json()
}

/// Builds the programs that `wuzzy_testkit::program` finds. The whole workspace is selected so that
/// dependencies get the features that `cargo test --workspace` gave them, and are not built twice.
pub fn build_programs() -> anyhow::Result<()> {
    let programs = PROGRAMS.iter().flat_map(|name| ["--bin", name]);
    check(command().args(["build", "--quiet", "--workspace"]).args(programs))
}

/// Builds for release, and runs the benchmark program.
pub fn bench(arguments: &[String]) -> anyhow::Result<()> {
    run(&["build", "--release", "--workspace", "--bins", "--exclude", "xtask"])?;
    let target = program("xtask");
    check(Command::new(target.with_file_name("../release/wuzzy-bench")).args(arguments))
}
