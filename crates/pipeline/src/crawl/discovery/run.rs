//! What the hosts of one index's run share.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use chrono::{DateTime, Utc};
use url::Url;
use wuzzy_crawl::{DocsifySites, Fetcher, Renderer, Visit};
use wuzzy_store::{
    StoreError,
    outcomes::{self, Kind, Outcome},
};

use super::{scope::Scope, seen::Seen};
use crate::crawl::{
    database::query,
    report::{ReasonKind, Report},
    session::Session,
};

/// Why a URL is not stored.
pub(in crate::crawl) const LEFT_OUT: &str = "left out by --include or --exclude";

/// Which stored pages will do.
#[derive(Clone, Copy)]
pub(in crate::crawl) struct Freshness {
    /// A page of the index that was last checked before this is asked for again.
    pub stale_before: DateTime<Utc>,
    /// A page that is new to the index needs no request if another's crawl has checked it since this.
    pub reusable_after: Option<DateTime<Utc>>,
    pub sends_validators: bool,
}

pub(in crate::crawl) struct Run {
    pub session: Arc<Session>,
    pub fetcher: Arc<Fetcher>,
    pub(super) renderer: Renderer,
    pub(super) docsify: DocsifySites,
    pub index_number: i32,
    pub began: DateTime<Utc>,
    pub freshness: Freshness,
    pub(super) hosts: Vec<HostState>,
    host_positions: HashMap<String, usize>,
    /// The visit that found where a buyer's URL leads. It stands in for the seed's.
    first_visit: Mutex<Option<Visit>>,
    /// URLs that have been offered to the frontier.
    pub(super) offered: Seen,
    /// URLs whose page this run has downloaded, or been told is not modified.
    pub(super) downloaded: Seen,
    /// The stems of the markdown files that it has stored.
    pub(super) markdown_stems: Seen,
    /// The llms-full.txt files that stand in for their sites.
    pub(super) full_texts: Seen,
    /// URLs that the report has counted as left out.
    left_out: Seen,
    /// Their outcomes, until they are written.
    unwritten: Mutex<Vec<Outcome>>,
    /// For the progress bar.
    pub queued: AtomicU64,
    pub visited: AtomicU64,
    report: Mutex<Report>,
}

/// A host's source, and what other hosts' pages can change about it.
pub(super) struct HostState {
    pub scope: Scope,
    pub known_urls: AtomicU64,
    left_out: AtomicU64,
    /// Its queue ran dry, and no link has been added since.
    pub is_dry: AtomicBool,
}

/// The fetcher for one index's sources. Only the operator's may be at a private address.
pub(in crate::crawl) fn fetcher_for(session: &Session, scopes: &[Scope]) -> Arc<Fetcher> {
    let operators = scopes.iter().filter(|scope| !scope.source.is_paid);
    session.fetcher(&operators.flat_map(|scope| scope.seeds.clone()).collect::<Vec<_>>())
}

impl Run {
    /// `scopes` are one or more of the same index.
    pub fn new(
        session: Arc<Session>,
        fetcher: Arc<Fetcher>,
        scopes: Vec<Scope>,
        freshness: Freshness,
        first_visit: Option<Visit>,
    ) -> Arc<Self> {
        let state = |scope| HostState {
            scope,
            known_urls: AtomicU64::new(0),
            left_out: AtomicU64::new(0),
            is_dry: AtomicBool::new(false),
        };
        Arc::new(Self {
            index_number: scopes[0].source.index_number,
            began: Utc::now(),
            host_positions: scopes
                .iter()
                .map(|scope| scope.seeds[0].authority().to_owned())
                .zip(0..)
                .collect(),
            hosts: scopes.into_iter().map(state).collect(),
            first_visit: Mutex::new(first_visit),
            unwritten: Mutex::default(),
            offered: Seen::default(),
            downloaded: Seen::default(),
            markdown_stems: Seen::default(),
            full_texts: Seen::default(),
            renderer: Renderer::new(&session.config),
            docsify: DocsifySites::default(),
            left_out: Seen::default(),
            queued: AtomicU64::new(0),
            visited: AtomicU64::new(0),
            report: Mutex::default(),
            session,
            fetcher,
            freshness,
        })
    }

    /// The state of the URL's host, if that is in scope.
    pub(super) fn host_of(&self, url: &Url) -> Option<&HostState> {
        self.host_positions.get(url.authority()).map(|at| &self.hosts[*at])
    }

    /// Whether the URL's page belongs in the index.
    pub fn wants(&self, url: &Url) -> bool {
        self.host_of(url).is_some_and(|host| host.scope.wants(url))
    }

    /// Whether the URL's page is run in a browser if it needs one. A buyer's never is.
    pub fn renders(&self, url: &Url) -> bool {
        self.host_of(url).is_some_and(|host| host.scope.source.render && !host.scope.source.is_paid)
    }

    pub fn take_first_visit(&self) -> Option<Visit> {
        self.first_visit.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Whether the link is in scope, and has not been offered to the frontier yet.
    pub fn is_new_link(&self, link: &Url) -> bool {
        self.host_of(link).is_some() && !self.offered.contains(link.as_str())
    }

    /// Counts a URL that is not requested, unless it has been counted or is no part of a buyer's site. Returns
    /// whether it did.
    pub fn leave_out(&self, url: &Url, reason: &str) -> bool {
        let Some(host) = self.host_of(url).filter(|host| host.scope.covers(url)) else { return false };
        let is_new = self.left_out.insert(url.as_str());
        if is_new {
            self.report().count(ReasonKind::Skipped, reason, url.as_str(), 1);
            // A site can name URLs without end.
            if host.left_out.fetch_add(1, Relaxed) < host.scope.most_urls(&self.session.config.limits) {
                let outcome = Outcome::new(url.as_str(), Kind::Skipped, Some(reason.to_owned()));
                self.unwritten.lock().unwrap_or_else(PoisonError::into_inner).push(outcome);
            }
        }
        is_new
    }

    /// Records the outcomes of the URLs that have been left out.
    pub async fn write_left_out(&self) -> Result<(), StoreError> {
        let unwritten = std::mem::take(&mut *self.unwritten.lock().unwrap_or_else(PoisonError::into_inner));
        for some in unwritten.chunks(2000) {
            query!(self.session.db, |conn| outcomes::record_if_unknown(conn, some).await)?;
        }
        Ok(())
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
