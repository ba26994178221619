//! Installs the generators and the peers, and runs `dev/peers/docs/compare.py`.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, ensure};
use wuzzy_testkit::{program, repository, tools};

const PYTHON_PACKAGES: &[&str] =
    &["lxml==6.2.1", "markdown-it-py==4.4.0", "mkdocs-material==9.8.3", "trafilatura==2.4.0"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of general web pages, on which the document procedure is compared with the article procedure
    web_pages: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let node = tools::node("docs");
    let node_programs = PathBuf::from(node.get_program()).with_file_name("");
    let (python, mdbook) =
        (tools::python("fidelity", PYTHON_PACKAGES), tools::conda("mdBook", &["mdbook 0.5.2"]));
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = [python.clone(), node_programs, mdbook].into_iter().chain(env::split_paths(&inherited));
    // Beside the installed packages, where the generators will look for them.
    let sites = fs::canonicalize(repository("dev/peers/docs/node_modules"))?.with_file_name("sites");

    let mut compare = tools::command(&python, "python");
    compare.arg("-B").arg(repository("dev/peers/docs/compare.py")).arg(program("wuzzy-cli")).arg(sites);
    let status = compare.args(arguments.web_pages).env("PATH", env::join_paths(path)?).status();
    ensure!(status.context("cannot start Python")?.success(), "the comparison failed");
    Ok(())
}
