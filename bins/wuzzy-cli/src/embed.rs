use std::process::ExitCode;

use wuzzy_embed::{EmbedConfig, Embedder};
use wuzzy_pipeline::embed::{EmbedReport, EmbedStage};
use wuzzy_retrieval::SearchConfig;
use wuzzy_settings::{Folders, SettingError, Vars};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// Index and embed every page again, as after a change of model
    #[arg(long)]
    rebuild: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (config, _) = settings(&context.vars)?;
    let (db, uses_vectors) = (context.db().await?, config.mode.uses_vectors());
    let embedder = Embedder::new(context.chosen_model(&db).await?);
    let stage = EmbedStage::new(db, config, embedder);
    if arguments.rebuild {
        stage.start_over(&context.bars.progress()).await?;
    }
    let report = stage.run(&context.bars.progress()).await?;
    context.report(&report, || describe(&report, uses_vectors))?;
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What both indexing and searching need.
pub fn settings(vars: &Vars) -> Result<(SearchConfig, Embedder), SettingError> {
    let embedder = Embedder::new(EmbedConfig::from_vars(vars, &Folders::from_vars(vars)?)?);
    Ok((SearchConfig::from_vars(vars)?, embedder))
}

pub fn describe(report: &EmbedReport, uses_vectors: bool) -> String {
    let mut text =
        format!("Indexed {} documents, {} chunks.\n", report.indexed.documents, report.indexed.chunks);
    if uses_vectors {
        text += &format!("Embedded {} documents, {} chunks.\n", report.documents, report.chunks);
    }
    if !report.failures.is_empty() {
        text +=
            &format!("{} could not be embedded, and are found by their words only.\n", report.failures.len());
    }
    text
}
