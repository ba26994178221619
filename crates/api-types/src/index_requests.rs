//! The bodies of `/indexes`.
//!
//! Unknown fields are refused: a misspelt `readPolicy` must not publish a private index.

use serde::{Deserialize, Serialize};

/// The body of `POST /indexes`.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommissionRequest {
    /// Exactly the pages to fetch, in place of `site`. Each distinct URL is charged for.
    #[cfg_attr(feature = "openapi", schema(example = json!(["https://docs.example.com/guide"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<String>,
    /// Index the pages under this URL's path, nearest first, as its sitemap, llms.txt and links show them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// With `site`: the pages to pay for. They become the index's balance, and what is left pays for later changes.
    #[cfg_attr(feature = "openapi", schema(minimum = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pages: Option<u32>,
    /// With `site`: how often to look for changes while there is a balance, such as `1d` or `2w`. A day or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_every: Option<String>,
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
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AppendRequest {
    /// The pages to add. Each distinct URL is charged for, even one that the index holds.
    #[cfg_attr(feature = "openapi", schema(example = json!(["https://docs.example.com/changelog"])))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Vec<String>>,
    /// A site to add or extend: by `maxPages`, or else from the balance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// Pages to pay for. They are added to the balance, and `site`, or else each site, may grow by as many.
    #[cfg_attr(feature = "openapi", schema(minimum = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pages: Option<u32>,
    /// Keep the pages of `maxPages` for changes: no site may grow by them.
    #[cfg_attr(feature = "openapi", schema(default = false))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes_only: Option<bool>,
    /// How often to look for changes to the sites, such as `1d` or `2w`, or `never`. A day or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_every: Option<String>,
    /// Fetch the pages again even if they are stored. With no `urls` that is all of them: those that were ordered by
    /// URL are charged for again, and sites are checked from the balance.
    #[cfg_attr(feature = "openapi", schema(default = false))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh: Option<bool>,
    /// Accepted for symmetry with a commission, and ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

/// The body of `PUT /indexes/{reference}/allowlist`.
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AllowlistRequest {
    /// Replaces the wallets that may read the index. The owner always may.
    #[cfg_attr(feature = "openapi", schema(max_items = 1000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowlist: Option<Vec<String>>,
    /// In place of `allowlist`: wallets that may read it from now on, beside those that already may.
    #[cfg_attr(feature = "openapi", schema(max_items = 1000))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<String>,
    /// In place of `allowlist`: wallets that may no longer read it.
    #[cfg_attr(feature = "openapi", schema(max_items = 1000))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<String>,
}
