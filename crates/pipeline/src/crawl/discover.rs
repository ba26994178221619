//! The operator's crawl: from seeds, through sitemaps and links, into the global index.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use chrono::{DateTime, Utc};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio_util::sync::CancellationToken;
use url::Url;
use wuzzy_crawl::{CrawlConfig, Fetcher, Host, PathFilter};
use wuzzy_net::Progress;
use wuzzy_store::{Db, StoreError, indexes};

use super::{
    ReasonKind, Report,
    host_crawl::HostCrawl,
    seen::Seen,
    session::{Session, ask},
};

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

/// What the hosts of one run share.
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

/// Crawls until nothing is due, a cap is reached or `stop` is cancelled. The next run takes up what is left.
pub async fn discover(
    db: &Db,
    config: &CrawlConfig,
    plan: Plan,
    progress: Progress<'_>,
    stop: &CancellationToken,
) -> Result<Report, StoreError> {
    let (session, began) = (Session::new(db, config, stop), Utc::now());
    let by_host = group_by_host(&plan.seeds);
    let run = Arc::new(Run {
        fetcher: session.fetcher(&plan.seeds),
        index_number: ask!(session, |conn| indexes::global(conn).await)?.number,
        began,
        stale_before: if plan.all { began } else { began - config.max_age },
        hosts: by_host.iter().map(|(host, _)| (host.to_string(), HostState::default())).collect(),
        offered: Seen::default(),
        downloaded: Seen::default(),
        left_out: Seen::default(),
        queued: AtomicU64::new(0),
        visited: AtomicU64::new(0),
        report: Mutex::default(),
        session,
        plan,
    });
    let mut hosts: Vec<_> =
        by_host.into_iter().map(|(host, seeds)| HostCrawl::new(Arc::clone(&run), host, seeds)).collect();
    run.session.holding_leases(run.crawl(&mut hosts, progress)).await?;
    Ok(Report { interrupted: stop.is_cancelled(), ..run.report().clone() })
}

fn group_by_host(seeds: &[Url]) -> Vec<(Host, Vec<Url>)> {
    let (mut groups, mut positions) = (Vec::<(Host, Vec<Url>)>::new(), HashMap::new());
    for seed in seeds {
        let at = *positions.entry(seed.authority()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((Host::of(seed), Vec::new()));
        }
        groups[at].1.push(seed.clone());
    }
    groups
}

impl Run {
    /// Goes in rounds. In each, the hosts that have work crawl side by side, each up to an equal share of
    /// what is left of the cap. What one does not use goes to the others in the next round.
    async fn crawl(&self, hosts: &mut [HostCrawl], progress: Progress<'_>) -> Result<(), StoreError> {
        let (max, per_host) = (self.plan.max.unwrap_or(u64::MAX), self.plan.per_host.unwrap_or(u64::MAX));
        let cap = max.min(per_host.saturating_mul(hosts.len() as u64));
        let show = || {
            let (visited, queued) = (self.visited.load(Relaxed), self.queued.load(Relaxed));
            progress("Crawling", visited, queued.min(cap).max(visited).max(1));
        };
        show();
        while !self.session.stop.is_cancelled() {
            let left = max - hosts.iter().map(|host| host.spent).sum::<u64>();
            let mut open: Vec<_> =
                hosts.iter_mut().filter(|host| host.has_work() && host.spent < per_host).collect();
            if open.is_empty() || left == 0 {
                break;
            }
            open.sort_by_key(|host| host.spent);
            let (share, odd) = (left / open.len() as u64, left % open.len() as u64);
            let mut round = FuturesUnordered::new();
            for (host, rank) in open.into_iter().zip(0..left) {
                let limit = (host.spent + share + u64::from(rank < odd)).min(per_host);
                round.push(host.crawl(limit, &show));
            }
            let mut outcome = Ok(());
            while let Some(ended) = round.next().await {
                if ended.is_err() {
                    self.session.stop.cancel();
                }
                outcome = outcome.and(ended);
            }
            outcome?;
        }
        for host in hosts {
            host.take_stock().await?;
        }
        Ok(())
    }

    /// The state of the URL's host, if that is in scope.
    pub fn host_of(&self, url: &Url) -> Option<&HostState> {
        self.hosts.get(url.authority())
    }

    /// Whether the link is in scope, and has not been offered to the frontier yet.
    pub fn is_news(&self, link: &Url) -> bool {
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
