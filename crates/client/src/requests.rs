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
