//! The canonicalizer against the JavaScript reference, and as a package of its own.

use std::{fs, process::Command};

use anyhow::ensure;
use wuzzy_testkit::{repository, run};

use crate::{cargo, parity};

const GENERATED_PAGES: u64 = 1000;
/// Nothing of the kind may be among the dependencies of a crate that verifiers embed.
const HEAVY_DEPENDENCIES: [&str; 5] = ["tokio", "async", "diesel", "postgres", "ureq"];

pub fn parity() -> anyhow::Result<()> {
    parity::vectors::check_own()?;
    parity::EXTRACTIONS
        .into_iter()
        .try_for_each(|extraction| parity::generated(extraction, 0, GENERATED_PAGES))
}

/// Builds the packaged example as a program outside the workspace, and has it verify a vector.
pub fn package() -> anyhow::Result<()> {
    let outside = tempfile::tempdir()?;
    let target = outside.path().join("target");
    let flags = ["--quiet", "--no-verify", "--allow-dirty", "--target-dir", &target.to_string_lossy()];
    cargo::run(&[&["package", "--package", "wuzzy-canonicalize"], &flags[..]].concat())?;
    let name = format!("wuzzy-canonicalize-{}", env!("CARGO_PKG_VERSION"));
    cargo::check(
        Command::new("tar")
            .arg("-xf")
            .arg(target.join(format!("package/{name}.crate")))
            .current_dir(&outside),
    )?;
    ensure!(outside.path().join(&name).join("NOTICE").is_file(), "the package has no NOTICE");

    let project = outside.path().join("verifier");
    fs::create_dir_all(project.join("src"))?;
    fs::copy(outside.path().join(&name).join("examples/verify.rs"), project.join("src/main.rs"))?;
    let manifest = format!(
        "[package]\nname = \"verifier\"\nedition = \"2024\"\n[dependencies]\nwuzzy-canonicalize.path = \"../{name}\"\n"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;
    let outsider = |arguments: &[&str]| {
        let mut cargo = cargo::command();
        cargo.env("CARGO_TARGET_DIR", &target).env_remove("CARGO_BUILD_BUILD_DIR");
        run(cargo.arg("--quiet").args(arguments).current_dir(&project))
    };
    let tree = outsider(&["tree", "--prefix=none", "--format={lib}"]).succeeds().stdout;
    ensure!(
        !HEAVY_DEPENDENCIES.iter().any(|heavy| tree.contains(heavy)),
        "the crate depends on too much:\n{tree}"
    );

    let fixtures = repository("fixtures/canonicalize-v1");
    let vectors: serde_json::Value = serde_json::from_slice(&fs::read(fixtures.join("vectors.json"))?)?;
    let field = |name| vectors["article.html"][name].as_str().unwrap_or_default();
    let page = fixtures.join("input/article.html").to_string_lossy().into_owned();
    let verify = |url| {
        outsider(&["run", &page, url, "text/html", "wuzzy/crawl-experimental", "1", field("contentHash")])
    };
    verify(field("url")).succeeds();
    ensure!(
        verify("https://elsewhere.test/").code == Some(1),
        "the example accepts a page from another address"
    );
    Ok(())
}
