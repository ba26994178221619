mod of_url;

use std::process::ExitCode;

use serde::Serialize;
use wuzzy_store::{
    attestations,
    status::{self, Pending, Stored},
};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// Tell what became of this URL, and why
    url: Option<String>,
}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    stored: Stored,
    /// Snapshots with a confirmed attestation.
    attested: i64,
    #[serde(rename = "owed")]
    pending: Pending,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    if let Some(typed) = &arguments.url {
        return of_url::run(context, typed).await;
    }
    let conn = &mut context.db().await?.conn().await?;
    let settlements = wuzzy_billing::report::count_settling(conn).await?;
    let status = Status {
        stored: status::stored(conn).await?,
        attested: attestations::counts(conn).await?.attested,
        pending: status::pending(conn, settlements).await?,
    };
    context.report(&status, || describe(&status))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(Status { stored, attested, pending }: &Status) -> String {
    let Stored { documents, withdrawn, hosts, snapshots, chunks, indexes, model, next_model } = stored;
    let Pending { paid_urls, indexing, embedding, attestations, settlements } = pending;
    let state = if *embedding == 0 { "embedded with" } else { "waiting for vectors from" };
    let mut text = format!(
        "Stored\n{documents:>9} pages, from {hosts} host(s)\n{withdrawn:>9} withdrawn pages\n\
         {snapshots:>9} snapshots\n{attested:>9} attested\n{chunks:>9} chunks{}{}\n{indexes:>9} index(es)\nOwed\n",
        model.as_ref().map(|model| format!(", {state} {model}")).unwrap_or_default(),
        next_model.as_ref().map(|model| format!(", changing to {model}")).unwrap_or_default(),
    );
    for (count, work, cure) in [
        (paid_urls, "paid URLs to fetch", "run `wuzzy-cli worker`"),
        (indexing, "pages to index", "run `wuzzy-cli embed`"),
        (embedding, "pages to embed", "run `wuzzy-cli embed`, unless SEARCH_MODE is lexical"),
        (attestations, "attestations", "run `wuzzy-cli attest`"),
        (settlements, "settlements in doubt", "a running wuzzy-api asks the chain"),
    ] {
        let cure = if *count > 0 { format!(": {cure}") } else { String::new() };
        text += &format!("{count:>9} {work}{cure}\n");
    }
    text
}
