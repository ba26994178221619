//! The tools that list, commission and keep indexes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use url::Url;
use wuzzy_client::{Addition, Commission, IndexStatus, Stage};

use crate::{
    Backend, Bought,
    arguments::{self, LONGEST_WAIT_SECONDS},
    reply,
    typed::{self, given},
    words,
};

/// A listing shows the sites of this many indexes, since each takes a request.
const INDEXES_WITH_SITES: usize = 10;
/// Of the first index, which is the global one, and of each other.
const LISTED_SITES: [usize; 2] = [40, 5];
const MOST_FAILURES: usize = 10;

pub async fn list(backend: &impl Backend, arguments: arguments::List) -> Result<String> {
    let catalog = backend.catalog(arguments.offset, arguments.mine).await?;
    let mut entries = words::catalog(&catalog, backend.wallet());
    let me = backend.wallet().map(|wallet| wallet.to_string());
    let mut by_interest = Vec::from_iter(catalog.indexes.iter().enumerate());
    by_interest.sort_by_key(|(place, index)| *place > 0 && me.as_ref() != Some(&index.owner));
    for (place, index) in by_interest.into_iter().take(INDEXES_WITH_SITES) {
        // An index that the caller may not read is listed without its sites.
        let Ok(covered) = backend.sites(&index.slug, 0).await else { continue };
        let most = LISTED_SITES[place.min(1)];
        let mut lines = Vec::from_iter(covered.sites.iter().take(most).map(words::site));
        lines.extend((covered.sites.len() > most).then(|| "and more".to_owned()));
        lines.extend(lines.is_empty().then(|| "no pages".to_owned()));
        entries[place].extend(lines.iter().map(|line| format!("\n  {line}")));
    }
    let (listing, shown) = reply::listing(&entries, "\n");
    let more =
        reply::more((catalog.has_more || shown < entries.len()).then_some(arguments.offset as usize + shown));
    let gap = if catalog.public_only { words::PUBLIC_ONLY } else { "" };
    Ok(format!(
        "Each index starts with the slug to give as `index`. index_status lists all the sites of one. {gap}\n\
         {listing}{more}"
    ))
}

pub async fn status(backend: &impl Backend, arguments: arguments::Status) -> Result<String> {
    let status = backend.status(&arguments.index, wait(arguments.wait_seconds), arguments.mine).await?;
    let (mut entries, next) = progress(status);
    let covered = backend.sites(&arguments.index, arguments.offset).await.ok();
    let (before, has_more) = (entries.len(), covered.as_ref().is_some_and(|covered| covered.has_more));
    let sites = covered.iter().flat_map(|covered| &covered.sites);
    entries.extend(sites.map(|site| format!("Covers {}", words::site(site))));
    let (listing, shown) = reply::listing(&entries, "\n");
    let offset =
        (has_more || shown < entries.len()).then(|| arguments.offset as usize + shown.saturating_sub(before));
    Ok(format!("{listing}\n{next}{}", reply::more(offset)))
}

pub async fn commission(backend: &impl Backend, arguments: arguments::Commission) -> Result<String> {
    let deadline = Instant::now() + wait(arguments.wait_seconds);
    let is_private = arguments.private.unwrap_or(true);
    let mut commission = Commission {
        urls: urls(&arguments.urls)?,
        site: optional_url(&arguments.site)?,
        refresh_every: given(&arguments.refresh_every),
        name: given(&arguments.name),
        // A free service cannot tell whose an index is, so its default search covers only the listed ones.
        // The allowlist alone still keeps the URLs off the chain.
        unlisted: arguments.private.unwrap_or_else(|| backend.is_metered()),
        allowlist: is_private.then(Vec::new),
        ..Commission::default()
    };
    if let Some(site) = optional_url(&arguments.sitemap)? {
        commission.urls.extend(backend.sitemap(&site).await?);
        commission.urls = typed::distinct(commission.urls);
    }
    let (found, most) = (commission.urls.len(), arguments.max_pages as usize);
    let taken = if commission.site.is_some() {
        ensure!(most > 0, "give max_pages with site: the most pages to pay for");
        commission.max_pages = Some(arguments.max_pages);
        format!("up to {}", words::count(most, "page"))
    } else {
        ensure!(found > 0, "give a site and max_pages, or give the pages in urls");
        commission.urls.truncate(if most > 0 { most } else { found });
        format!("{} of {}", commission.urls.len(), words::count(found, "page"))
    };
    let order = backend.commission(&commission).await.with_context(|| format!("an order for {taken}"))?;
    Ok(format!("Commissioned {taken}. {}", follow(backend, order, deadline).await))
}

pub async fn update(backend: &impl Backend, arguments: arguments::Update) -> Result<String> {
    let deadline = Instant::now() + wait(arguments.wait_seconds);
    let addition = Addition {
        urls: urls(&arguments.urls)?,
        site: optional_url(&arguments.site)?,
        max_pages: Some(arguments.max_pages).filter(|pages| *pages > 0),
        changes_only: arguments.changes_only,
        refresh_every: given(&arguments.refresh_every),
        refresh: arguments.refresh,
    };
    let order = backend.append(&arguments.index, &addition).await?;
    Ok(format!("Updated. {}", follow(backend, order, deadline).await))
}

/// What an order cost, and how far its index has come by `deadline`.
async fn follow(backend: &impl Backend, order: Bought<IndexStatus>, deadline: Instant) -> String {
    let Bought { value: mut status, cost } = order;
    let left = deadline.saturating_duration_since(Instant::now());
    if status.status != Stage::Ready && !left.is_zero() {
        // The order stands whatever happens now, and a failure would have the model pay for it again.
        status = backend.status(&status.index.id, left, false).await.unwrap_or(status);
    }
    let (entries, next) = progress(status);
    format!("{cost}\n{}\n{next}", reply::listing(&entries, "\n").0)
}

/// The lines of a status, and what to do next.
fn progress(mut status: IndexStatus) -> (Vec<String>, String) {
    status.failures.truncate(MOST_FAILURES);
    let next = match status.status {
        Stage::Ready if status.is_empty() => {
            "The index has no page. Tell the user why, or give update_index another site or other urls.".to_owned()
        }
        Stage::Ready if status.stop_reason.is_some() => {
            "The index is ready: give its slug to search as `index`. Work stopped short; if that was for lack of \
             pages, update_index with max_pages buys more."
                .to_owned()
        }
        Stage::Ready => "The index is ready: give its slug to search as `index`.".to_owned(),
        _ if status.pages > 0 => format!(
            "The index can be searched already, but is not complete, and needs no new order: call index_status with \
             its slug and wait_seconds {LONGEST_WAIT_SECONDS} to wait for the rest."
        ),
        _ => format!(
            "The index is not ready, and needs no new order: call index_status with its slug and wait_seconds \
             {LONGEST_WAIT_SECONDS}."
        ),
    };
    (words::status(&status), next)
}

fn wait(seconds: u64) -> Duration {
    Duration::from_secs(seconds.min(LONGEST_WAIT_SECONDS))
}

fn urls(typed: &[String]) -> Result<Vec<Url>> {
    Ok(typed::distinct(typed.iter().map(|url| typed::url(url)).collect::<Result<_>>()?))
}

fn optional_url(typed: &str) -> Result<Option<Url>> {
    given(typed).as_deref().map(typed::url).transpose()
}
