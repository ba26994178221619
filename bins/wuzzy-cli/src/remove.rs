//! `remove`: takes pages out of every index, and keeps them out.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::{bail, ensure};
use serde_json::json;
use wuzzy_retrieval::{SearchConfig, indexing};
use wuzzy_store::{
    AsyncConnection, Conn,
    removals::{self, Removal, Target},
};

use crate::{Context, place};

#[derive(clap::Args)]
pub struct Arguments {
    /// A page, with all that lies below its path; a host; or a file or folder. With none, lists what is removed
    #[arg(value_name = "URL|HOST|PATH")]
    target: Option<String>,
    /// Only this page, and not those below it
    #[arg(long, requires = "target")]
    only: bool,
    /// Also destroy their text and captures, for good. Hashes stay, so receipts still hold. Asks first
    #[arg(long, requires = "target")]
    erase: bool,
    /// Erase without asking
    #[arg(long, requires = "erase")]
    yes: bool,
    /// End this removal, and any below it
    #[arg(long, requires = "target", conflicts_with = "erase")]
    undo: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    // A final `/*` says no more than the slash does.
    let typed = arguments.target.as_deref().map(|typed| typed.strip_suffix("/*").unwrap_or(typed));
    let url = typed.map(place::parse).transpose()?;
    let search = SearchConfig::from_vars(&context.vars)?;
    let db = context.db().await?;
    let conn = &mut *db.conn().await?;
    match url.as_ref().map(|url| Target { url, is_exact: arguments.only }) {
        None => list(context, conn).await?,
        Some(target) if arguments.undo => undo(context, conn, target).await?,
        Some(target) => {
            if arguments.erase && !arguments.yes {
                confirm(context, target, removals::covered(conn, target).await?.len())?;
            }
            remove(context, conn, target, arguments.erase.then_some(&search)).await?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn confirm(context: &Context, target: Target, pages: usize) -> anyhow::Result<()> {
    let what = format!("the text of {pages} page(s) {}", reach(target.url.as_str(), target.is_exact));
    ensure!(
        io::stdin().is_terminal(),
        "this would destroy {what} for good; add --yes to do it without a terminal"
    );
    ensure!(context.bars.agrees(&format!("Destroy {what}, for good?")), "nothing was removed");
    Ok(())
}

async fn remove(
    context: &Context,
    conn: &mut Conn,
    target: Target<'_>,
    erasing: Option<&SearchConfig>,
) -> anyhow::Result<()> {
    let pages = conn.transaction(async |conn| removals::add(conn, target).await).await?;
    let answers = wuzzy_billing::redact_answers(conn).await?;
    let mut archived = 0;
    if let Some(search) = erasing {
        context.bars.update("Erasing", 0, 0);
        archived = conn
            .transaction(async |conn| {
                indexing::erase(conn, &pages, search.bm25).await?;
                removals::erase(conn, &pages).await
            })
            .await?;
    }
    let (count, is_erased) = (pages.len(), erasing.is_some());
    let value = json!({
        "url": target.url, "only": target.is_exact, "pages": count, "erased": is_erased, "answers": answers,
        "onArweave": archived,
    });
    Ok(context.report(&value, || {
        let (verb, reach) =
            (if is_erased { "Erased" } else { "Removed" }, reach(target.url.as_str(), target.is_exact));
        let mut lines =
            vec![format!("{verb} {count} page(s) {reach}. Nothing there will be fetched or sold.")];
        lines.extend((is_erased && count > 0).then(|| "Earlier backups still hold the text.".to_owned()));
        lines.extend(
            (archived > 0)
                .then(|| format!("{archived} snapshot(s) are on Arweave, which keeps them for good.")),
        );
        lines.join("\n")
    })?)
}

async fn undo(context: &Context, conn: &mut Conn, target: Target<'_>) -> anyhow::Result<()> {
    let url = target.url;
    let restored = conn.transaction(async |conn| removals::undo(conn, target).await).await?;
    let is_covered = !removals::among(conn, &[url.as_str()]).await?.is_empty();
    let Some(restored) = restored else {
        let problem = if is_covered { "lies within a wider removal" } else { "is not removed" };
        bail!("{url} {problem}; `wuzzy-cli remove` lists those that can be undone");
    };
    Ok(context.report(&json!({ "url": url, "restored": restored, "stillRemoved": is_covered }), || {
        match is_covered {
            true => format!("That removal is undone, but a wider one still covers {url}."),
            false => format!(
                "{restored} page(s) are back. Any that were erased return once they are fetched again."
            ),
        }
    })?)
}

async fn list(context: &Context, conn: &mut Conn) -> anyhow::Result<()> {
    let all = removals::list(conn).await?;
    let line = |Removal { url, is_exact, removed_at, pages, erased }: &Removal| {
        format!(
            "{}  {pages} page(s), {erased} erased, {}",
            removed_at.format("%Y-%m-%d"),
            reach(url, *is_exact)
        )
    };
    Ok(context.report(&json!({ "removals": all }), || match all.is_empty() {
        true => "Nothing is removed.".to_owned(),
        false => Vec::from_iter(all.iter().map(line)).join("\n"),
    })?)
}

fn reach(url: &str, is_exact: bool) -> String {
    format!("{} {url}", if is_exact { "at" } else { "at or below" })
}
