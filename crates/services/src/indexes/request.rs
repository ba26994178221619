//! The bodies of orders. What passes here decides the price.

use std::collections::BTreeSet;

use url::Url;
use wuzzy_api_types::{AppendRequest, CommissionRequest};
use wuzzy_crawl::UrlError;
use wuzzy_net::quote;
use wuzzy_store::{
    Conn,
    indexes::{
        Index, ReadPolicy, Visibility,
        manage::NewIndex,
        orders::{self, Order, Target},
        site_orders::SiteOrder,
    },
};
use wuzzy_x402::Wallet;

use super::{
    IndexError, IndexesConfig,
    error::invalid,
    readers::{wallet, wallets},
    site_terms::site_order,
};

const LONGEST_NAME: usize = 200;

/// A valid commission that has no owner yet.
#[derive(Debug)]
pub struct Commission {
    pub urls: Vec<String>,
    pub sites: Option<SiteOrder>,
    index: NewIndex,
    named_owner: Option<String>,
}

impl Commission {
    /// Checks every field, and merges repeated URLs.
    pub fn of(request: CommissionRequest, config: &IndexesConfig) -> Result<Self, IndexError> {
        let CommissionRequest { urls: listed, site, max_pages, refresh_every, .. } = request;
        let wanted =
            AppendRequest { urls: Some(listed), site, max_pages, refresh_every, ..AppendRequest::default() };
        let sites = site_order(&wanted, config, Some(config.page_cap))?;
        let urls = match &sites {
            None => urls(&wanted.urls.unwrap_or_default(), config, Some(config.page_cap))?,
            Some(SiteOrder { site: None, .. }) => {
                return Err(invalid("site is missing; give the URL under which the pages lie"));
            }
            Some(SiteOrder { pages: 0, .. }) => {
                return Err(invalid("maxPages is missing; say how many pages of the site to pay for"));
            }
            Some(_) => Vec::new(),
        };
        let allowlist = Vec::from_iter(wallets("allowlist", &request.allowlist.unwrap_or_default())?);
        if request.read_policy.is_none() && !allowlist.is_empty() {
            return Err(invalid("allowlist has no effect on an open index; set readPolicy to allowlist"));
        }
        let index = NewIndex {
            name: name(request.name.as_deref())?,
            owner: String::new(),
            visibility: choice(
                "visibility",
                request.visibility.as_deref(),
                [Visibility::Listed, Visibility::Unlisted],
            )?,
            read_policy: choice(
                "readPolicy",
                request.read_policy.as_deref(),
                [ReadPolicy::Open, ReadPolicy::Allowlist],
            )?,
            allowlist,
            page_cap: config.page_cap,
            paid: false,
        };
        Ok(Self { urls, sites, index, named_owner: request.owner })
    }

    /// The number of pages to charge for.
    pub fn pages(&self) -> usize {
        self.sites.as_ref().map_or(self.urls.len(), |sites| sites.pages as usize)
    }

    /// Whether anyone will be able to both find and read the index.
    pub fn is_public(&self) -> bool {
        self.index.is_public()
    }

    /// The order of `payer`, or with the meter off that of the owner whom the request names.
    pub fn order(self, payer: Option<Wallet>) -> Result<Order, IndexError> {
        let owner = match (payer, &self.named_owner) {
            (Some(payer), _) => payer,
            (None, Some(named)) => wallet("owner", named)?,
            (None, None) => {
                return Err(invalid("with the meter off there is no payer; set owner to a wallet"));
            }
        };
        let index = NewIndex { owner: owner.to_string(), paid: payer.is_some(), ..self.index };
        Ok(Order { target: Target::New(index), urls: self.urls, refresh: false, sites: self.sites })
    }
}

/// Checks the fields, and merges repeated URLs. Whether the order fits what the index has is for its owner alone
/// to learn, so that is checked later.
pub async fn append_order(
    conn: &mut Conn,
    request: AppendRequest,
    config: &IndexesConfig,
    index: &Index,
) -> Result<Order, IndexError> {
    let (target, refresh) = (Target::Existing(index.number), request.refresh.unwrap_or(false));
    let sites = site_order(&request, config, index.page_cap)?;
    let urls = match &sites {
        None => urls(&request.urls.unwrap_or_default(), config, index.page_cap)?,
        Some(_) if refresh => orders::stored_urls(conn, index.number).await?,
        Some(_) => Vec::new(),
    };
    Ok(Order { target, urls, refresh, sites })
}

/// A URL that a buyer may have fetched, in its one spelling.
pub(super) fn public_url(field: &str, entry: &str, config: &IndexesConfig) -> Result<Url, IndexError> {
    let refuse = |problem| match problem {
        // The password is not repeated.
        UrlError::Credentials => invalid(format!("{field} {problem}")),
        _ => invalid(format!("{field} {:?} {problem}", quote(entry))),
    };
    let url = wuzzy_crawl::parse_url(entry).map_err(refuse)?;
    if !config.allow_private {
        wuzzy_crawl::refuse_private(&url).map_err(refuse)?;
    }
    Ok(url)
}

fn urls(
    entries: &[String],
    config: &IndexesConfig,
    page_cap: Option<i32>,
) -> Result<Vec<String>, IndexError> {
    if entries.is_empty() {
        return Err(invalid("urls is empty; list the pages to fetch, or give site and maxPages"));
    }
    if entries.len() > config.request_url_limit {
        return Err(IndexError::TooManyUrls {
            requested: entries.len(),
            limit: config.request_url_limit,
            page_cap,
        });
    }
    let read = |(position, entry): (usize, &String)| {
        public_url(&format!("urls[{position}]"), entry, config).map(String::from)
    };
    let urls: BTreeSet<_> = entries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let requested = urls.len() as i64;
    match page_cap {
        Some(page_cap) if requested > page_cap.into() => Err(IndexError::OverCap { requested, page_cap }),
        _ => Ok(urls.into_iter().collect()),
    }
}

fn name(given: Option<&str>) -> Result<String, IndexError> {
    let name = given.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("Untitled index");
    if name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(invalid(format!(
            "name will not do; write one line of at most {LONGEST_NAME} characters"
        )));
    }
    Ok(name.to_owned())
}

/// The first choice is the default.
fn choice<T: Copy + std::fmt::Display>(
    field: &str,
    given: Option<&str>,
    [usual, other]: [T; 2],
) -> Result<T, IndexError> {
    let Some(chosen) = given.map(|given| given.trim().to_ascii_lowercase()) else { return Ok(usual) };
    if let Some(known) = [usual, other].into_iter().find(|known| known.to_string() == chosen) {
        return Ok(known);
    }
    Err(invalid(format!("{field} {:?} is unknown; use {usual} or {other}", quote(&chosen))))
}
