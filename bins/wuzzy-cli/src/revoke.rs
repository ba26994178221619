use std::process::ExitCode;

use url::Url;
use wuzzy_pipeline::attest::{self, Attester, Revocation};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// The page, as search results show it
    #[arg(value_parser = crate::place::parse)]
    url: Url,
    /// An earlier snapshot, by the number that /contents gives. Default: the current one
    #[arg(long, value_name = "NUMBER")]
    snapshot: Option<i32>,
    /// Revoke the page's Merkle root even if other pages share it. The next `attest` covers those again
    #[arg(long)]
    whole_root: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (attester, progress) = (Attester::from_vars(&context.vars)?, context.bars.progress());
    let Arguments { url, snapshot, whole_root } = arguments;
    let done = attest::revoke(&context.db().await?, &attester, &url, snapshot, whole_root, &progress).await?;
    context.report(&done, || describe(&done))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(Revocation { url, attestation_uid: uid, transaction, owed_again }: &Revocation) -> String {
    let done = match transaction {
        Some(hash) => format!("Revoked {uid:#x} of {url} in transaction {hash:#x}."),
        None => format!("{uid:#x} of {url} was revoked already."),
    };
    match owed_again {
        0 => done,
        others => format!(
            "{done}\n{others} other page(s) shared its root. Run `wuzzy-cli attest` to cover them again."
        ),
    }
}
