//! Finds a site's sitemaps and its llms.txt, and reads them one file at a time.

use std::collections::{HashSet, VecDeque};

use chrono::Utc;
use ureq::http::header::CONTENT_TYPE;
use url::Url;
use wuzzy_canonicalize::Format;

use crate::body::{decoded, gunzipped};
use crate::http::header_text;
use crate::sitemap::Sitemap;
use crate::urls::resolve;
use crate::{Fetcher, Host, Miss, SitemapEntry, llms_txt};

/// How many indexes may stand above a sitemap.
const MAX_NESTING: u8 = 3;
const MAX_FILES: usize = 1000;
/// A long list of seeds must not double the requests.
const MAX_GUESSES: usize = 10;

/// The sitemap files of one site that are still to be read.
#[derive(Debug, Default)]
pub struct SitemapWalk {
    waiting: VecDeque<(Url, u8)>,
    listed: HashSet<Url>,
    /// Where an llms.txt might be.
    guesses: Vec<Url>,
}

/// Whether a URL that a person gave names a sitemap or an llms.txt rather than a page.
pub fn is_sitemap_url(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let name = name.trim_end_matches(".gz");
    llms_txt::is_named(url) || name.ends_with(".xml") || (name.contains("sitemap") && name.ends_with(".txt"))
}

impl SitemapWalk {
    /// Adds the list that `url` names, or else the site's sitemaps and the places where it may have an llms.txt.
    pub fn add_site(&mut self, fetcher: &Fetcher, url: &Url) -> Result<(), Miss> {
        self.add_sitemaps(fetcher, url)?;
        for place in llms_txt::places(url) {
            if !is_sitemap_url(url) && self.guesses.len() < MAX_GUESSES && !self.listed.contains(&place) {
                self.guesses.push(place.clone());
                self.add(place, 0);
            }
        }
        Ok(())
    }

    /// Ends the walk, and returns where the site may keep all its pages in one file: beside any llms.txt, nearest
    /// the seeds first.
    pub fn take_full_text_places(&mut self) -> Vec<Url> {
        let Self { listed, guesses, .. } = std::mem::take(self);
        let named = listed.iter().filter(|file| llms_txt::is_named(file) && !guesses.contains(file));
        let lists = guesses.iter().chain(named).take(MAX_GUESSES);
        lists.filter_map(|list| resolve(list, llms_txt::FULL_TEXT_NAME).ok()).collect()
    }

    /// Adds the list that `url` names, or else those in its robots.txt, or else `/sitemap.xml`.
    fn add_sitemaps(&mut self, fetcher: &Fetcher, url: &Url) -> Result<(), Miss> {
        let robots = fetcher.robots(url)?;
        let mut files: Vec<&str> =
            robots.sitemaps.iter().map(String::as_str).filter(|s| !s.is_empty()).collect();
        if is_sitemap_url(url) {
            files = vec![url.as_str()];
        } else if files.is_empty() {
            files.push("/sitemap.xml");
        }
        if let Ok(root) = url.join("/") {
            files.into_iter().filter_map(|file| resolve(&root, file).ok()).for_each(|file| self.add(file, 0));
        }
        Ok(())
    }

    fn add(&mut self, file: Url, nesting: u8) {
        if nesting <= MAX_NESTING && self.listed.len() < MAX_FILES && self.listed.insert(file.clone()) {
            self.waiting.push_back((file, nesting));
        }
    }

    /// Fetches the next file, and returns its URL and the pages that it lists, on any host. A file that
    /// fails does not end the walk.
    pub fn next_file(&mut self, fetcher: &Fetcher) -> Option<(Url, Result<Vec<SitemapEntry>, Miss>)> {
        let (file, nesting) = self.waiting.pop_front()?;
        let sitemap = match read(fetcher, &file) {
            // Many pages may be listed nowhere else. After a 429 or 503 this waits out the pause.
            Err(miss @ (Miss::Http(_) | Miss::Network(_))) if miss.is_transient() => read(fetcher, &file),
            // Nobody said that there is one.
            Err(miss) if !miss.is_transient() && self.guesses.contains(&file) => Ok(Sitemap::default()),
            outcome => outcome,
        };
        let pages = sitemap.map(|sitemap| {
            sitemap.children.into_iter().for_each(|child| self.add(child, nesting + 1));
            sitemap.pages
        });
        Some((file, pages))
    }
}

fn read(fetcher: &Fetcher, file: &Url) -> Result<Sitemap, Miss> {
    if llms_txt::is_named(file) {
        return fetcher.file(file).map(|(url, text)| llms_txt::read(&text, &url));
    }
    let (url, response) = fetcher.open(file)?;
    Ok(Sitemap::read(gunzipped(decoded(response)?)?, &url, Utc::now()))
}

impl Fetcher {
    /// Whether there is markdown or plain text at the URL, by the headers of its response.
    pub fn has_text_file(&self, url: &Url) -> bool {
        let content_type = self.open(url).ok().and_then(|(_, response)| header_text(&response, CONTENT_TYPE));
        let format = content_type.as_deref().and_then(Format::from_content_type);
        matches!(format, Some(Format::Markdown | Format::Text))
    }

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
