//! What can be asked for.

use serde::Serialize;
use url::Url;
use wuzzy_canonicalize::Hash;
use wuzzy_x402::Wallet;

/// The body of `POST /search`. What is left empty takes the service's default.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub query: String,
    /// An index's id or slug. `None` is the global index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_k: Option<u32>,
    /// Results to skip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// `hybrid`, `vector` or `lexical`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_hosts: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_hosts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_prefix: Option<String>,
    /// A date or an RFC 3339 time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetched_after: Option<String>,
    /// Text that a page must hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phrases: Vec<String>,
}

impl Query {
    /// A search of the global index.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }
}

/// Which page to read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    /// The latest snapshot of this URL.
    Url(Url),
    /// The snapshot with this content hash, even if its page has changed since.
    Snapshot(Hash),
}

/// An index to be made of exactly these pages.
#[derive(Debug, Clone, Default)]
pub struct Commission {
    pub urls: Vec<Url>,
    /// `None` names it after the first page's host.
    pub name: Option<String>,
    /// Keep it out of the catalog, under a slug that cannot be guessed.
    pub unlisted: bool,
    /// `Some`: only the owner and these wallets may read it.
    pub allowlist: Option<Vec<Wallet>>,
}
