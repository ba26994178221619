use std::process::ExitCode;

use wuzzy_pipeline::status::{self, Owed, Status, Stored};

use crate::Context;

pub async fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let status = status::load(&mut *context.db().await?.conn().await?).await?;
    context.report(&status, || describe(&status))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(Status { stored, attested, owed }: &Status) -> String {
    let Stored { documents, withdrawn, hosts, snapshots, chunks, indexes, model } = stored;
    let Owed { paid_urls, indexing, embedding, attestations, settlements } = owed;
    let mut text = format!(
        "Stored\n{documents:>9} pages, from {hosts} host(s)\n{withdrawn:>9} withdrawn pages\n\
         {snapshots:>9} snapshots\n{attested:>9} attested\n{chunks:>9} chunks{}\n{indexes:>9} index(es)\nOwed\n",
        model.as_ref().map(|model| format!(", embedded with {model}")).unwrap_or_default(),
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
