//! Fetches a URL the polite way: robots.txt first, and every redirect checked like a new request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::unversioned::resolver::{DefaultResolver, Resolver};
use url::Url;
use wuzzy_canonicalize::{Extraction, Format};

use crate::guard::Guard;
use crate::http::{Client, MAX_REDIRECTS, Response, redirect_target};
use crate::robots::Robots;
use crate::robots_cache::RobotsCache;
use crate::{CrawlConfig, Download, LocalPacer, Miss, Pacer, Page, Validators, plain_text};

/// Makes every request of a crawl. Share one between threads, so that they share its robots.txt cache.
pub struct Fetcher {
    client: Client,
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
        self.download(url, self.extraction)?.into_page()
    }

    /// Fetches one page of a type that `extraction` reads, following redirects to any host.
    pub fn download(&self, url: &Url, extraction: Extraction) -> Result<Download, Miss> {
        let opened = self.open(url, &Validators::default(), &|_| Hop::Follow);
        self.read(opened, false, extraction, true).result
    }

    /// Fetches one page unless `validators` still hold, asking `check` about each redirect.
    pub fn visit(&self, url: &Url, validators: &Validators, check: &dyn Fn(&Url) -> Hop) -> Visit {
        self.read(self.open(url, validators, check), !validators.is_empty(), self.extraction, true)
    }

    /// Like [`Fetcher::visit`], for a URL that nobody asked for by name. Plain text is then a page only
    /// if it is named like prose, which `robots.txt` and `llms-full.txt` are not.
    pub fn visit_link(&self, url: &Url, validators: &Validators, check: &dyn Fn(&Url) -> Hop) -> Visit {
        self.read(self.open(url, validators, check), !validators.is_empty(), self.extraction, false)
    }

    fn read(
        &self,
        opened: Visit<Response>,
        sent_validators: bool,
        extraction: Extraction,
        is_named: bool,
    ) -> Visit {
        let (landed, conditional) = (opened.landed.clone(), sent_validators && opened.landed == opened.asked);
        let is_wanted = |format| is_named || format != Format::Text || plain_text::is_prose(&landed);
        let mut visit =
            opened.and_then(|response| Download::read(&landed, response, conditional, extraction, is_wanted));
        // Stopping closes sockets, which can look like a failure or like the end of a body.
        if let Err(interrupted) = self.client.check_running() {
            visit.result = Err(interrupted);
        }
        visit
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

    /// Follows redirects up to the first other response, whose body is left unread.
    pub(crate) fn open(
        &self,
        url: &Url,
        validators: &Validators,
        check: &dyn Fn(&Url) -> Hop,
    ) -> Visit<Response> {
        let (mut trail, mut landed) = (Vec::new(), url.clone());
        let (mut status, mut permanent) = (None, true);
        let mut follow = || loop {
            self.client.pacer.admit(&landed)?;
            if !self.allows(&landed)? {
                return Err(Miss::Forbidden);
            }
            // Validators describe the page that was at the URL asked for, and no other.
            let none = Validators::default();
            let response = self.client.get(&landed, if trail.is_empty() { validators } else { &none })?;
            status = Some(response.status().as_u16());
            let Some(target) = redirect_target(&landed, &response).transpose()? else { return Ok(response) };
            permanent &= matches!(status, Some(301 | 308));
            trail.push(landed.clone());
            if trail.len() > MAX_REDIRECTS || trail.contains(&target) {
                return Err(Miss::RedirectLoop);
            }
            landed = target;
            match check(&landed) {
                Hop::Follow => {}
                Hop::OutOfScope => return Err(Miss::OutOfScope(landed.to_string())),
                Hop::Known if self.allows(&landed)? => return Err(Miss::Known),
                Hop::Known => return Err(Miss::Forbidden),
            }
        };
        let result = follow();
        Visit { asked: url.clone(), moved: permanent && landed != *url, landed, status, result }
    }
}
