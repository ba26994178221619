use std::{path::PathBuf, process::ExitCode};

use serde_json::json;
use wuzzy_settings::Folders;
use wuzzy_store::{DatabaseConfig, Db, backup, postgres_programs};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// The backup, such as wuzzy.sql.gz
    file: PathBuf,
}

pub async fn write(context: &Context, Arguments { file }: Arguments) -> anyhow::Result<ExitCode> {
    let (db, programs) = (context.db().await?, programs(context)?);
    context.bars.update("Writing the backup", 0, 0);
    backup::write(&db, &programs, &std::path::absolute(&file)?)?;
    let bytes = file.metadata()?.len();
    context.report(&json!({ "file": file, "bytes": bytes }), || {
        format!("Wrote {} ({bytes} bytes).", file.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

pub async fn restore(context: &Context, Arguments { file }: Arguments) -> anyhow::Result<ExitCode> {
    let db = Db::open_unchecked(&DatabaseConfig::from_vars(&context.vars)?, &context.bars.progress())?;
    let programs = programs(context)?;
    context.bars.update("Restoring", 0, 0);
    backup::restore(&db, &programs, &file).await?;
    wuzzy_store::migrations::ensure_current(&db, true).await?;
    context.report(&json!({ "file": file }), || format!("Restored {}.", file.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn programs(context: &Context) -> anyhow::Result<PathBuf> {
    Ok(postgres_programs(&Folders::from_vars(&context.vars)?.cache, &context.bars.progress())?)
}
