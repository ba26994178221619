//! `sources`: what is crawled, and how each is doing.

use std::process::ExitCode;

use anyhow::bail;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::json;
use wuzzy_settings::format_interval;
use wuzzy_store::{
    Conn,
    sources::{
        self, Source,
        summary::{self, Failures, Summary},
    },
    work,
};

use crate::{
    Context, place,
    wording::{as_flags, time},
};

const REASONS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only the sources of the index with this slug
    #[arg(long, value_name = "SLUG", visible_alias = "into", global = true)]
    index: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Stop crawling a host or a folder. Its pages stay, and its patterns apply if it is crawled again
    Forget { url: String },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    #[serde(flatten)]
    summary: Summary,
    paid: bool,
    /// An upgrade made it, and it adds no page.
    inferred: bool,
    include: Vec<String>,
    exclude: Vec<String>,
    every: Option<String>,
    render: bool,
    last_run_at: Option<DateTime<Utc>>,
    next_run_at: Option<DateTime<Utc>>,
    stop_reason: Option<String>,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let forgotten = arguments.action.map(|Action::Forget { url }| place::parse(&url)).transpose()?;
    let conn = &mut context.db().await?.conn().await?;
    let mut chosen = sources::list(conn).await?;
    if let Some(reference) = &arguments.index {
        let halves = wuzzy_store::private::owners_view(conn, Some(reference)).await?;
        if halves.is_empty() {
            bail!("there is no index {reference:?}; `wuzzy-cli sources` lists the sources of all");
        }
        chosen.retain(|source| halves.iter().any(|index| index.number == source.index_number));
    }
    match forgotten {
        Some(url) => forget(context, conn, chosen, &url, arguments.index.as_deref()).await?,
        None => {
            let listed = summarise(conn, chosen).await?;
            context.report(&json!({ "sources": listed }), || match listed.is_empty() {
                true => "There are no sources. `wuzzy-cli crawl URL` saves one.".to_owned(),
                false => listed.iter().map(describe).collect::<Vec<_>>().join("\n"),
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn forget(
    context: &Context,
    conn: &mut Conn,
    mut all: Vec<Source>,
    url: &url::Url,
    slug: Option<&str>,
) -> anyhow::Result<()> {
    let (is_ordered, scope) = (all.iter().any(|source| source.url == url.as_str()), sources::scope_of(url));
    all.retain(|source| !source.is_paid && source.scope == scope);
    let mut ids: Vec<i64> = all.iter().map(|source| source.id).collect();
    let listed = summarise(conn, all).await?;
    let one = match &listed[..] {
        [one] => one,
        // Both halves of an index may crawl one host.
        several if let Some(named) = several.iter().position(|one| Some(&*one.summary.index) == slug) => {
            ids.swap(0, named);
            &several[named]
        }
        [] if is_ordered => {
            bail!("{url} is a buyer's source; `wuzzy-cli remove` takes a site out of every index")
        }
        [] => bail!("no source covers {url}; `wuzzy-cli sources` lists them"),
        several => {
            let slugs: Vec<&str> = several.iter().map(|one| one.summary.index.as_str()).collect();
            bail!("{url} is crawled into {}; choose one with --index", slugs.join(" and "));
        }
    };
    sources::forget(conn, ids[0]).await?;
    // A worker that is running it stops.
    work::announce(conn).await?;
    let Summary { index, pages, .. } = &one.summary;
    let said = format!(
        "Forgot {}. Its {pages} page(s) stay in {index}; `wuzzy-cli remove` takes pages out.",
        one.url
    );
    Ok(context.report(&json!({ "forgot": one }), || said)?)
}

async fn summarise(conn: &mut Conn, sources: Vec<Source>) -> anyhow::Result<Vec<Listed>> {
    let mut listed = Vec::new();
    for source in sources {
        listed.push(Listed {
            summary: summary::of(conn, &source).await?,
            url: source.url,
            paid: source.is_paid,
            inferred: source.is_inferred,
            include: source.include,
            exclude: source.exclude,
            every: source.refresh_every.and_then(|every| every.to_std().ok()).map(format_interval),
            render: source.render,
            last_run_at: source.last_run_at,
            next_run_at: source.due_at,
            stop_reason: source.stop_reason,
        });
    }
    Ok(listed)
}

fn describe(source: &Listed) -> String {
    let Summary { index, pages, failures } = &source.summary;
    let failed: i64 = failures.iter().map(|one| one.count).sum();
    let whose = if source.paid { ", a buyer's" } else { "" };
    let mut lines = vec![format!("{}  into {index}{whose}: {pages} page(s), {failed} failed", source.url)];
    let last = source.last_run_at.map_or("not run yet".to_owned(), |at| format!("last run {}", time(at)));
    let every = source.every.as_ref().map_or("unscheduled".to_owned(), |every| format!("every {every}"));
    let next = source.next_run_at.map(|at| format!(", next {}", time(at))).unwrap_or_default();
    lines.push(format!("{last}; {every}{next}"));
    lines.extend(as_flags(&source.include, &source.exclude));
    lines.extend(source.render.then(|| "--render".to_owned()));
    if source.inferred {
        lines.push(
            "from before patterns were saved, so it adds no page until you crawl it by name".to_owned(),
        );
    }
    lines.extend(source.stop_reason.iter().map(|reason| format!("stopped: {reason}")));
    for Failures { reason, count, example } in failures.iter().take(REASONS_SHOWN) {
        lines.push(format!("{count} failed: {reason}  ({example}{})", if *count > 1 { ", …" } else { "" }));
    }
    lines.join("\n    ")
}
