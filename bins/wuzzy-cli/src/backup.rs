use std::{path::PathBuf, process::ExitCode};

use anyhow::ensure;
use serde_json::json;
use wuzzy_settings::Folders;
use wuzzy_store::{backup, migrations, postgres_programs};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// The backup, such as wuzzy.sql.gz
    file: PathBuf,
}

pub async fn write(context: &Context, Arguments { file }: Arguments) -> anyhow::Result<ExitCode> {
    // Not migrated, since a backup is the way back from an upgrade.
    let (db, programs) = (context.db_as_it_is().await?, programs(context)?);
    let is_store = migrations::show(&db).await?.iter().any(|migration| migration.applied);
    ensure!(is_store, "this database holds no store to back up; check WUZZY_HOME or DATABASE_URL");
    context.bars.update("Writing the backup", 0, 0);
    backup::write(&db, &programs, &std::path::absolute(&file)?)?;
    let bytes = file.metadata()?.len();
    context.report(&json!({ "file": file, "bytes": bytes }), || {
        format!("Wrote {} ({bytes} bytes).", file.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

pub async fn restore(context: &Context, Arguments { file }: Arguments) -> anyhow::Result<ExitCode> {
    let (db, programs) = (context.db_as_it_is().await?, programs(context)?);
    context.bars.update("Restoring", 0, 0);
    backup::restore(&db, &programs, &file).await?;
    migrations::ensure_current(&db, true).await?;
    context.report(&json!({ "file": file }), || format!("Restored {}.", file.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn programs(context: &Context) -> anyhow::Result<PathBuf> {
    Ok(postgres_programs(&Folders::from_vars(&context.vars)?.cache, &context.bars.progress())?)
}
