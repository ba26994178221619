use std::process::ExitCode;

use serde_json::json;
use wuzzy_embed::Embedder;
use wuzzy_pipeline::{
    attest::Attester,
    embed::EmbedStage,
    worker::{WorkReport, Worker, WorkerConfig},
};

use crate::{Context, attest, crawl, embed, stop};

#[derive(clap::Args)]
pub struct Arguments {
    /// Do what is due now, then exit. Retries that are due within a minute are waited for
    #[arg(long)]
    once: bool,
    /// Attest as well. Needs ATTESTER_PRIVATE_KEY
    #[arg(long)]
    attest: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut config = WorkerConfig::from_vars(&context.vars)?;
    let attester = arguments.attest.then(|| Attester::from_vars(&context.vars)).transpose()?;
    let (search, _) = embed::settings(&context.vars)?;
    let (db, progress, uses_vectors) =
        (context.db().await?, context.bars.progress(), search.mode.uses_vectors());
    config.crawl.extraction = context.chosen_procedure(&db).await?;
    let embedder = Embedder::new(context.chosen_model(&db).await?);
    if uses_vectors && !arguments.once {
        // A model that cannot be had is better reported now than at the first purchase.
        embedder.prepare(&progress)?;
    }
    let worker = Worker::new(db.clone(), config, EmbedStage::new(db, search, embedder), attester);
    let stop = stop::on_signal();
    if arguments.once {
        let report = worker.drain(&progress, &stop).await?;
        context.report(&report, || describe(&report, uses_vectors))?;
        return Ok(if stop.is_cancelled() { stop::INTERRUPTED.into() } else { ExitCode::SUCCESS });
    }
    context.bars.clear();
    context.bars.note("Waiting for work. Stop with Ctrl-C.");
    worker.run(&stop).await;
    context.report(&json!({ "stopped": true }), || "Stopped.".to_owned())?;
    Ok(ExitCode::SUCCESS)
}

fn describe(report: &WorkReport, uses_vectors: bool) -> String {
    let embedded = report.embed.as_ref().map(|report| embed::describe(report, uses_vectors));
    let attested = report.attest.as_ref().map(attest::describe_report);
    format!(
        "{}\n{}{}",
        crawl::summary(&report.crawl),
        embedded.unwrap_or_default(),
        attested.unwrap_or_default()
    )
}
