use std::{path::PathBuf, process::ExitCode};

use serde_json::json;
use wuzzy_client::{Finding, Outcome, Verifier, Wallet};

use crate::{Context, input, words};

/// The exit code when nothing was found wrong, and something could not be checked.
pub const COULD_NOT_CHECK: u8 = 3;
/// The exit code when every receipt that could be checked holds, and some text has no proof.
const UNPROVED: u8 = 4;

#[derive(clap::Args)]
pub struct Verify {
    /// What `search --json` or `read --json` printed, a response of the API, or one result; `-` for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also fetch each page from its site, and check the passage against it
    #[arg(long)]
    live: bool,
    /// Also require this attester's receipt for the same URL and text. Give its result among the files
    #[arg(long, value_name = "ADDRESS")]
    witness: Vec<Wallet>,
}

impl Verify {
    pub fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        let evidence = input::evidence(&self.files)?;
        let witnesses = self.witness.iter().map(|wallet| wallet.0).collect();
        let findings =
            Verifier::from_vars(&context.vars)?.with_witnesses(witnesses)?.check(&evidence, self.live);
        let code = match findings.iter().map(|finding| finding.outcome).max() {
            Some(Outcome::Holds) => 0,
            Some(Outcome::Unchecked) | None => COULD_NOT_CHECK,
            Some(Outcome::Unproved) => UNPROVED,
            Some(_) => 1,
        };
        context.report(&json!({"holds": code == 0, "results": findings}), || {
            let lines: Vec<_> = findings.iter().map(describe).collect();
            format!(
                "{}\n\n{} Titles, headings and scores are not attested.",
                lines.join("\n"),
                words::verdict(&findings)
            )
        })?;
        Ok(code.into())
    }
}

/// The proved text is quoted line by line, so that it cannot pass for a verdict.
fn describe(finding: &Finding) -> String {
    let mut lines = vec![words::finding(finding)];
    for proved in &finding.proved {
        lines.push(format!("  Proved, from byte {}:", proved.start));
        lines.extend(proved.text.lines().map(|line| format!("  > {line}").trim_end().to_owned()));
    }
    lines.join("\n")
}
