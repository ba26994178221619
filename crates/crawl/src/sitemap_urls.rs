//! Lists a site's pages from its sitemaps, for a buyer who orders them one by one.

use std::collections::HashSet;

use url::Url;

use crate::{Fetcher, Host, Miss, SitemapEntry, SitemapWalk};

impl Fetcher {
    /// Up to `limit` distinct pages from the sitemaps of a site, or from the one sitemap that `url` names.
    /// Only pages on `url`'s host are listed, and none that robots.txt forbids.
    pub fn sitemap_urls(&self, url: &Url, limit: usize) -> Result<Vec<Url>, Miss> {
        let (host, mut walk) = (Host::of(url), SitemapWalk::default());
        walk.add_sitemaps(self, url)?;
        let (mut found, mut seen, mut cause) = (Vec::new(), HashSet::new(), Miss::NoSitemap);
        while found.len() < limit
            && let Some((_, pages)) = walk.next_file(self)
        {
            match pages {
                Ok(pages) => {
                    for SitemapEntry { url, .. } in pages {
                        if !host.serves(&url) {
                            cause = Miss::OtherHost(Host::of(&url).to_string());
                        } else if self.allows(&url) == Ok(false) {
                            cause = Miss::Forbidden;
                        } else if found.len() < limit && seen.insert(url.clone()) {
                            found.push(url);
                        }
                    }
                }
                Err(miss) if miss.is_gone() => {}
                Err(miss) => cause = miss,
            }
        }
        if found.is_empty() { Err(cause) } else { Ok(found) }
    }
}
