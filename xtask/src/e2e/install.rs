//! Installs the three programs from git and from the packaged crates, and has each set do the main job.
//!
//! Both start from the working tree, committed to a new repository as `git add --all` would take it. So
//! uncommitted changes are tested, and ignored files are not.

mod installer;
mod job;
mod packages;

use std::{ffi::OsStr, fs, path::Path, process::Command};

use installer::Installer;
use tempfile::TempDir;
use wuzzy_testkit::{repository, run};

use crate::cargo::{PROGRAMS, check};

pub fn suite() -> anyhow::Result<()> {
    let (sources, installed) = (TempDir::new()?, TempDir::new()?);
    let (tree, unpacked) = (sources.path().join("tree"), sources.path().join("unpacked"));
    let [from_git, from_packages] = ["git", "packages"].map(|name| installed.path().join(name));
    commit_working_tree(&tree)?;
    packages::unpack(&tree, &unpacked)?;

    let (installer, url) = (Installer::new()?, format!("file://{}", tree.display()));
    for program in PROGRAMS {
        installer.install(&from_git, &["--git", &url, program].map(OsStr::new))?;
        let package = unpacked.join(packages::folder_of(program));
        installer.install(&from_packages, &["--path".as_ref(), package.as_ref()])?;
    }

    sources.close()?;
    check(Command::new("chmod").args(["-R", "a+rX"]).arg(installed.path()))?;
    for (origin, root) in [("git", from_git), ("the packages", from_packages)] {
        let users = job::as_each_user(&root.join("bin"))?;
        println!("install: the programs from {origin} did the main job as {users}");
    }
    Ok(())
}

fn commit_working_tree(copy: &Path) -> anyhow::Result<()> {
    let changes = git(&repository(""), &["status", "--porcelain"]).lines().count();
    let head = git(&repository(""), &["rev-parse", "--short", "HEAD"]);
    println!("install: testing commit {} with {changes} uncommitted change(s)", head.trim());
    fs::create_dir(copy)?;
    git(copy, &["init"]);
    git(copy, &["--work-tree", &repository("").to_string_lossy(), "add", "--all"]);
    let author = ["-c", "user.name=xtask", "-c", "user.email=xtask@example.test"];
    git(copy, &[&author[..], &["commit", "--no-gpg-sign", "--no-verify", "--message=Working tree"]].concat());
    git(copy, &["checkout", "."]);
    Ok(())
}

fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    // Within a hook, these would send the command to the developer's own repository.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    run(git.args(arguments).current_dir(folder)).succeeds().stdout
}
