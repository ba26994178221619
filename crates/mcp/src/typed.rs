//! URLs and texts as people and models write them.

use std::collections::HashSet;

use anyhow::anyhow;
use url::Url;
use wuzzy_client::Wanted;

/// A typed or pasted URL.
pub fn url(typed: &str) -> anyhow::Result<Url> {
    wuzzy_crawl::parse_seed(typed).map_err(|error| anyhow!("{:?} {error}", wuzzy_net::quote(typed)))
}

/// A page's URL, or the content hash of one of its snapshots.
pub fn wanted(typed: &str) -> anyhow::Result<Wanted> {
    let page = || wuzzy_crawl::parse_file_url(typed).map_or_else(|| url(typed), Ok);
    typed.trim().parse().map(Wanted::Snapshot).or_else(|_| page().map(Wanted::Url))
}

/// The same, as its index had it at `time`, if that is not blank.
pub fn wanted_as_of(typed: &str, time: &str) -> anyhow::Result<Wanted> {
    Ok(match (wanted(typed)?, given(time)) {
        (Wanted::Url(url), Some(time)) => Wanted::AsOf(url, time),
        (wanted, _) => wanted,
    })
}

/// `None` for a text that was left blank.
pub fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Merges repeats, and keeps the order.
pub fn distinct(mut urls: Vec<Url>) -> Vec<Url> {
    let mut seen = HashSet::new();
    urls.retain(|url| seen.insert(url.clone()));
    urls
}
