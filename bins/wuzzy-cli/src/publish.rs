//! `publish`: puts private pages in the public half of their index, or takes them back.

use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use serde_json::json;
use url::Url;
use wuzzy_retrieval::{Bm25, SearchConfig, indexing};
use wuzzy_store::{
    AsyncConnection, Conn, history,
    indexes::{self, operators},
    publications::{self, Publication},
};

use crate::{Context, place};

#[derive(clap::Args)]
pub struct Arguments {
    /// A crawled folder or site, or a part of one. Pages crawled there later are published too. With none, lists
    #[arg(value_name = "PATH|URL")]
    target: Option<String>,
    /// Make the pages private again
    #[arg(long, requires = "target")]
    undo: bool,
    /// Publish files from a home folder, although their URLs show its user's name
    #[arg(long, requires = "target", conflicts_with = "undo")]
    show_home: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let url = arguments.target.as_deref().map(place::parse).transpose()?;
    let bm25 = SearchConfig::from_vars(&context.vars)?.bm25;
    let db = context.db().await?;
    let conn = &mut *db.conn().await?;
    match &url {
        Some(url) if arguments.undo => {
            let undone = conn.transaction(async |conn| undo(conn, url, bm25).await).await;
            // Even if nothing was left to undo, so that a second run finishes one that was interrupted.
            wuzzy_billing::redact_answers(conn).await?;
            undone?;
        }
        Some(url) => conn.transaction(async |conn| publish(conn, url, arguments.show_home).await).await?,
        None => {}
    }
    let published = publications::list(conn, url.as_ref()).await?;
    let line = |Publication { url, index, pages }: &Publication| {
        format!("{pages} page(s) at or below {url} are published in the index {index}.")
    };
    context.report(&json!({ "publications": published }), || match (&published[..], &url) {
        ([], None) => "Nothing is published.".to_owned(),
        ([], Some(url)) => format!("The pages at or below {url} are private again."),
        _ => Vec::from_iter(published.iter().map(line)).join("\n"),
    })?;
    Ok(ExitCode::SUCCESS)
}

async fn publish(conn: &mut Conn, url: &Url, may_show_home: bool) -> anyhow::Result<()> {
    let holders = publications::holders(conn, url).await?;
    ensure!(!holders.is_empty(), "no private page is stored at or below {url}; crawl it first");
    ensure!(
        may_show_home || !is_in_a_home(url),
        "results would show the path {}, with a user's name; crawl the files at a path such as /srv/docs, or pass --show-home",
        url.path()
    );
    for (private_index, slug) in holders {
        let public = match slug {
            None => indexes::global(conn).await?.number,
            Some(slug) => operators::find_or_create(conn, &slug).await?.with_context(|| {
                format!(
                    "the index {slug} is a buyer's; crawl the pages --into another, and publish them there"
                )
            })?,
        };
        publications::add(conn, private_index, url, public).await?;
    }
    Ok(())
}

/// A file's path is in its receipt, and in the links of its hashed text, so no result can leave it out.
fn is_in_a_home(url: &Url) -> bool {
    url.scheme() == "file" && url.path().split('/').any(|folder| matches!(folder, "home" | "Users"))
}

async fn undo(conn: &mut Conn, url: &Url, bm25: Bm25) -> anyhow::Result<()> {
    let leaving = publications::end(conn, url).await?;
    if let Some(wider) = publications::list(conn, Some(url)).await?.first() {
        anyhow::bail!(
            "{url} is published as part of {}; undo that, or `wuzzy-cli remove` the pages",
            wider.url
        );
    }
    ensure!(!leaving.is_empty(), "{url} is not published; `wuzzy-cli publish` lists what is");
    for (index, pages) in leaving {
        indexing::evict(conn, index, &pages, bm25).await?;
        history::forget(conn, index, &pages).await?;
    }
    Ok(())
}
