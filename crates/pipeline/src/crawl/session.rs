//! What every part of one crawl shares: its connections, its leases and its share of the machine.

use std::{sync::Arc, time::Duration};

use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use url::Url;
use uuid::Uuid;
use wuzzy_crawl::{CrawlConfig, Fetcher};
use wuzzy_store::{Db, StoreError, blocking::blocking, url_leases};

use super::{
    database::{Database, query},
    outage::Outages,
    pacer::SharedPacer,
    parsers::Parsers,
};

/// Each request under way holds a thread. This is half of tokio's blocking pool.
pub(super) const MAX_REQUESTS: usize = 256;
/// Requests at once to a host that has no spacing.
const UNSPACED_LANES: usize = 4;

pub(super) struct Session {
    pub db: Arc<Database>,
    pub config: CrawlConfig,
    /// The name on this crawl's leases.
    pub holder: Uuid,
    pub stop: CancellationToken,
    pub parsers: Arc<Parsers>,
    pub outages: Outages,
    requests: Arc<Semaphore>,
}

impl Session {
    pub fn new(db: &Db, config: &CrawlConfig, stop: &CancellationToken) -> Arc<Self> {
        let stop = stop.child_token();
        Arc::new(Self {
            db: Arc::new(Database::new(db, stop.clone())),
            config: config.clone(),
            holder: Uuid::new_v4(),
            stop,
            parsers: Arc::default(),
            outages: Outages::new(config),
            requests: Arc::new(Semaphore::new(MAX_REQUESTS)),
        })
    }

    /// A session that has its own leases and can stop by itself, within this one's connections and share of the machine.
    pub fn part(&self) -> Arc<Self> {
        self.part_with(&self.config)
    }

    /// A [part](Self::part) with other settings.
    pub fn part_with(&self, config: &CrawlConfig) -> Arc<Self> {
        Arc::new(Self {
            db: Arc::clone(&self.db),
            config: config.clone(),
            holder: Uuid::new_v4(),
            stop: self.stop.child_token(),
            parsers: Arc::clone(&self.parsers),
            outages: Outages::new(config),
            requests: Arc::clone(&self.requests),
        })
    }

    /// How many requests one host may have under way.
    pub fn lanes_per_host(&self) -> usize {
        if self.config.host_interval.is_zero() { UNSPACED_LANES } else { 1 }
    }

    /// A fetcher on the shared host clocks, which stops when the session does or when it is dropped.
    pub fn fetcher(&self, operators_seeds: &[Url]) -> Arc<Fetcher> {
        let stop = self.stop.child_token();
        let pacer = SharedPacer::new(Arc::clone(&self.db), &self.config, stop.clone().drop_guard());
        let fetcher = Arc::new(Fetcher::with_pacer(&self.config, operators_seeds, Arc::new(pacer)));
        let watched = Arc::downgrade(&fetcher);
        tokio::spawn(async move {
            stop.cancelled().await;
            watched.upgrade().inspect(|fetcher| fetcher.stop());
        });
        fetcher
    }

    /// Runs `work` while renewing this session's leases, then gives them up and ends the session.
    pub async fn holding_leases<T>(&self, work: impl Future<Output = T>) -> T {
        let _end = self.stop.drop_guard_ref();
        let (db, holder) = (Arc::clone(&self.db), self.holder);
        let renewing = AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                tokio::time::sleep(url_leases::RENEW_EVERY).await;
                // If this fails for long, the worst is that another worker fetches the same URL.
                if let Ok(mut conn) = db.connect_at_once().await {
                    let _ = url_leases::renew(&mut conn, holder).await;
                }
            }
        }));
        let outcome = work.await;
        drop(renewing);
        self.stop.cancel();
        // Failing that, they expire.
        let _ = query!(self.db, |conn| url_leases::release_all(conn, holder).await);
        outcome
    }

    /// Runs a call that makes requests.
    pub async fn request<T: Send + 'static>(&self, call: impl FnOnce() -> T + Send + 'static) -> T {
        let _thread = self.requests.acquire().await;
        blocking(call).await
    }

    /// Sleeps, and returns false if the session stopped first.
    pub async fn sleep(&self, wait: Duration) -> bool {
        self.stop.run_until_cancelled(tokio::time::sleep(wait)).await.is_some()
    }

    /// An interrupted fetch means that the host clocks are out of reach, unless the session was stopped.
    pub fn check_interruption(&self, cause: String) -> Result<(), StoreError> {
        if self.stop.is_cancelled() { Ok(()) } else { Err(StoreError::Unavailable(cause)) }
    }
}
