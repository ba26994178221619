use wuzzy_crawl::CrawlConfig;
use wuzzy_retrieval::SearchConfig;
use wuzzy_settings::{SettingError, Vars};

/// The limits on what buyers may ask for.
#[derive(Debug, Clone)]
pub struct IndexesConfig {
    /// The most pages that a new index may ever hold.
    pub page_cap: i32,
    /// The most entries in one request's list.
    pub request_url_limit: usize,
    pub(super) allow_private: bool,
    /// A page counts as searchable only once it has vectors.
    pub(crate) needs_vectors: bool,
    pub(super) is_metered: bool,
}

impl IndexesConfig {
    /// Reads `WUZZY_INDEX_*`, and what the crawl and search settings mean for indexes.
    pub fn from_vars(vars: &Vars, is_metered: bool) -> Result<Self, SettingError> {
        Ok(Self {
            page_cap: vars.number("WUZZY_INDEX_PAGE_CAP", 1000, 1..=1_000_000)?,
            request_url_limit: vars.number("WUZZY_INDEX_REQUEST_URL_LIMIT", 2000, 1..=20_000)?,
            allow_private: CrawlConfig::from_vars(vars)?.allow_private,
            needs_vectors: SearchConfig::from_vars(vars)?.mode.uses_vectors(),
            is_metered,
        })
    }
}
