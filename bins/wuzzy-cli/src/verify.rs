use std::process::ExitCode;

use wuzzy_canonicalize::Hash;
use wuzzy_pipeline::verify::{self, Checks, Status, Verification, VerifyConfig};

use crate::Context;

/// The exit code of a check that could not be made, for whatever reason.
pub const COULD_NOT_CHECK: u8 = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// The page, as search results show it, or the path of a file
    url: String,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    // Not left to clap, whose exit code for a bad argument is the one that means "not indexed" here.
    let url = crate::place::parse(&arguments.url)?;
    let config = VerifyConfig::from_vars(&context.vars)?;
    let verification = verify::verify(&context.db().await?, &config, &url).await?;
    let (word, code) = match verification.status {
        Status::Match | Status::Skipped => ("MATCH", 0),
        Status::Changed => ("MISMATCH", 1),
        Status::Disagrees => ("DISAGREES", 1),
        Status::Revoked => ("REVOKED", 1),
        Status::Unindexed => ("UNINDEXED", 2),
        Status::Unchecked => ("UNCHECKED", COULD_NOT_CHECK),
    };
    context.report(&verification, || describe(word, &verification))?;
    Ok(ExitCode::from(code))
}

fn describe(word: &str, Verification { url, checks, .. }: &Verification) -> String {
    let mut lines = vec![format!("{word} {url}")];
    if let Some(Checks { page, chain, live_content_hash, provenance }) = checks {
        lines.push(format!("  page      {}", page.detail));
        lines.push(format!(
            "  stored    {}, fetched {}",
            Hash(provenance.content_hash),
            provenance.fetched_at
        ));
        lines.extend(live_content_hash.iter().map(|hash| format!("  live      {hash}")));
        lines.push(format!("  protocol  {} version {}", provenance.protocol, provenance.protocol_version));
        lines.push(format!("  chain     {}", chain.detail));
        lines.extend(provenance.attestation_url.iter().map(|link| format!("  explorer  {link}")));
    }
    lines.join("\n")
}
