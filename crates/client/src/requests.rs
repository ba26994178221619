//! What can be asked for.

use url::{Position, Url};
use wuzzy_api_types::{AppendRequest, CommissionRequest, ContentsRequest};
use wuzzy_canonicalize::Hash;
use wuzzy_x402::Wallet;

/// Which page to read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    /// The latest snapshot of this URL.
    Url(Url),
    /// The snapshot with this content hash, even if its page has changed since.
    Snapshot(Hash),
    /// This URL as its index had it at a time, on a date, or so long ago, such as `7d`.
    AsOf(Url, String),
}

impl Wanted {
    /// The request for the whole page. With no `index` it may be of the global index or of the payer's own.
    pub fn request(&self, index: Option<&str>) -> ContentsRequest {
        let (index, include_own) = (index.map(str::to_owned), index.is_none().then_some(true));
        let request = ContentsRequest { index, include_own, ..ContentsRequest::default() };
        let (url, as_of) = match self {
            Self::Snapshot(hash) => {
                return ContentsRequest { content_hashes: Some(as_text(&[hash])), ..request };
            }
            Self::Url(url) => (url, None),
            Self::AsOf(url, time) => (url, Some(time.clone())),
        };
        // With its fragment, a URL would give only a section.
        ContentsRequest {
            urls: Some(as_text(&[&url[..Position::AfterQuery]])),
            snapshots: Some(1),
            as_of,
            ..request
        }
    }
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

impl Commission {
    /// The body of `POST /indexes`, from a buyer who may have a wallet.
    pub fn request(&self, wallet: Option<Wallet>) -> CommissionRequest {
        let Commission { urls, site, max_pages, refresh_every, name, unlisted, allowlist } = self;
        CommissionRequest {
            urls: as_text(urls),
            site: site.as_ref().map(Url::to_string),
            max_pages: *max_pages,
            refresh_every: refresh_every.clone(),
            name: name.clone().or_else(|| Some(site.as_ref().or(urls.first())?.host_str()?.to_owned())),
            visibility: Some(if *unlisted { "unlisted" } else { "listed" }.into()),
            read_policy: Some(if allowlist.is_some() { "allowlist" } else { "open" }.into()),
            allowlist: Some(as_text(allowlist.as_deref().unwrap_or_default())),
            // An unmetered service has no payer to make the owner.
            owner: Some(wallet.unwrap_or(Wallet(Default::default())).to_string()),
        }
    }
}

impl Addition {
    /// The body of `POST /indexes/{reference}/urls`.
    pub fn request(&self) -> AppendRequest {
        let Addition { urls, site, max_pages, changes_only, refresh_every, refresh } = self;
        AppendRequest {
            urls: (!urls.is_empty()).then(|| as_text(urls)),
            site: site.as_ref().map(Url::to_string),
            max_pages: *max_pages,
            changes_only: changes_only.then_some(true),
            refresh_every: refresh_every.clone(),
            refresh: Some(*refresh),
            owner: None,
        }
    }
}

pub(crate) fn as_text(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
