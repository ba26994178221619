//! The bodies and answers of `/indexes`.
//!
//! Unknown fields are refused: a misspelt `readPolicy` must not publish a private index.

use serde::{Deserialize, Serialize};

/// The body of `POST /indexes`.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommissionRequest {
    /// The pages to fetch. No link is followed. Each distinct URL is charged for.
    #[cfg_attr(feature = "openapi", schema(min_items = 1, example = json!(["https://docs.example.com/guide"])))]
    pub urls: Vec<String>,
    /// The slug is derived from it.
    #[cfg_attr(feature = "openapi", schema(max_length = 200, default = "Untitled index"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// `listed` or `unlisted`.
    #[cfg_attr(feature = "openapi", schema(default = "listed"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<String>,
    /// `open` or `allowlist`.
    #[cfg_attr(feature = "openapi", schema(default = "open"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_policy: Option<String>,
    /// Wallets that may read an `allowlist` index, beside its owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowlist: Option<Vec<String>>,
    /// Read only when the meter is off. Otherwise the payer is the owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

/// The body of `POST /indexes/{reference}/urls`.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AppendRequest {
    /// The pages to add. Each distinct URL is charged for, even one that the index holds.
    #[cfg_attr(feature = "openapi", schema(min_items = 1, example = json!(["https://docs.example.com/changelog"])))]
    pub urls: Vec<String>,
    /// Fetch the pages again even if they are stored.
    #[cfg_attr(feature = "openapi", schema(default = false))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh: Option<bool>,
    /// Accepted for symmetry with a commission, and ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

/// The body of `PUT /indexes/{reference}/allowlist`.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AllowlistRequest {
    /// Replaces the wallets that may read the index. The owner always may.
    #[cfg_attr(feature = "openapi", schema(max_items = 1000))]
    pub allowlist: Vec<String>,
}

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
    /// No URL is pending and every page is searchable.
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
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Failure {
    pub url: String,
    pub reason: String,
}

/// What became of a paid URL.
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
}
