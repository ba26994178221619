//! What can be asked for.

use url::Url;
use wuzzy_canonicalize::Hash;
use wuzzy_x402::Wallet;

/// Which page to read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    /// The latest snapshot of this URL.
    Url(Url),
    /// The snapshot with this content hash, even if its page has changed since.
    Snapshot(Hash),
}

/// An index to be made, of either `urls` or `site`.
#[derive(Debug, Clone, Default)]
pub struct Commission {
    /// Exactly these pages.
    pub urls: Vec<Url>,
    /// The pages under this URL's path. It needs `max_pages`.
    pub site: Option<Url>,
    /// The pages to pay for, which become the index's balance.
    pub max_pages: Option<u32>,
    /// How often to look for changes to the site, such as `1d`.
    pub refresh_every: Option<String>,
    /// `None` names it after the site's host, or the first page's.
    pub name: Option<String>,
    /// Keep it out of the catalog, under a slug that cannot be guessed.
    pub unlisted: bool,
    /// `Some`: only the owner and these wallets may read it.
    pub allowlist: Option<Vec<Wallet>>,
}

/// A change to one's own index: to `urls`, or else to its sites.
#[derive(Debug, Clone, Default)]
pub struct Addition {
    /// Pages to add, each at the page price.
    pub urls: Vec<Url>,
    /// A site to add or extend: by `max_pages`, or else from the balance.
    pub site: Option<Url>,
    /// Pages to add to the balance. `site`, or else each site, may grow by as many.
    pub max_pages: Option<u32>,
    /// Keep `max_pages` for changes, and let no site grow.
    pub changes_only: bool,
    /// How often to look for changes to the sites, such as `1d`, or `never`.
    pub refresh_every: Option<String>,
    /// Fetch `urls` again, or with none the whole index.
    pub refresh: bool,
}
