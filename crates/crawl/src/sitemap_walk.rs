//! Finds a site's sitemaps and its llms.txt, and reads them one file at a time.

use std::collections::{HashSet, VecDeque};

use chrono::Utc;
use url::Url;

use crate::body::{decoded, gunzipped};
use crate::sitemap::Sitemap;
use crate::urls::resolve;
use crate::{Fetcher, Miss, SitemapEntry, llms_txt};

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
    /// The last file, if it broke off after the pages that were returned.
    cut_short: Option<(Url, Miss)>,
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
    pub(crate) fn add_sitemaps(&mut self, fetcher: &Fetcher, url: &Url) -> Result<(), Miss> {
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
    /// fails does not end the walk. One that breaks off comes twice: with the pages before the break, then with the miss.
    pub fn next_file(&mut self, fetcher: &Fetcher) -> Option<(Url, Result<Vec<SitemapEntry>, Miss>)> {
        if let Some((file, miss)) = self.cut_short.take() {
            return Some((file, Err(miss)));
        }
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
            self.cut_short = sitemap.cut_short.map(|miss| (file.clone(), miss));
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
