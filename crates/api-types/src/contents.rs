//! The body and the answer of `POST /contents`.

use serde::{Deserialize, Serialize};
use wuzzy_eas::Provenance;

/// Pages by URL, by content hash, or both: at most 50 in all.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ContentsRequest {
    /// An index's id or slug. Default: the global index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    /// Each gives its page's current snapshot, then the earlier ones.
    #[cfg_attr(feature = "openapi", schema(max_items = 50, example = json!(["https://docs.example.com/guide"])))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Vec<String>>,
    /// Each gives the snapshots with that `contentHash`, current or earlier.
    #[cfg_attr(feature = "openapi", schema(max_items = 50))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hashes: Option<Vec<String>>,
    /// The most snapshots for each URL or hash, newest first. Clamped to 1..100.
    #[cfg_attr(feature = "openapi", schema(default = 10))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshots: Option<i64>,
}

/// The snapshots, in the order asked for.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ContentsResponse {
    /// The index's slug.
    pub index: String,
    pub results: Vec<Snapshot>,
    /// The URLs and hashes that the index does not hold.
    pub missing: Vec<String>,
    /// Whether earlier snapshots were left out, by `snapshots` or for size.
    pub truncated: bool,
}

/// One snapshot in full.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Snapshot {
    pub url: String,
    #[cfg_attr(feature = "openapi", schema(required))]
    pub title: Option<String>,
    /// The canonical text. The SHA-256 of its UTF-8 bytes is `provenance.contentHash`.
    pub markdown: String,
    /// Its number among the page's snapshots, from 1.
    pub snapshot: i32,
    /// Whether it is the page's latest.
    pub current: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = crate::provenance::Provenance))]
    pub provenance: Provenance,
}
