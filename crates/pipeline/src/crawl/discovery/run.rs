//! What the hosts of one discovery run share.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64},
    },
};

use chrono::{DateTime, Utc};
use url::Url;
use wuzzy_crawl::{Fetcher, PathFilter};

use super::seen::Seen;
use crate::crawl::{
    report::{ReasonKind, Report},
    session::Session,
};

/// Why a URL is not stored.
pub(super) const LEFT_OUT: &str = "left out by --include or --exclude";

/// What to crawl.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// Their exact hosts are the scope. One written as a private address is allowed, for that host and port.
    pub seeds: Vec<Url>,
    pub paths: PathFilter,
    /// The most URLs to request, shared fairly between the hosts.
    pub max: Option<u64>,
    /// The most URLs to request from each host.
    pub per_host: Option<u64>,
    /// Fetch every page in full, however fresh.
    pub all: bool,
}

pub(super) struct Run {
    pub session: Arc<Session>,
    pub fetcher: Arc<Fetcher>,
    pub plan: Plan,
    pub index_number: i32,
    pub began: DateTime<Utc>,
    pub stale_before: DateTime<Utc>,
    hosts: HashMap<String, HostState>,
    /// URLs that have been offered to the frontier.
    pub offered: Seen,
    /// URLs whose page this run has downloaded, or been told is not modified.
    pub downloaded: Seen,
    /// URLs that the report has counted as left out.
    left_out: Seen,
    /// For the progress bar.
    pub queued: AtomicU64,
    pub visited: AtomicU64,
    report: Mutex<Report>,
}

/// What other hosts' pages can change about a host.
#[derive(Default)]
pub(super) struct HostState {
    pub known_urls: AtomicU64,
    /// Its queue ran dry, and no link has been added since.
    pub is_dry: AtomicBool,
}

impl Run {
    pub fn new(session: Arc<Session>, plan: Plan, index_number: i32) -> Self {
        let began = Utc::now();
        Self {
            fetcher: session.fetcher(&plan.seeds),
            index_number,
            began,
            stale_before: if plan.all { began } else { began - session.config.max_age },
            hosts: plan
                .seeds
                .iter()
                .map(|seed| (seed.authority().to_owned(), HostState::default()))
                .collect(),
            offered: Seen::default(),
            downloaded: Seen::default(),
            left_out: Seen::default(),
            queued: AtomicU64::new(0),
            visited: AtomicU64::new(0),
            report: Mutex::default(),
            session,
            plan,
        }
    }

    /// The state of the URL's host, if that is in scope.
    pub fn host_of(&self, url: &Url) -> Option<&HostState> {
        self.hosts.get(url.authority())
    }

    /// Whether the link is in scope, and has not been offered to the frontier yet.
    pub fn is_new_link(&self, link: &Url) -> bool {
        self.host_of(link).is_some() && !self.offered.contains(link.as_str())
    }

    /// Counts a URL that is not requested, unless it has been counted. Returns whether it did.
    pub fn leave_out(&self, url: &Url, reason: &str) -> bool {
        let is_new = self.left_out.insert(url.as_str());
        if is_new {
            self.report().count(ReasonKind::Skipped, reason, url.as_str(), 1);
        }
        is_new
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
