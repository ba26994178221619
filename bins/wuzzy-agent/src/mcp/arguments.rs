//! The tools' arguments. None is an `Option`, since some model providers refuse a schema with two types.

use schemars::JsonSchema;
use serde::Deserialize;

pub const MOST_RESULTS: u32 = 20;
/// Under the minute after which MCP clients give up on a call.
pub const LONGEST_WAIT_SECONDS: u64 = 45;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// A question, keywords, an identifier or an error message.
    pub query: String,
    /// A slug from list_indexes. Leave it out for the global index.
    #[serde(default)]
    pub index: String,
    /// How many results. The price is the same.
    #[serde(default = "usual_top_k", alias = "topK")]
    #[schemars(range(min = 1, max = MOST_RESULTS))]
    pub top_k: u32,
    /// Results to skip.
    #[serde(default)]
    pub offset: u32,
    /// Only pages on these hosts.
    #[serde(default)]
    pub include_hosts: Vec<String>,
    /// No pages on these hosts.
    #[serde(default)]
    pub exclude_hosts: Vec<String>,
    /// Only pages whose URL starts with this.
    #[serde(default)]
    pub url_prefix: String,
    /// Only pages fetched after this RFC 3339 time.
    #[serde(default)]
    pub fetched_after: String,
    /// Only pages that hold each of these texts.
    #[serde(default)]
    pub phrases: Vec<String>,
}

fn usual_top_k() -> u32 {
    5
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// The page's URL, as a search gave it.
    pub url: String,
    /// The index that the search was of. Leave it out for the global index.
    #[serde(default)]
    pub index: String,
    /// The byte to start at: a passage's offset, or where the last part ended.
    #[serde(default)]
    pub offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// The URL of a result that search or read returned.
    #[serde(default)]
    pub url: String,
    /// In place of url: a saved result or response, as JSON text.
    #[serde(default)]
    pub receipt: String,
    /// Also fetch the page from its site, to see whether it has changed.
    #[serde(default)]
    pub live: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Indexes to skip.
    #[serde(default)]
    pub offset: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commission {
    /// The pages to fetch.
    #[serde(default)]
    pub urls: Vec<String>,
    /// Take the pages from a sitemap: its own URL, a site's, or that of a section of the site.
    #[serde(default)]
    pub sitemap: String,
    /// Take only this many pages. 0 takes all.
    #[serde(default)]
    pub max_pages: usize,
    /// The index's name, from which its slug is made.
    #[serde(default)]
    pub name: String,
    /// Let only this wallet find and read the index. Otherwise its name and URLs are public.
    #[serde(default)]
    pub private: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// The index's slug.
    pub index: String,
    /// Wait up to this long for the index to be ready.
    #[serde(default)]
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    pub wait_seconds: u64,
}

/// `None` for a text that was left out.
pub fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
