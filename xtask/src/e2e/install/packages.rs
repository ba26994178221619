//! The crates as a registry would get them.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};
use serde_json::Value;
use wuzzy_testkit::{repository, run};

use super::git;
use crate::cargo::{self, check};

/// What running the programs and the examples leaves in a checkout. None of it may be published.
const LITTER: [&str; 5] = [
    "bins/wuzzy-cli/.env",
    "docs/examples/.env",
    "docs/examples/wallet.key",
    "docs/examples/node_modules/viem/README.md",
    "docs/examples/venv/bin/activate.py",
];
/// Cargo writes the first two, and leaves out the last, which is a package of its own.
const NOT_COMPARED: [&str; 3] = ["--exclude=Cargo.*", "--exclude=.cargo_vcs_info.json", "--exclude=fuzz"];

pub fn folder_of(package: &str) -> String {
    format!("{package}-{}", env!("CARGO_PKG_VERSION"))
}

/// Packages the crates of the repository `tree`, checks what they hold, and makes `folder` a workspace of them.
pub fn unpack(tree: &Path, folder: &Path) -> anyhow::Result<()> {
    for path in LITTER.map(|path| tree.join(path)) {
        fs::create_dir_all(path.parent().unwrap_or(tree)).and_then(|()| fs::write(&path, "private"))?;
    }
    let (target, crates) = (tempfile::tempdir()?, published_crates()?);
    let mut package = cargo::command();
    package.env("CARGO_TARGET_DIR", target.path()).env("CARGO_BUILD_BUILD_DIR", target.path());
    package.args(["package", "--locked", "--no-verify", "--allow-dirty"]).current_dir(tree);
    run(package.args(crates.iter().flat_map(|(name, _)| ["--package", name]))).succeeds();
    git(tree, &["clean", "-dxf"]);

    fs::create_dir(folder)?;
    let mut manifest =
        "[workspace]\nresolver = \"3\"\nmembers = [\"wuzzy-*\"]\n[patch.crates-io]\n".to_owned();
    for (name, source) in &crates {
        let unpacked = folder_of(name);
        let archive = target.path().join(format!("package/{unpacked}.crate"));
        check(Command::new("tar").arg("-xf").arg(archive).current_dir(folder))?;
        ensure!(
            folder.join(&unpacked).join("LICENSE").is_file(),
            "{name} has no LICENSE; link it to the root's"
        );
        // Links are followed, so this covers the migrations and the manual.
        check(
            Command::new("diff")
                .arg("-rq")
                .args(NOT_COMPARED)
                .arg(tree.join(source))
                .arg(folder.join(&unpacked)),
        )
        .with_context(|| format!("the package of {name} should hold its committed files and no others"))?;
        writeln!(manifest, "{name}.path = {unpacked:?}")?;
    }

    // The workspace's profiles and versions, so that its compiled dependencies serve.
    let workspace = fs::read_to_string(tree.join("Cargo.toml"))?;
    manifest += &workspace[workspace.find("\n[profile.").context("Cargo.toml has no profile")?..];
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(tree.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    run(cargo::command().args(["update", "--workspace"]).current_dir(folder)).succeeds();
    Ok(())
}

/// Each one's name, and its folder within the repository.
fn published_crates() -> anyhow::Result<Vec<(String, PathBuf)>> {
    let metadata = cargo::metadata();
    let describe = |package: &Value| {
        let folder =
            Path::new(package["manifest_path"].as_str()?).parent()?.strip_prefix(repository("")).ok()?;
        Some((package["name"].as_str()?.to_owned(), folder.to_owned()))
    };
    let published =
        metadata["packages"].as_array().into_iter().flatten().filter(|it| it["publish"].is_null());
    published.map(describe).collect::<Option<_>>().context("a crate lies outside the repository")
}
