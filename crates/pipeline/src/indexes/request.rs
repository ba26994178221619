//! Request bodies, checked without touching the store. What passes here decides the price.
//!
//! Unknown fields are refused: a misspelt `readPolicy` must not publish a private index.

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::ToSchema;
use wuzzy_net::quote;
use wuzzy_store::indexes::{
    Index,
    manage::NewIndex,
    orders::{Order, Target},
};
use wuzzy_x402::Wallet;

use super::{IndexError, IndexesConfig};

const LONGEST_NAME: usize = 200;
const LONGEST_ALLOWLIST: usize = 1000;

/// The body of `POST /indexes`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommissionRequest {
    /// The pages to fetch. No link is followed. Each distinct URL is charged for.
    #[schema(min_items = 1, example = json!(["https://docs.example.com/guide"]))]
    pub urls: Vec<String>,
    /// The slug is derived from it.
    #[schema(max_length = 200, default = "Untitled index")]
    pub name: Option<String>,
    /// `listed` or `unlisted`.
    #[schema(default = "listed")]
    pub visibility: Option<String>,
    /// `open` or `allowlist`.
    #[schema(default = "open")]
    pub read_policy: Option<String>,
    /// Wallets that may read an `allowlist` index, beside its owner.
    pub allowlist: Option<Vec<String>>,
    /// Read only when the meter is off. Otherwise the payer is the owner.
    pub owner: Option<String>,
}

/// The body of `POST /indexes/{reference}/urls`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AppendRequest {
    /// The pages to add. Each distinct URL is charged for, even one that the index holds.
    #[schema(min_items = 1, example = json!(["https://docs.example.com/changelog"]))]
    pub urls: Vec<String>,
    /// Fetch the pages again even if they are stored.
    #[schema(default = false)]
    pub refresh: Option<bool>,
    /// Accepted for symmetry with a commission, and ignored.
    pub owner: Option<String>,
}

/// The body of `PUT /indexes/{reference}/allowlist`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowlistRequest {
    /// Replaces the wallets that may read the index. The owner always may.
    #[schema(max_items = 1000)]
    pub allowlist: Vec<String>,
}

/// A valid commission that has no owner yet.
#[derive(Debug)]
pub struct Commission {
    urls: Vec<String>,
    index: NewIndex,
    named_owner: Option<String>,
}

impl CommissionRequest {
    /// Checks every field, and merges repeated URLs.
    pub fn validate(self, config: &IndexesConfig) -> Result<Commission, IndexError> {
        let urls = urls(&self.urls, config, Some(config.page_cap))?;
        let allowlist = wallets(&self.allowlist.unwrap_or_default())?;
        if self.read_policy.is_none() && !allowlist.is_empty() {
            return Err(invalid("allowlist has no effect on an open index; set readPolicy to allowlist"));
        }
        let index = NewIndex {
            name: name(self.name.as_deref())?,
            owner: String::new(),
            visibility: choice("visibility", self.visibility.as_deref(), ["listed", "unlisted"])?,
            read_policy: choice("readPolicy", self.read_policy.as_deref(), ["open", "allowlist"])?,
            allowlist,
            page_cap: config.page_cap,
            paid: false,
        };
        Ok(Commission { urls, index, named_owner: self.owner })
    }
}

impl Commission {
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

impl AppendRequest {
    /// Checks the URLs, and merges repeats. Whether they fit beside the index's own is for its owner
    /// alone to learn, so that is checked later.
    pub fn validate(self, config: &IndexesConfig, index: &Index) -> Result<Order, IndexError> {
        let urls = urls(&self.urls, config, index.page_cap)?;
        Ok(Order { target: Target::Existing(index.number), urls, refresh: self.refresh.unwrap_or(false) })
    }
}

impl AllowlistRequest {
    /// The wallets in lower case, without repeats.
    pub fn validate(self, index: &Index) -> Result<Vec<String>, IndexError> {
        if index.read_policy == "open" {
            return Err(invalid("anyone may read this index; commission one with readPolicy allowlist"));
        }
        wallets(&self.allowlist)
    }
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
fn choice(field: &str, given: Option<&str>, [usual, other]: [&str; 2]) -> Result<String, IndexError> {
    let chosen = given.unwrap_or(usual).trim().to_ascii_lowercase();
    if chosen == usual || chosen == other {
        return Ok(chosen);
    }
    Err(invalid(format!("{field} {:?} is unknown; use {usual} or {other}", quote(&chosen))))
}

fn invalid(message: impl Into<String>) -> IndexError {
    IndexError::Invalid(message.into())
}
