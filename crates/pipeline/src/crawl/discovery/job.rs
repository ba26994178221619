//! One URL of a discovery run, and the request that it needs.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use tokio::runtime::Handle;
use url::Url;
use wuzzy_crawl::{Download, Fetcher, Hop, Miss, Validators, Visit};
use wuzzy_store::{StoreError, captures};

use super::run::Run;
use crate::crawl::{database::query, scheduler};

/// Why a page is not stored.
pub(super) const ALTERNATE_STORED: &str = "the same page is stored in another form, HTML or markdown";

/// A leased URL.
#[derive(Clone)]
pub(super) struct Job {
    pub run: Arc<Run>,
    pub url: Url,
    pub depth: i32,
    pub is_seed: bool,
    pub is_stored: bool,
    /// The page's other form, HTML or markdown, is stored. Discovery keeps one of a pair.
    pub has_stored_alternate: bool,
    pub is_markdown: bool,
    /// It gave no page in several runs in a row.
    pub was_given_up: bool,
    pub validators: Validators,
    /// When another index's crawl checked the page, if the stored copy will do.
    pub reusable_as_of: Option<DateTime<Utc>>,
    pub failures: u32,
}

impl Job {
    /// The stored body, to be read for its links in place of a request. Blocks.
    fn reuse(&self, fetcher: &Fetcher) -> Option<Visit> {
        let (session, url) = (&self.run.session, &self.url);
        let checked_at = self.reusable_as_of.filter(|_| fetcher.allows(url) == Ok(true))?;
        let found: Result<_, StoreError> = Handle::current()
            .block_on(async { query!(session.db, |conn| captures::latest_at(conn, url.as_str()).await) });
        let capture = found.ok()??;
        let (body, extraction) = (capture.unpack().ok()?, session.config.extraction);
        let download =
            Download::stored(url.clone(), checked_at, capture.content_type, body, extraction).ok()?;
        Some(Visit { result: Ok(download), ..Visit::unasked(url.clone(), Miss::Known) })
    }
}

impl scheduler::Job for Job {
    fn url(&self) -> &Url {
        &self.url
    }

    fn visit(&self, fetcher: &Fetcher) -> Visit {
        let run = &self.run;
        if self.has_stored_alternate && self.is_markdown {
            return Visit::unasked(self.url.clone(), Miss::Unwanted(ALTERNATE_STORED));
        } else if run.downloaded.contains(self.url.as_str()) {
            return Visit::unasked(self.url.clone(), Miss::Known);
        }
        let first_visit = self.is_seed.then(|| run.take_first_visit()).flatten();
        if first_visit.is_none()
            && let Some(visit) = self.reuse(fetcher)
        {
            return run.docsify.add_links(fetcher, visit);
        }
        let check = |target: &Url| {
            if run.host_of(target).is_none() || !(self.is_seed || run.wants(target)) {
                Hop::OutOfScope
            } else if !self.is_stored && run.downloaded.contains(target.as_str()) {
                Hop::Known
            } else {
                Hop::Follow
            }
        };
        // A page that is in the index was wanted once, perhaps as the seed of another run.
        let is_named = self.is_seed || self.is_stored || run.full_texts.contains(self.url.as_str());
        let mut visit = first_visit.unwrap_or_else(|| match is_named {
            true => fetcher.visit(&self.url, &self.validators, &check),
            false => fetcher.visit_link(&self.url, &self.validators, &check),
        });
        if run.renders(&visit.landed) {
            visit = run.renderer.render(fetcher, visit, &check);
        }
        let visit = run.docsify.add_links(fetcher, visit);
        if matches!(visit.result, Ok(_) | Err(Miss::NotModified)) {
            run.downloaded.insert(visit.landed.as_str());
        }
        visit
    }

    fn wants_link(&self, link: &Url) -> bool {
        self.run.is_new_link(link)
    }
}
