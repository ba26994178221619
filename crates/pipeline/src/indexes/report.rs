//! What the API says of indexes, and how much of it each caller sees.

use chrono::SecondsFormat;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;
use wuzzy_store::{
    Conn, StoreError, attestations,
    indexes::{
        Index, manage,
        progress::{self, Outcome},
    },
};
use wuzzy_x402::Wallet;

use super::{IndexesConfig, Sight};

/// Indexes in one catalog response, and URLs in one status report.
const PAGE: i64 = 1000;
const MOST_FAILURES: i64 = 50;

/// An index as the catalog shows it.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexSummary {
    pub id: Uuid,
    pub slug: String,
    pub name: String,
    /// A wallet address, in lower case.
    pub owner: String,
    /// `listed` or `unlisted`.
    pub visibility: String,
    /// `open` or `allowlist`.
    pub read_policy: String,
    /// The most pages that it may hold, fixed when it was created. Null for no limit.
    pub page_cap: Option<i32>,
    #[schema(format = DateTime)]
    pub created_at: String,
}

impl From<&Index> for IndexSummary {
    fn from(index: &Index) -> Self {
        let Index { id, slug, name, owner, visibility, read_policy, page_cap, created_at, .. } =
            index.clone();
        let created_at = created_at.to_rfc3339_opts(SecondsFormat::Millis, true);
        Self { id, slug, name, owner, visibility, read_policy, page_cap, created_at }
    }
}

/// The body of `GET /indexes`.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    /// Up to 1,000, the global index first.
    pub indexes: Vec<IndexSummary>,
    /// A higher `offset` gives more.
    pub has_more: bool,
}

/// How far an index has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing has been fetched yet.
    Pending,
    /// Some pages are still to be fetched or made searchable.
    Crawling,
    /// No URL is pending and every page is searchable.
    Ready,
}

/// An index and its progress.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusReport {
    #[serde(flatten)]
    pub index: IndexSummary,
    pub status: Status,
    /// Pages that the index holds.
    pub pages: i64,
    /// Pages that have been fetched and are not fully searchable yet.
    pub indexing: i64,
    /// Pages that carry an attestation.
    pub attestations: i64,
    /// Pages that the operator has still to attest.
    pub attestations_owed: i64,
    /// Distinct URLs that were paid for.
    pub paid_urls: i64,
    /// Paid URLs that wait to be fetched.
    pub pending: i64,
    /// Paid URLs that yielded no page.
    pub failed: i64,
    /// The first 50 of those. Empty for a caller who may not read the index.
    pub failures: Vec<Failure>,
    /// Every paid URL, 1,000 at a time from `offset`. Absent for a caller who may not read the index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Vec<UrlOutcome>>,
    /// Who else may read the index. Shown only to its owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowlist: Option<Vec<String>>,
    /// Where to ask again, relative to the service.
    pub status_url: String,
}

/// A paid URL that yielded no page.
#[derive(Debug, Serialize, ToSchema)]
pub struct Failure {
    pub url: String,
    pub reason: String,
}

/// What became of a paid URL.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UrlOutcome {
    pub url: String,
    /// `stored`, `redirected`, `pending` or `failed`.
    pub state: String,
    /// The URL that the page is stored under, after a redirect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirected_to: Option<String>,
    /// Why it failed, or why it is waiting for another try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The listed indexes, and also the unlisted ones of a caller who has signed in.
pub async fn catalog(conn: &mut Conn, caller: Option<Wallet>, offset: u32) -> Result<Catalog, StoreError> {
    let owner = caller.map(|wallet| wallet.to_string());
    let found = manage::catalog(conn, owner.as_deref(), offset.into(), PAGE + 1).await?;
    let indexes = found.iter().take(PAGE as usize).map(IndexSummary::from).collect();
    Ok(Catalog { indexes, has_more: found.len() > PAGE as usize })
}

/// An index's status, as far as `sight` reaches.
pub async fn report(
    conn: &mut Conn,
    config: &IndexesConfig,
    index: &Index,
    sight: Sight,
    offset: u32,
) -> Result<StatusReport, StoreError> {
    let totals = progress::totals(conn, index.number).await?;
    let proofs = attestations::counts_in(conn, index.number).await?;
    let indexing = if config.needs_vectors { totals.stale_or_unembedded } else { totals.stale };
    let (mut failures, mut urls) = (Vec::new(), None);
    if sight >= Sight::Urls {
        if totals.failed > 0 {
            let failure = |Outcome { url, reason, .. }| Failure { url, reason: reason.unwrap_or_default() };
            failures.extend(
                progress::failures(conn, index.number, MOST_FAILURES).await?.into_iter().map(failure),
            );
        }
        let shown =
            |Outcome { url, state, redirected_to, reason }| UrlOutcome { url, state, redirected_to, reason };
        urls = Some(
            progress::outcomes(conn, index.number, offset.into(), PAGE)
                .await?
                .into_iter()
                .map(shown)
                .collect(),
        );
    }
    Ok(StatusReport {
        index: index.into(),
        status: match (totals.pending, indexing, totals.pages + totals.failed) {
            (0, 0, _) => Status::Ready,
            (_, _, 0) => Status::Pending,
            _ => Status::Crawling,
        },
        pages: totals.pages,
        indexing,
        attestations: proofs.attested,
        attestations_owed: proofs.owed,
        paid_urls: totals.requested,
        pending: totals.pending,
        failed: totals.failed,
        failures,
        urls,
        allowlist: (sight == Sight::Everything && index.read_policy != "open")
            .then(|| index.allowlist.clone()),
        status_url: format!("/indexes/{}", index.id),
    })
}
