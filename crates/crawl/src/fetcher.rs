//! Fetches a URL the polite way: robots.txt first, and every redirect checked like a new request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::http::header;
use ureq::unversioned::resolver::{DefaultResolver, Resolver};
use url::Url;
use wuzzy_canonicalize::{Extraction, Format};

use crate::body::read_whole;
use crate::guard::Guard;
use crate::http::{ACCEPT, ACCEPT_FOR_ARTICLES, Client, Response, header_text, redirect_target};
use crate::robots::Robots;
use crate::robots_cache::RobotsCache;
use crate::trail::Trail;
use crate::{
    CrawlConfig, Download, LocalPacer, Miss, Pacer, Page, Validators, api_viewer, meta_refresh, plain_text,
};

/// Of a list of links, such as llms.txt.
const MAX_LIST_MIB: u64 = 10;

/// Makes every request of a crawl. Share one between threads, so that they share its robots.txt cache.
pub struct Fetcher {
    pub(crate) client: Client,
    robots: RobotsCache,
    extraction: Extraction,
}

/// The caller's verdict on a redirect's target, given before anything is asked of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hop {
    Follow,
    /// Ends the visit as [`Miss::OutOfScope`].
    OutOfScope,
    /// Ends the visit as [`Miss::Known`], if robots.txt still allows the target.
    Known,
}

/// What became of one URL.
#[derive(Debug, Clone)]
pub struct Visit<T = Download> {
    pub asked: Url,
    /// Where the redirects ended, whether or not that URL was requested.
    pub landed: Url,
    /// Whether there were redirects, all of them permanent.
    pub moved: bool,
    /// The last status received. `None` if no response came.
    pub status: Option<u16>,
    pub result: Result<T, Miss>,
}

impl<T> Visit<T> {
    /// A visit that ended before any request.
    pub fn unasked(url: Url, miss: Miss) -> Self {
        Self { asked: url.clone(), landed: url, moved: false, status: None, result: Err(miss) }
    }

    /// Takes the result a step further, as in `visit.and_then(Download::into_page)`.
    pub fn and_then<U>(self, step: impl FnOnce(T) -> Result<U, Miss>) -> Visit<U> {
        let Self { asked, landed, moved, status, result } = self;
        Visit { asked, landed, moved, status, result: result.and_then(step) }
    }
}

impl Fetcher {
    /// Reaches public addresses only, unless the configuration allows private ones.
    pub fn new(config: &CrawlConfig) -> Self {
        Self::trusting(config, &[])
    }

    /// Also reaches those of `typed` that are written as `localhost` or a private address, on that host
    /// and port only. Pass only URLs that this machine's own user gave.
    pub fn trusting(config: &CrawlConfig, typed: &[Url]) -> Self {
        Self::with_pacer(config, typed, Arc::new(LocalPacer::new(config)))
    }

    /// Like [`Fetcher::trusting`], with host clocks that other processes may share.
    pub fn with_pacer(config: &CrawlConfig, typed: &[Url], pacer: Arc<dyn Pacer>) -> Self {
        Self::with_resolver(config, typed, pacer, DefaultResolver::default())
    }

    /// Like [`Fetcher::with_pacer`], with another source of DNS answers. The guard checks those too.
    pub fn with_resolver(
        config: &CrawlConfig,
        typed: &[Url],
        pacer: Arc<dyn Pacer>,
        dns: impl Resolver,
    ) -> Self {
        let client = Client::new(config, Guard::new(dns, config.allow_private, typed), pacer);
        Self {
            client,
            robots: RobotsCache::new(config.retry_delay, typed.len()),
            extraction: config.extraction,
        }
    }

    /// Fetches and canonicalizes one page, following redirects to any host.
    pub fn page(&self, url: &Url) -> Result<Page, Miss> {
        self.visit(url, &Validators::default(), &|_| Hop::Follow).result?.into_page()
    }

    /// Fetches one page as a verifier of `extraction` must, following HTTP redirects to any host.
    pub fn download(&self, url: &Url, extraction: Extraction) -> Result<Download, Miss> {
        self.read(&mut Trail::starting_at(url, &|_| Hop::Follow), &Validators::default(), extraction, true)
    }

    /// Fetches one page unless `validators` still hold, asking `check` about each redirect.
    pub fn visit(&self, url: &Url, validators: &Validators, check: &dyn Fn(&Url) -> Hop) -> Visit {
        let mut trail = Trail::starting_at(url, check);
        let result = self.follow(&mut trail, validators, true);
        trail.end(result)
    }

    /// Like [`Fetcher::visit`], for a URL that nobody asked for by name. Plain text is then a page only
    /// if it is named like prose, which `robots.txt` and `llms-full.txt` are not.
    pub fn visit_link(&self, url: &Url, validators: &Validators, check: &dyn Fn(&Url) -> Hop) -> Visit {
        let mut trail = Trail::starting_at(url, check);
        let result = self.follow(&mut trail, validators, false);
        trail.end(result)
    }

    /// Takes a meta refresh for a permanent redirect, so that a page that has become a stub leaves search.
    /// One to another host may be a maintenance notice, and is taken for a temporary one. So is a page that only shows
    /// an OpenAPI description.
    pub(crate) fn follow(
        &self,
        trail: &mut Trail,
        validators: &Validators,
        is_named: bool,
    ) -> Result<Download, Miss> {
        let mut descriptions = Vec::new();
        loop {
            let mut download = self.read(trail, validators, self.extraction, is_named)?;
            if let Some(target) = meta_refresh::target(&download) {
                let stays_on_host = target.authority() == download.url.authority();
                trail.go_to(target, stays_on_host, self)?;
                continue;
            }
            let shown = api_viewer::descriptions(&download, self)?;
            descriptions.extend(shown.others);
            let Some(target) = shown.in_its_place else {
                download.descriptions = descriptions;
                return Ok(download);
            };
            trail.go_to(target, false, self)?;
        }
    }

    fn read(
        &self,
        trail: &mut Trail,
        validators: &Validators,
        extraction: Extraction,
        is_named: bool,
    ) -> Result<Download, Miss> {
        let accept = if extraction == Extraction::Article { ACCEPT_FOR_ARTICLES } else { ACCEPT };
        let opened = self.respond(trail, validators, accept);
        let (landed, conditional) = (&trail.at, !validators.is_empty() && trail.is_at_start());
        let is_wanted = |format| {
            is_named || !matches!(format, Format::Text | Format::Rst) || plain_text::is_prose(landed)
        };
        let download =
            opened.and_then(|response| Download::read(landed, response, conditional, extraction, is_wanted));
        // Stopping closes sockets, which can look like a failure or like the end of a body.
        self.client.check_running().and(download)
    }

    /// Whether there is markdown or plain text at the URL, by the headers of its response.
    pub fn has_text_file(&self, url: &Url) -> bool {
        let content_type =
            self.open(url).ok().and_then(|(_, response)| header_text(&response, header::CONTENT_TYPE));
        let format = content_type.as_deref().and_then(Format::from_content_type);
        matches!(format, Some(Format::Markdown | Format::Text))
    }

    /// Whether robots.txt allows the URL, fetching the file if need be.
    pub fn allows(&self, url: &Url) -> Result<bool, Miss> {
        Ok(self.robots(url)?.allows(url))
    }

    /// The `Crawl-delay` that robots.txt sets for the URL's site, fetching the file if need be.
    pub fn crawl_delay(&self, url: &Url) -> Result<Duration, Miss> {
        Ok(self.robots(url)?.crawl_delay)
    }

    /// Ends every fetch, waiting or under way, and all later ones, as [`Miss::Interrupted`].
    pub fn stop(&self) {
        self.client.stop();
    }

    pub(crate) fn robots(&self, url: &Url) -> Result<Arc<Robots>, Miss> {
        self.robots.rules_for(&self.client, url, Instant::now())
    }

    /// Where a file that is no page was found, and its unread response.
    pub(crate) fn open(&self, url: &Url) -> Result<(Url, Response), Miss> {
        let mut trail = Trail::starting_at(url, &|_| Hop::Follow);
        let response = self.respond(&mut trail, &Validators::default(), ACCEPT)?;
        match response.status().as_u16() {
            200 | 203 => Ok((trail.at, response)),
            status => Err(Miss::Http(status)),
        }
    }

    /// Like [`Fetcher::open`], with the whole body.
    pub(crate) fn file(&self, url: &Url) -> Result<(Url, Vec<u8>), Miss> {
        let (url, response) = self.open(url)?;
        Ok((url, read_whole(response, MAX_LIST_MIB)?))
    }

    /// Follows HTTP redirects up to the first other response, whose body is left unread.
    fn respond(&self, trail: &mut Trail, validators: &Validators, accept: &str) -> Result<Response, Miss> {
        loop {
            self.client.pacer.admit(&trail.at)?;
            if !self.allows(&trail.at)? {
                return Err(Miss::Forbidden);
            }
            // Validators describe the page that was at the URL asked for, and no other.
            let conditions = validators.conditions().filter(|_| trail.is_at_start());
            let response = self.client.get(&trail.at, conditions.chain([(header::ACCEPT, accept)]))?;
            trail.status = Some(response.status().as_u16());
            let Some(target) = redirect_target(&trail.at, &response).transpose()? else {
                return Ok(response);
            };
            trail.go_to(target, matches!(trail.status, Some(301 | 308)), self)?;
        }
    }
}
