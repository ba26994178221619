//! The answer of `GET /indexes/{reference}/sites`.

use serde::{Deserialize, Serialize};

/// What an index covers.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sites {
    /// The index's slug.
    pub index: String,
    /// Up to 1,000, by host and then newest version first.
    pub sites: Vec<CoveredSite>,
    /// A higher `offset` gives more.
    #[serde(default)]
    pub has_more: bool,
}

/// The searchable pages of one host, or of one version of its docs.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CoveredSite {
    pub host: String,
    /// As a search's `version` takes it. Null for pages whose URLs name none.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub version: Option<String>,
    /// The folder that holds all of these pages.
    pub url_prefix: String,
    /// Of the page with the shortest URL, which is usually the front page.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub title: Option<String>,
    pub pages: i64,
    /// When the page that has gone longest without a check was last fetched.
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub first_fetched_at: String,
    /// When any of them was last fetched.
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    pub last_fetched_at: String,
}
