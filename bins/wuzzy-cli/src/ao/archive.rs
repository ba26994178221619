use anyhow::bail;
use serde_json::json;
use wuzzy_ao_tools::Archiver;
use wuzzy_pipeline::archive::{self, Entry};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// List what would be uploaded, and upload nothing. Needs no wallet
    #[arg(long)]
    dry_run: bool,
    /// Upload at most this many pages
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    max: Option<i64>,
}

pub async fn run(context: &Context, Arguments { dry_run, max }: Arguments) -> anyhow::Result<()> {
    let pages = if dry_run {
        archive::plan(&context.db().await?, max).await?
    } else {
        let archiver = Archiver::from_vars(&context.vars)?;
        archive::run(&context.db().await?, archiver, max, &context.bars.progress()).await?
    };
    let (refused, taken): (Vec<_>, Vec<_>) = pages.iter().partition(|page| page.error.is_some());
    let bytes: i64 = taken.iter().map(|page| i64::from(page.bytes)).sum();
    context.report(&json!({"dryRun": dry_run, "bytes": bytes, "pages": pages}), || {
        let verb = if dry_run { "Would archive" } else { "Archived" };
        format!(
            "{}{verb} {} page(s), {bytes} bytes.",
            pages.iter().map(describe).collect::<String>(),
            taken.len()
        )
    })?;
    match refused.first().and_then(|page| page.error.as_ref()) {
        Some(first) => {
            bail!("{} page(s) were not archived, and the next run tries them again: {first}", refused.len())
        }
        None => Ok(()),
    }
}

fn describe(Entry { url, id, error, .. }: &Entry) -> String {
    match (id, error) {
        (Some(id), _) => format!("{url}  ar://{id}\n"),
        (_, Some(error)) => format!("{url}  not archived: {error}\n"),
        _ => format!("{url}\n"),
    }
}
