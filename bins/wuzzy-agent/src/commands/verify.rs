use std::{path::PathBuf, process::ExitCode};

use anyhow::Context as _;
use serde_json::json;
use wuzzy_client::{Evidence, Outcome, Verifier};

use crate::{Context, input, words};

/// The exit code when nothing was found wrong, and something could not be checked.
pub const COULD_NOT_CHECK: u8 = 3;

#[derive(clap::Args)]
pub struct Verify {
    /// What `search --json` or `read --json` printed, a response of the API, or one result; `-` for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also fetch each page from its site, and check the passage against it
    #[arg(long)]
    live: bool,
}

impl Verify {
    pub fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        let mut evidence = Vec::new();
        for file in &self.files {
            let results = input::read(file).and_then(|saved| Ok(Evidence::all_in(&saved)?));
            evidence.extend(results.with_context(|| file.display().to_string())?);
        }
        let findings = Verifier::from_vars(&context.vars)?.check(&evidence, self.live);
        let code = match findings.iter().map(|finding| finding.outcome).max() {
            Some(Outcome::Holds) => 0,
            Some(Outcome::Unchecked) | None => COULD_NOT_CHECK,
            Some(_) => 1,
        };
        context.report(&json!({"holds": code == 0, "results": findings}), || {
            let lines: Vec<_> = findings.iter().map(words::finding).collect();
            format!("{}\n\n{}", lines.join("\n"), words::verdict(&findings))
        })?;
        Ok(code.into())
    }
}
