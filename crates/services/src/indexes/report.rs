//! What the API says of indexes, and how much of it each caller sees.

use wuzzy_api_types::{
    Catalog, Failure, IndexSummary, SourceStatus, Spent, Status, StatusReport, UrlOutcome,
};
use wuzzy_eas::timestamp;
use wuzzy_store::{
    Conn, StoreError, attestations, balances,
    indexes::{
        Index, ReadPolicy, manage,
        own::Owner,
        progress::{self, Outcome},
    },
    sources::{self, Source},
};

use super::{Detail, IndexesConfig};

/// Indexes in one catalog response, and URLs in one status report.
const PAGE: i64 = 1000;
const MOST_FAILURES: i64 = 50;
const NO_PAGE: &str = "no page could be fetched";

/// The listed indexes, and also the unlisted ones that the caller owns or may read.
pub async fn catalog(conn: &mut Conn, caller: &Owner, offset: u32) -> Result<Catalog, StoreError> {
    let found = manage::catalog(conn, caller, offset.into(), PAGE + 1).await?;
    let entry = |index: &Index| IndexSummary {
        shared: matches!(caller, Owner::Wallet(wallet) if *wallet != index.owner && index.allowlist.contains(wallet)),
        ..summary(index)
    };
    let indexes = found.iter().take(PAGE as usize).map(entry).collect();
    Ok(Catalog { indexes, has_more: found.len() > PAGE as usize })
}

/// An index's status, in as much `detail` as its caller may see.
pub async fn report(
    conn: &mut Conn,
    config: &IndexesConfig,
    index: &Index,
    detail: Detail,
    offset: u32,
) -> Result<StatusReport, StoreError> {
    // First, so that a site whose work has ended has all its pages in the counts that follow.
    let sites_have_work = progress::sites_have_work(conn, index.number).await?;
    let mut sites = sources::of_index(conn, index.number).await?;
    sites.retain(|source| source.is_paid);
    let balance = balances::of_index(conn, index.number).await?;
    let totals = progress::totals(conn, index.number).await?;
    let proofs = attestations::counts_in(conn, index.number).await?;
    let indexing = if config.needs_vectors { totals.stale_or_unembedded } else { totals.stale };
    let (mut failures, mut urls) = (Vec::new(), None);
    if detail >= Detail::Urls {
        if totals.failed > 0 {
            let failure = |Outcome { url, reason, .. }| Failure { url, reason: reason.unwrap_or_default() };
            failures.extend(
                progress::failures(conn, index.number, MOST_FAILURES).await?.into_iter().map(failure),
            );
        }
        let shown = |Outcome { url, state, redirected_to, reason }| UrlOutcome {
            url,
            state: state.to_string(),
            redirected_to,
            reason,
        };
        urls = Some(
            progress::outcomes(conn, index.number, offset.into(), PAGE)
                .await?
                .into_iter()
                .map(shown)
                .collect(),
        );
    }
    let status = match (sites_have_work || totals.pending > 0, indexing, totals.pages + totals.failed) {
        (false, 0, _) => Status::Ready,
        (_, _, 0) => Status::Pending,
        _ => Status::Crawling,
    };
    let came_to_nothing =
        status == Status::Ready && totals.pages == 0 && (totals.failed > 0 || !sites.is_empty());
    let shows_allowlist = detail == Detail::Everything && index.read_policy != ReadPolicy::Open;
    Ok(StatusReport {
        index: summary(index),
        status,
        stop_reason: stop_reason(&sites, detail).or_else(|| came_to_nothing.then(|| NO_PAGE.to_owned())),
        balance: balance.map(|balance| balance.remaining),
        spent: balance.map(|balance| Spent { snapshots: balance.snapshots, checks: balance.checks }),
        sources: (detail >= Detail::Urls).then(|| sites.into_iter().map(source_status).collect()),
        pages: totals.pages,
        indexing,
        attestations: proofs.attested,
        attestations_owed: proofs.unattested,
        paid_urls: totals.requested,
        pending: totals.pending,
        failed: totals.failed,
        failures,
        urls,
        allowlist: shows_allowlist.then(|| index.allowlist.clone()),
        unguarded: shows_allowlist && !config.is_metered,
        status_url: format!("/indexes/{}", index.id),
    })
}

fn summary(index: &Index) -> IndexSummary {
    let Index { id, slug, name, owner, visibility, read_policy, page_cap, created_at, .. } = index.clone();
    let created_at = timestamp(created_at);
    let (visibility, read_policy) = (visibility.to_string(), read_policy.to_string());
    IndexSummary {
        id: id.to_string(),
        slug,
        name,
        owner,
        visibility,
        read_policy,
        page_cap,
        created_at,
        shared: false,
    }
}

/// Why the first site that stopped short did so.
fn stop_reason(sites: &[Source], detail: Detail) -> Option<String> {
    let (url, reason) = sites.iter().find_map(|site| Some((&site.url, site.stop_reason.as_ref()?)))?;
    Some(match (detail, sites.len()) {
        // The reason may name a page.
        (Detail::Counts, _) => "work on a site stopped short; its readers can sign in to see why".to_owned(),
        (_, 1) => reason.clone(),
        _ => format!("{url}: {reason}"),
    })
}

fn source_status(source: Source) -> SourceStatus {
    SourceStatus {
        url: source.url,
        max_pages: source.max_pages,
        pages: source.pages_brought,
        refresh_every: source
            .refresh_every
            .and_then(|every| every.to_std().ok())
            .map(wuzzy_settings::format_interval),
        last_run_at: source.last_run_at.map(timestamp),
        next_run_at: source.due_at.map(timestamp),
        stop_reason: source.stop_reason,
    }
}
