//! The body and the answer of `POST /changes`.

use serde::{Deserialize, Serialize};
use wuzzy_eas::Provenance;

use crate::search_request::clamped;

/// What has changed in an index since a time.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChangesRequest {
    /// A time such as 2027-01-31T12:00:00Z, a date, or how long ago, such as 7d.
    #[cfg_attr(feature = "openapi", schema(example = "7d", max_length = 100))]
    pub since: String,
    /// An index's id or slug. Default: the global index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    /// An earlier answer's `nextOffset`. Send that answer's `since` with it.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub offset: Option<u32>,
}

/// The pages that differ from what the index showed at `since`, in the order in which they first changed.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ChangesResponse {
    /// The index's slug.
    pub index: String,
    /// The time that was asked for.
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub since: String,
    /// The `since` for next time, which misses nothing. Of several answers, take the first one's.
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub next_since: String,
    pub changes: Vec<PageChange>,
    /// The `offset` that gives more, if there may be any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub next_offset: Option<u32>,
}

/// What became of a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
}

/// One page, then and now.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PageChange {
    pub url: String,
    pub change: ChangeKind,
    /// Its title now. Null for a removed page.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub title: Option<String>,
    /// When the index last saw it change.
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub changed_at: String,
    /// The receipt of the text at `since`. Null for an added page.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub before: Option<PageReceipt>,
    /// The receipt of the text now. Null for a removed page.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub after: Option<PageReceipt>,
    /// For a changed page, a unified diff of its markdown. Empty if only its title or anchors changed.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub diff: Option<String>,
    /// The diff was cut short. `/contents` gives both texts, by their `contentHash`.
    #[serde(default)]
    pub diff_truncated: bool,
}

/// All that a verifier needs of one snapshot.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PageReceipt {
    pub url: String,
    #[cfg_attr(feature = "openapi", schema(value_type = crate::provenance::Provenance))]
    pub provenance: Provenance,
}
