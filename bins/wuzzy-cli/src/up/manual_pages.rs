//! Stores the manual's pages as the public site serves them.

use anyhow::Context as _;
use chrono::Utc;
use url::Url;
use wuzzy_canonicalize::{Format, canonicalize};
use wuzzy_store::{
    Db,
    documents::{Page, Text},
    manual,
};

/// `site` is where this process serves the public site.
pub async fn store(db: &Db, site: &Url) -> anyhow::Result<()> {
    let (files, format, fetched_at) = (wuzzy_site::public(), Format::Html, Utc::now());
    let mut read = Vec::new();
    for path in wuzzy_site::manual_paths() {
        let url = site.join(&path)?;
        let body =
            files.get(&format!("{}index.html", &path[1..])).context("the site lacks a page of its manual")?;
        let page = wuzzy_canonicalize::Page { body, url: url.as_str(), format, content_type: None };
        let outcome = canonicalize(&page)?;
        read.push((url, outcome));
    }
    let pages = read.iter().filter_map(|(url, outcome)| {
        let (content, procedure, raw_hash) = (outcome.content.as_ref()?, outcome.procedure, outcome.raw_hash);
        let text = Text { content, format, procedure, raw_hash, canonical_url: None, fetched_at };
        Some(Page { url, text, etag: None, last_modified: None, capture: None })
    });
    Ok(manual::replace(db, &pages.collect::<Vec<_>>()).await?)
}
