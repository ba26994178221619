//! Request bodies, checked without touching the store. What passes here decides the price.

use std::collections::BTreeSet;

use wuzzy_api_types::{AllowlistRequest, AppendRequest, CommissionRequest};
use wuzzy_net::quote;
use wuzzy_store::indexes::{
    Index, ReadPolicy, Visibility,
    manage::NewIndex,
    orders::{Order, Target},
};
use wuzzy_x402::Wallet;

use super::{IndexError, IndexesConfig};

const LONGEST_NAME: usize = 200;
const LONGEST_ALLOWLIST: usize = 1000;

/// A valid commission that has no owner yet.
#[derive(Debug)]
pub struct Commission {
    urls: Vec<String>,
    index: NewIndex,
    named_owner: Option<String>,
}

impl Commission {
    /// Checks every field, and merges repeated URLs.
    pub fn of(request: CommissionRequest, config: &IndexesConfig) -> Result<Self, IndexError> {
        let urls = urls(&request.urls, config, Some(config.page_cap))?;
        let allowlist = wallets(&request.allowlist.unwrap_or_default())?;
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
        Ok(Self { urls, index, named_owner: request.owner })
    }

    /// The number of pages to charge for.
    pub fn pages(&self) -> usize {
        self.urls.len()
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
        Ok(Order { target: Target::New(index), urls: self.urls, refresh: false })
    }
}

/// Checks the URLs, and merges repeats. Whether they fit beside the index's own is for its owner
/// alone to learn, so that is checked later.
pub fn append_order(
    request: &AppendRequest,
    config: &IndexesConfig,
    index: &Index,
) -> Result<Order, IndexError> {
    let urls = urls(&request.urls, config, index.page_cap)?;
    Ok(Order { target: Target::Existing(index.number), urls, refresh: request.refresh.unwrap_or(false) })
}

/// The wallets in lower case, without repeats.
pub fn allowed_wallets(request: &AllowlistRequest, index: &Index) -> Result<Vec<String>, IndexError> {
    if index.read_policy == ReadPolicy::Open {
        return Err(invalid("anyone may read this index; commission one with readPolicy allowlist"));
    }
    wallets(&request.allowlist)
}

fn urls(
    entries: &[String],
    config: &IndexesConfig,
    page_cap: Option<i32>,
) -> Result<Vec<String>, IndexError> {
    if entries.is_empty() {
        return Err(invalid("urls is empty; list the pages to fetch"));
    }
    if entries.len() > config.request_url_limit {
        return Err(IndexError::TooManyUrls {
            requested: entries.len(),
            limit: config.request_url_limit,
            page_cap,
        });
    }
    let mut urls = BTreeSet::new();
    for (position, entry) in entries.iter().enumerate() {
        let refuse = |problem| invalid(format!("urls[{position}] {:?} {problem}", quote(entry)));
        let url = wuzzy_crawl::parse_url(entry).map_err(refuse)?;
        if !config.allow_private {
            wuzzy_crawl::refuse_private(&url).map_err(refuse)?;
        }
        urls.insert(String::from(url));
    }
    let requested = urls.len() as i64;
    match page_cap {
        Some(page_cap) if requested > page_cap.into() => Err(IndexError::OverCap { requested, page_cap }),
        _ => Ok(urls.into_iter().collect()),
    }
}

fn wallets(entries: &[String]) -> Result<Vec<String>, IndexError> {
    if entries.len() > LONGEST_ALLOWLIST {
        return Err(invalid(format!("allowlist is too long; list at most {LONGEST_ALLOWLIST} wallets")));
    }
    let read = |(position, entry): (usize, &String)| wallet(&format!("allowlist[{position}]"), entry);
    let wallets: BTreeSet<_> = entries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    Ok(wallets.iter().map(Wallet::to_string).collect())
}

/// The entry is not repeated, since what is pasted in place of an address is often a private key.
fn wallet(field: &str, entry: &str) -> Result<Wallet, IndexError> {
    entry.trim().parse().map_err(|problem| invalid(format!("{field} is {problem}")))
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

fn invalid(message: impl Into<String>) -> IndexError {
    IndexError::Invalid(message.into())
}
