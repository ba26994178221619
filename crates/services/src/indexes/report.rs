//! What the API says of indexes, and how much of it each caller sees.

use chrono::SecondsFormat;
use wuzzy_api_types::{Catalog, Failure, IndexSummary, Status, StatusReport, UrlOutcome};
use wuzzy_store::{
    Conn, StoreError, attestations,
    indexes::{
        Index, ReadPolicy, manage,
        progress::{self, Outcome},
    },
};
use wuzzy_x402::Wallet;

use super::{Detail, IndexesConfig};

/// Indexes in one catalog response, and URLs in one status report.
const PAGE: i64 = 1000;
const MOST_FAILURES: i64 = 50;

/// The listed indexes, and also the unlisted ones of a caller who has signed in.
pub async fn catalog(conn: &mut Conn, caller: Option<Wallet>, offset: u32) -> Result<Catalog, StoreError> {
    let owner = caller.map(|wallet| wallet.to_string());
    let found = manage::catalog(conn, owner.as_deref(), offset.into(), PAGE + 1).await?;
    let indexes = found.iter().take(PAGE as usize).map(summary).collect();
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
    Ok(StatusReport {
        index: summary(index),
        status: match (totals.pending, indexing, totals.pages + totals.failed) {
            (0, 0, _) => Status::Ready,
            (_, _, 0) => Status::Pending,
            _ => Status::Crawling,
        },
        pages: totals.pages,
        indexing,
        attestations: proofs.attested,
        attestations_owed: proofs.unattested,
        paid_urls: totals.requested,
        pending: totals.pending,
        failed: totals.failed,
        failures,
        urls,
        allowlist: (detail == Detail::Everything && index.read_policy != ReadPolicy::Open)
            .then(|| index.allowlist.clone()),
        status_url: format!("/indexes/{}", index.id),
    })
}

fn summary(index: &Index) -> IndexSummary {
    let Index { id, slug, name, owner, visibility, read_policy, page_cap, created_at, .. } = index.clone();
    let created_at = created_at.to_rfc3339_opts(SecondsFormat::Millis, true);
    let (visibility, read_policy) = (visibility.to_string(), read_policy.to_string());
    IndexSummary { id: id.to_string(), slug, name, owner, visibility, read_policy, page_cap, created_at }
}
