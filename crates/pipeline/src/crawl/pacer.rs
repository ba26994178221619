//! Host spacing and pauses that hold across every process on one database.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::runtime::Handle;
use tokio_util::sync::DropGuard;
use url::Url;
use wuzzy_crawl::{Answer, Clearance, CrawlConfig, Host, MAX_WAIT, Miss, Pacer};
use wuzzy_store::{StoreError, host_clocks, removals};

use super::{
    database::{Database, query},
    removed::Removed,
};

/// How long a host with no spacing goes between looks for a pause that another process has set.
const UNSPACED_FOR: Duration = Duration::from_millis(100);

/// Called from the fetcher's blocking threads.
pub(super) struct SharedPacer {
    db: Arc<Database>,
    config: CrawlConfig,
    runtime: Handle,
    _lifetime: DropGuard,
    unspaced_until: Mutex<HashMap<Host, Instant>>,
    removed: Removed,
}

impl SharedPacer {
    /// `lifetime` is dropped with the fetcher that this paces.
    pub fn new(db: Arc<Database>, config: &CrawlConfig, lifetime: DropGuard) -> Self {
        let (config, runtime) = (config.clone(), Handle::current());
        Self {
            db,
            config,
            runtime,
            _lifetime: lifetime,
            unspaced_until: Mutex::default(),
            removed: Removed::default(),
        }
    }

    /// With spacing off, the hosts whose clocks need not be read. The lock is held across the query that follows, so
    /// that a pause is never overtaken by older news.
    fn unspaced(&self) -> Option<MutexGuard<'_, HashMap<Host, Instant>>> {
        let lock = || self.unspaced_until.lock().unwrap_or_else(PoisonError::into_inner);
        self.config.host_interval.is_zero().then(lock)
    }

    fn block_on<T>(&self, query: impl Future<Output = Result<T, StoreError>>) -> Result<T, Miss> {
        self.runtime.block_on(query).map_err(|error| Miss::Interrupted(error.to_string()))
    }
}

impl Pacer for SharedPacer {
    fn begin_request(&self, host: &Host) -> Result<Clearance, Miss> {
        let mut unspaced = self.unspaced();
        if let Some(hosts) = &mut unspaced {
            if hosts.get(host).is_some_and(|until| Instant::now() < *until) {
                return Ok(Clearance::Now);
            }
            hosts.remove(host);
        }
        let interval = self.config.host_interval;
        let clock = self.block_on(async {
            query!(self.db, |conn| host_clocks::begin_request(conn, host.as_str(), interval).await)
        })?;
        if !clock.wait.is_zero() {
            return Ok(Clearance::After(clock.wait));
        }
        if let Some(mut hosts) = unspaced.filter(|_| clock.unspaced) {
            hosts.insert(host.clone(), Instant::now() + UNSPACED_FOR);
        }
        Ok(Clearance::Now)
    }

    fn end_request(&self, host: &Host, answer: Answer) -> Result<(), Miss> {
        let (mut unspaced, name) = (self.unspaced(), host.as_str());
        let pauses: Vec<Duration> = match answer {
            Answer::Ordinary if unspaced.as_ref().is_some_and(|hosts| hosts.contains_key(host)) => {
                return Ok(());
            }
            Answer::Ordinary => {
                return self
                    .block_on(async { query!(self.db, |conn| host_clocks::end_request(conn, name).await) });
            }
            Answer::Busy(Some(asked)) => vec![asked],
            Answer::Busy(None) => self.config.patience().map(|wait| wait.min(MAX_WAIT)).into(),
        };
        unspaced.as_mut().map(|hosts| hosts.remove(host));
        self.block_on(async { query!(self.db, |conn| host_clocks::pause(conn, name, &pauses).await) })
    }

    fn set_crawl_delay(&self, host: &Host, delay: Duration) -> Result<(), Miss> {
        let mut unspaced = self.unspaced();
        unspaced.as_mut().map(|hosts| hosts.remove(host));
        self.block_on(async {
            query!(self.db, |conn| host_clocks::set_crawl_delay(conn, host.as_str(), delay).await)
        })
    }

    fn admit(&self, url: &Url) -> Result<(), Miss> {
        let is_removed = self.block_on(self.removed.covers(&self.db, url))?;
        if is_removed { Err(Miss::Unwanted(removals::REASON)) } else { Ok(()) }
    }

    fn keep_robots(&self, address: &Url, file: &[u8]) -> Result<(), Miss> {
        self.block_on(async {
            query!(self.db, |conn| host_clocks::keep_robots(conn, address.as_str(), file).await)
        })
    }

    fn kept_robots(&self, address: &Url) -> Result<Option<Vec<u8>>, Miss> {
        self.block_on(async {
            query!(self.db, |conn| host_clocks::kept_robots(conn, address.as_str()).await)
        })
    }
}
