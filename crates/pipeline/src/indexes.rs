//! Indexes that anyone can commission: what may be asked for, who may do what, and how far each has come.

mod access;
mod intake;
mod report;
mod request;
mod slug;

pub use access::{Sight, check_owner, check_reader, resolve};
pub use intake::{delete, fulfil, hold, place, set_allowlist};
pub use report::{catalog, report};
pub use request::{Commission, allowed_wallets, append_order};
use wuzzy_crawl::CrawlConfig;
use wuzzy_retrieval::SearchConfig;
use wuzzy_settings::{SettingError, Vars};
use wuzzy_store::StoreError;

/// The limits on what buyers may ask for.
#[derive(Debug, Clone)]
pub struct IndexesConfig {
    /// The most pages that a new index may ever hold.
    pub page_cap: i32,
    /// The most entries in one request's list.
    pub request_url_limit: usize,
    allow_private: bool,
    /// A page counts as searchable only once it has vectors.
    needs_vectors: bool,
}

impl IndexesConfig {
    /// Reads `WUZZY_INDEX_*`, and what the crawl and search settings mean for indexes.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self {
            page_cap: vars.number("WUZZY_INDEX_PAGE_CAP", 1000, 1..=1_000_000)?,
            request_url_limit: vars.number("WUZZY_INDEX_REQUEST_URL_LIMIT", 2000, 1..=20_000)?,
            allow_private: CrawlConfig::from_vars(vars)?.allow_private,
            needs_vectors: SearchConfig::from_vars(vars)?.mode.uses_vectors(),
        })
    }
}

/// Why a request about an index was refused. No message says anything of what an index holds.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    /// The request is wrong whoever sends it.
    #[error("{0}")]
    Invalid(String),
    #[error("this request covers {requested} pages; the cap is {page_cap}")]
    OverCap { requested: i64, page_cap: i32 },
    #[error("this request lists {requested} URLs; split it into requests of at most {limit}")]
    TooManyUrls { requested: usize, limit: usize, page_cap: Option<i32> },
    #[error("no such index; GET /indexes lists the public ones")]
    NotFound,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("a payment for this index is still being settled; delete it once that is decided")]
    PaymentPending,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<diesel::result::Error> for IndexError {
    fn from(error: diesel::result::Error) -> Self {
        Self::Store(error.into())
    }
}
