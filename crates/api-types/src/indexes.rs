//! The answers of `/indexes`.

use serde::{Deserialize, Serialize};

/// An index as the catalog shows it.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IndexSummary {
    #[cfg_attr(feature = "openapi", schema(format = Uuid))]
    pub id: String,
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
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(required, format = DateTime))]
    pub created_at: String,
    /// Its owner has let the caller read it. Only the catalog says so, after a sign-in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

/// The body of `GET /indexes`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    /// Up to 1,000, the global index first.
    pub indexes: Vec<IndexSummary>,
    /// A higher `offset` gives more.
    pub has_more: bool,
}

/// How far an index has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing has been fetched yet.
    Pending,
    /// Some pages are still to be fetched or made searchable.
    Crawling,
    /// No work is left and every page is searchable. If there is no page, `stopReason` says why.
    Ready,
}

/// An index and its progress.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct StatusReport {
    #[serde(flatten)]
    pub index: IndexSummary,
    pub status: Status,
    /// Why the index has no page, or why work on it stopped short. Null if neither is so.
    pub stop_reason: Option<String>,
    /// Pages that are paid for and not spent yet. Null for an index that was ordered by `urls` alone.
    pub balance: Option<i32>,
    /// What the rest of the balance has paid for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent: Option<Spent>,
    /// The sites that it was ordered with. Absent for a caller who may not read the index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Vec<SourceStatus>>,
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
    /// URLs that yielded no page, whether paid for or found on a site.
    pub failed: i64,
    /// The first 50 of those. Empty for a caller who may not read the index.
    pub failures: Vec<Failure>,
    /// Every URL that was paid for or found on a site, 1,000 at a time from `offset`. Absent for a caller who may not read the index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Vec<UrlOutcome>>,
    /// Who else may read the index. Shown only to its owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowlist: Option<Vec<String>>,
    /// The meter is off, so no wallet is checked and the allowlist keeps nobody out. Absent if not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unguarded: bool,
    /// Where to ask again, relative to the service.
    pub status_url: String,
}

/// What a balance has been spent on, in pages.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spent {
    /// Snapshots that joined the index: new pages, and changes to pages.
    pub snapshots: i32,
    /// Rounds of checks, at one page for each hundred checked.
    pub checks: i32,
}

/// A site that an index takes its pages from.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SourceStatus {
    pub url: String,
    /// The most pages that it may bring into the index.
    pub max_pages: Option<i32>,
    /// The pages that it has brought.
    pub pages: i32,
    /// How often it is checked for changes, such as `1d`. Null for only when asked.
    pub refresh_every: Option<String>,
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub last_run_at: Option<String>,
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub next_run_at: Option<String>,
    /// Why its last run ended with work left, if it did.
    pub stop_reason: Option<String>,
}

/// A URL that yielded no page.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Failure {
    pub url: String,
    pub reason: String,
}

/// What became of a URL.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

/// An index's status, and what an order's URLs did.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Admitted {
    #[serde(flatten)]
    pub report: StatusReport,
    /// URLs that the store already held, which joined the index without a fetch.
    pub joined: usize,
    /// URLs that wait to be fetched.
    pub enqueued: usize,
    /// The order made a new index.
    #[serde(skip)]
    pub created: bool,
}

// The answer to `DELETE /indexes/{reference}`.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Deleted {
    /// The id of the index that is gone.
    #[cfg_attr(feature = "openapi", schema(format = Uuid))]
    pub deleted: String,
    /// The balance that was given up with it, in pages.
    #[serde(default)]
    pub forfeited: i32,
}
