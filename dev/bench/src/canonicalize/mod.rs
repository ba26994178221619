//! The canonicalizer's speed beside its peers, and how its cost grows with the size of a page.

mod growth;
mod speed;

use std::{io::Write, path::PathBuf};

use serde_json::Value;
use wuzzy_testkit::{Running, program};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of saved pages, each measured by itself. With none, only growth is measured
    folders: Vec<PathBuf>,
    /// Take at most this many pages of each folder, evenly spaced
    #[arg(long, default_value_t = 300)]
    pages: usize,
    /// Leave out the JavaScript reference, which takes most of the time
    #[arg(long)]
    no_reference: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    for folder in &arguments.folders {
        speed::compare(folder, arguments.pages, !arguments.no_reference)?;
    }
    growth::measure()
}

/// `wuzzy-cli canonicalize --batch`, running.
struct Batch(Running);

impl Batch {
    fn start() -> Self {
        Self(Running::start(
            std::process::Command::new(program("wuzzy-cli")).args(["canonicalize", "--batch"]),
        ))
    }

    fn ask(&mut self, request: &Value) -> anyhow::Result<String> {
        self.0.stdin().write_all(format!("{request}\n").as_bytes())?;
        Ok(self.0.line())
    }
}
