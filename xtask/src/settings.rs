//! Keeps the settings' documentation complete: `.env.example` must name what the code reads, and
//! docs/settings.md is made from it.

use std::{collections::BTreeSet, fmt::Write, fs};

use anyhow::ensure;
use regex::Regex;
use wuzzy_testkit::repository;

use crate::lint::tracked;

const PAGE: &str = "docs/settings.md";
const INTRODUCTION: &str = "# Settings

Settings come from the environment, or else from a `.env` file in the working folder, where values may be quoted and `$`
is not expanded. A blank value counts as unset. Each is shown with its default, as in `.env.example`.
";

pub fn write_page() -> anyhow::Result<()> {
    Ok(fs::write(repository(PAGE), page(&example()?)?)?)
}

pub fn check() -> anyhow::Result<()> {
    let example = example()?;
    let documented: BTreeSet<_> =
        example.lines().filter_map(setting).map(|(name, _)| name.to_owned()).collect();
    let read = names_in_source()?;
    let missing: Vec<_> = read.difference(&documented).collect();
    ensure!(missing.is_empty(), ".env.example lacks {missing:?}");
    let unread: Vec<_> = documented.difference(&read).collect();
    ensure!(unread.is_empty(), ".env.example names {unread:?}, which nothing reads");
    ensure!(
        fs::read_to_string(repository(PAGE))? == page(&example)?,
        "{PAGE} is out of date; run `cargo xtask settings`"
    );
    Ok(())
}

fn example() -> std::io::Result<String> {
    fs::read_to_string(repository(".env.example"))
}

/// The name and default of a line such as `#PORT=3000`.
fn setting(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('#')?.split_once('=').filter(|(name, _)| !name.contains(' '))
}

/// Every string that is spelt like a setting, in the shipped files that deal with settings.
fn names_in_source() -> anyhow::Result<BTreeSet<String>> {
    let name = Regex::new(r#""([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|HOST|PORT)""#)?;
    let mut names = BTreeSet::new();
    for file in [tracked("crates/*/src/*.rs"), tracked("bins/*/src/*.rs")].concat() {
        let source = fs::read_to_string(&file)?;
        let shipped = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        if (shipped.contains("vars") || shipped.contains("_SETTING")) && !file.ends_with("tests.rs") {
            names.extend(name.captures_iter(shipped).map(|found| found[1].to_owned()));
        }
    }
    names.retain(|name| !name.starts_with("CARGO_"));
    Ok(names)
}

/// One list item for each comment, with the settings that follow it.
fn page(example: &str) -> anyhow::Result<String> {
    let mut page = INTRODUCTION.to_owned();
    let (mut comment, mut names) = (Vec::new(), Vec::new());
    let mut lines = example.lines().skip_while(|line| !line.starts_with("## ")).peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("## ") {
            writeln!(page, "\n{line}\n")?;
        } else if let Some(text) = line.strip_prefix("# ") {
            comment.push(text);
        } else if let Some((name, default)) = setting(line) {
            names.push(if default.is_empty() { format!("`{name}`") } else { format!("`{name}={default}`") });
            if lines.peek().copied().and_then(setting).is_none() {
                writeln!(page, "- {}: {}", names.join(", "), comment.join(" "))?;
                names.clear();
                comment.clear();
            }
        }
    }
    Ok(page)
}
