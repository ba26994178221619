//! `cargo install`, reusing the dependencies in the workspace's build folder and none of our own crates.
//!
//! Cargo never looks for changes in its git checkouts, and would take any earlier build of a crate for
//! this one's. But it hashes a workspace wrapper's path into the names of what that wrapper compiles. So
//! with a new wrapper our crates are always compiled, and replace none of the workspace's own files.

use std::{
    ffi::OsStr,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use tempfile::TempDir;
use wuzzy_testkit::run;

use crate::cargo;

/// Notes each call of the compiler, one argument to a line.
const WRAPPER: &str = "#!/bin/sh\nprintf '%s\\n' \"$@\" >> \"$0.log\"\nexec \"$@\"\n";

pub struct Installer {
    build_folder: PathBuf,
    scratch: TempDir,
}

impl Installer {
    pub fn new() -> anyhow::Result<Self> {
        let build_folder = cargo::metadata()["build_directory"].as_str().map(PathBuf::from);
        let (build_folder, scratch) = (build_folder.context("cargo names no build folder")?, TempDir::new()?);
        let wrapper = scratch.path().join("wrapper");
        fs::write(&wrapper, WRAPPER)?;
        fs::set_permissions(wrapper, Permissions::from_mode(0o755))?;
        Ok(Self { build_folder, scratch })
    }

    /// Installs into `root`. `source` is the arguments that say what.
    pub fn install(&self, root: &Path, source: &[&OsStr]) -> anyhow::Result<()> {
        let (mut cargo, scratch, before) = (cargo::command(), self.scratch.path(), self.compiled().len());
        cargo
            .env("CARGO_BUILD_BUILD_DIR", &self.build_folder)
            .env("CARGO_TARGET_DIR", scratch.join("target"));
        cargo.env("RUSTC_WORKSPACE_WRAPPER", scratch.join("wrapper")).env("CARGO_INCREMENTAL", "0");
        cargo.args(["install", "--locked", "--debug", "--root"]).arg(root).args(source);
        run(cargo.current_dir(scratch)).succeeds();
        ensure!(self.compiled().len() > before, "cargo took an earlier build for {source:?}");
        Ok(())
    }

    /// The hash in the file names of each crate that the wrapper has compiled.
    fn compiled(&self) -> Vec<String> {
        let log = fs::read_to_string(self.scratch.path().join("wrapper.log")).unwrap_or_default();
        log.lines().filter_map(|line| line.strip_prefix("extra-filename=")).map(str::to_owned).collect()
    }
}

impl Drop for Installer {
    /// No later build can use these files, which come to most of a gigabyte.
    fn drop(&mut self) {
        let hashes = self.compiled();
        for file in fs::read_dir(self.build_folder.join("debug/deps")).into_iter().flatten().flatten() {
            if hashes.iter().any(|hash| file.file_name().to_string_lossy().contains(hash)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}
