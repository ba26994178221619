//! The checks of everything that is not Rust source: JavaScript, Python, shell and dependencies.

use std::{path::PathBuf, process::Command};

use wuzzy_testkit::{repository, run, tools};

use crate::cargo::check;

const LINTERS: &[&str] = &["cargo-deny 0.19.*", "ruff 0.16.*", "shellcheck 0.11.*"];

pub fn all() -> anyhow::Result<()> {
    let linters = tools::conda("Linters", LINTERS);
    let at_root = |mut command: Command| {
        command.current_dir(repository(""));
        command
    };
    let linter = |name| at_root(tools::command(&linters, name));
    let node_program = |path| {
        let mut node = at_root(tools::node("lint"));
        node.arg(repository("dev/peers/lint/node_modules").join(path));
        node
    };

    check(
        node_program("eslint/bin/eslint.js")
            .args(["--max-warnings=0", "--config=dev/peers/lint/eslint.config.mjs"]),
    )?;
    check(node_program("typescript/bin/tsc").args(["--project", "dev/peers/lint"]))?;
    check(linter("ruff").args(["check", "--no-cache"]))?;
    check(linter("shellcheck").arg(".ci/run").args(tracked("*.sh")))?;
    check(linter("cargo-deny").args([
        "--workspace",
        "--log-level=error",
        "check",
        "licenses",
        "sources",
        "bans",
    ]))
}

/// The repository's files that match a git pathspec.
pub fn tracked(pattern: &str) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard", pattern])
        .current_dir(repository(""));
    run(&mut git)
        .succeeds()
        .stdout
        .split_terminator('\0')
        .map(repository)
        .filter(|path| path.is_file())
        .collect()
}
