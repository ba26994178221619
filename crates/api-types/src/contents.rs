//! The body and the answer of `POST /contents`.

use serde::{Deserialize, Serialize};
use wuzzy_eas::{Provenance, TextProof};

use crate::{Passage, search_request::clamped};

/// Pages by URL, by content hash, or both: at most 50 in all.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ContentsRequest {
    /// Each gives its page's current snapshot, then the earlier ones.
    #[cfg_attr(feature = "openapi", schema(max_items = 50, example = json!(["https://docs.example.com/guide"])))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Vec<String>>,
    /// Each gives the snapshots with that `contentHash`, current or earlier.
    #[cfg_attr(feature = "openapi", schema(max_items = 50))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hashes: Option<Vec<String>>,
    /// The most snapshots for each URL or hash, newest first. Clamped to 1..100, and by default 1 for parts of pages.
    #[cfg_attr(feature = "openapi", schema(default = 10))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshots: Option<i64>,
    /// An index's id or slug. Default: the global index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    /// Also look in the payer's indexes. With the meter off, the listed ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub include_own: Option<bool>,
    /// Only the snapshot that the index showed then: a time, a date, or how long ago, such as 7d.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(max_length = 100))]
    pub as_of: Option<String>,
    /// Only the passages of each page that match this, best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(max_length = 4000))]
    pub query: Option<String>,
    /// Only the section with this heading or anchor. A URL's `#fragment` does the same, if its page has that section.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(max_length = 4000))]
    pub section: Option<String>,
    /// A budget in bytes for the text of all pages together, at least 100. With a `query` the default is 6,000 a page.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub max_bytes: Option<u32>,
    /// The byte of each page to start at, such as an earlier answer's `nextOffset`.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>))]
    pub offset: Option<u32>,
    /// List the sections in place of the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<bool>,
    /// Also give each snapshot's capture, as `body`. By default only the newest snapshot is then given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<bool>,
}

/// The snapshots, in the order asked for.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ContentsResponse {
    /// The slug of the index that holds the pages. Several are joined by commas.
    pub index: String,
    pub results: Vec<Snapshot>,
    /// The URLs and hashes that the index does not hold.
    pub missing: Vec<String>,
    /// Whether earlier snapshots were left out, by `snapshots` or for size.
    pub truncated: bool,
}

/// One snapshot: whole, or the parts that were asked for.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub url: String,
    #[cfg_attr(feature = "openapi", schema(required))]
    pub title: Option<String>,
    /// The canonical text. The SHA-256 of its UTF-8 bytes is `provenance.contentHash`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub markdown: Option<String>,
    /// With `markdown`: its proof as one passage, from which the proof of any part can be made.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::provenance::TextProof>, nullable = false))]
    pub proof: Option<TextProof>,
    /// With `markdown`: where the page's URL fragments lead. They are not part of what is hashed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// In place of `markdown`: the parts that were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub passages: Option<Vec<Passage>>,
    /// The sections, if they were asked for. Inner levels are left out until they fit `maxBytes`, or 100 kB.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outline: Vec<Section>,
    /// The `offset` that gives the rest, if `maxBytes` cut the text or the outline short.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub next_offset: Option<usize>,
    #[serde(flatten)]
    pub capture: Capture,
    /// The size of the whole markdown.
    pub bytes: usize,
    /// Its number among the page's snapshots, from 1.
    pub snapshot: i32,
    /// Whether it is the page's latest.
    pub current: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = crate::provenance::Provenance))]
    pub provenance: Provenance,
}

/// What a snapshot was made from. The fields are there with `raw`, if the service still has it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    /// The response body, in base64. The SHA-256 of its bytes is `provenance.rawHash`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The response's `Content-Type`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// How the procedure read the body, such as `html`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

/// A place in a page's markdown that a URL fragment leads to.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Anchor {
    /// In bytes.
    pub offset: usize,
    /// The fragment, without its `#`.
    pub name: String,
}

/// A heading or a defined term, with everything under it: bytes `start` to `end` of the markdown.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Section {
    /// As plain text.
    pub name: String,
    /// 1 to 6 for a heading, and more for a defined term.
    pub level: usize,
    /// Its URL fragment, without the `#`.
    pub anchor: Option<String>,
    pub start: usize,
    pub end: usize,
}
