//! What every part of one crawl shares: its connections, its leases and its share of the machine.

use std::{sync::Arc, time::Duration};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use url::Url;
use uuid::Uuid;
use wuzzy_crawl::{CrawlConfig, Fetcher, Miss};
use wuzzy_store::{Db, StoreError, url_leases};

use super::{pacer::SharedPacer, parsers::Parsers};
use crate::blocking::blocking;

/// Each request under way holds a thread. This is half of tokio's blocking pool.
pub(super) const MAX_REQUESTS: usize = 256;
/// Requests at once to a host that has no spacing.
const UNSPACED_LANES: usize = 4;
/// Statements here are short, and several workers must fit within one server's connections.
const MAX_CONNECTIONS: usize = 6;
/// The waits that carry a statement over a deadlock or a database restart.
const DATABASE_RETRIES_MS: [u64; 7] = [20, 200, 1000, 2000, 4000, 8000, 15_000];

/// A crawl fills tables faster than they are analysed, and a plan made for an empty table would scan the
/// full one; every statement here is a lookup by key. A commit that a crash loses takes the queue's entry
/// back with it, so the page is only fetched again.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET plan_cache_mode = force_generic_plan; SET synchronous_commit = off";

pub(super) struct Session {
    pub db: Db,
    pub config: CrawlConfig,
    /// The name on this crawl's leases.
    pub holder: Uuid,
    pub stop: CancellationToken,
    pub connections: Semaphore,
    requests: Semaphore,
    pub parsers: Parsers,
}

/// Runs `$query` on a connection, again after a passing fault: `ask!(session, |conn| query(conn).await)`.
macro_rules! ask {
    ($session:expr, |$conn:ident| $query:expr) => {{
        let mut failures = 0;
        loop {
            let place = $session.connections.acquire().await;
            let outcome = match $session.db.conn().await {
                Ok(mut pooled) => {
                    let $conn = &mut *pooled;
                    $query
                }
                Err(error) => Err(error),
            };
            drop(place);
            match outcome {
                Err(error) if $session.wait_to_retry(&error, failures).await => failures += 1,
                outcome => break outcome,
            }
        }
    }};
}
pub(super) use ask;

impl Session {
    pub fn new(db: &Db, config: &CrawlConfig, stop: &CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            db: db.with_session(SETTINGS),
            config: config.clone(),
            holder: Uuid::new_v4(),
            stop: stop.child_token(),
            connections: Semaphore::new(MAX_CONNECTIONS),
            requests: Semaphore::new(MAX_REQUESTS),
            parsers: Parsers::default(),
        })
    }

    /// How many requests one host may have under way.
    pub fn lanes_per_host(&self) -> usize {
        if self.config.host_interval.is_zero() { UNSPACED_LANES } else { 1 }
    }

    /// A fetcher on the shared host clocks, which stops when the session does or when it is dropped.
    pub fn fetcher(self: &Arc<Self>, operators_seeds: &[Url]) -> Arc<Fetcher> {
        let pacer = Arc::new(SharedPacer::new(Arc::clone(self)));
        let fetcher = Arc::new(Fetcher::with_pacer(&self.config, operators_seeds, pacer.clone()));
        let (watched, stop) = (Arc::downgrade(&fetcher), pacer.lifetime());
        tokio::spawn(async move {
            stop.cancelled().await;
            watched.upgrade().inspect(|fetcher| fetcher.stop());
        });
        fetcher
    }

    /// Runs `work` while renewing this session's leases, then gives them up and ends the session.
    pub async fn holding_leases<T>(&self, work: impl Future<Output = T>) -> T {
        let _end = self.stop.drop_guard_ref();
        let (db, holder) = (self.db.clone(), self.holder);
        let renewing = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                tokio::time::sleep(url_leases::RENEW_EVERY).await;
                // If this fails for long, the worst is that another worker fetches the same URL.
                if let Ok(mut conn) = db.conn().await {
                    let _ = url_leases::renew(&mut conn, holder).await;
                }
            }
        }));
        let outcome = work.await;
        drop(renewing);
        self.stop.cancel();
        // Failing that, they expire.
        let _ = ask!(self, |conn| url_leases::release_all(conn, holder).await);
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

    pub async fn wait_to_retry(&self, error: &StoreError, failures: usize) -> bool {
        match DATABASE_RETRIES_MS.get(failures) {
            Some(wait) if error.is_unavailable() => self.sleep(Duration::from_millis(*wait)).await,
            _ => false,
        }
    }

    /// An interrupted fetch means that the host clocks are out of reach, unless the session was stopped.
    pub fn check_interruption(&self, miss: &Miss) -> Result<(), StoreError> {
        match miss {
            Miss::Interrupted(cause) if !self.stop.is_cancelled() => {
                Err(StoreError::Unavailable(cause.clone()))
            }
            _ => Ok(()),
        }
    }
}

/// Reads back a URL that was stored in the crawler's own spelling.
pub(super) fn stored_url(text: &str) -> Result<Url, StoreError> {
    Url::parse(text)
        .map_err(|error| StoreError::Setup(format!("the stored URL {text:?} is damaged: {error}")))
}
