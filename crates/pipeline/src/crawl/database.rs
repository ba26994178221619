//! A crawl's connections, and its patience with a database that is restarting.

use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;
use url::Url;
use wuzzy_store::{Db, PooledConn, StoreError};

/// Statements here are short, and several workers must fit within one server's connections.
const MAX_CONNECTIONS: usize = 6;
/// The waits that carry a statement over a deadlock or a database restart.
const RETRY_WAITS_MS: [u64; 7] = [20, 200, 1000, 2000, 4000, 8000, 15_000];

/// A crawl fills tables faster than they are analysed, and a plan made for an empty table would scan the
/// full one; every statement here is a lookup by key.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET plan_cache_mode = force_generic_plan";

pub(super) struct Database {
    pool: Db,
    connections: Semaphore,
    stop: CancellationToken,
}

/// Runs a query on a connection, and again after a transient fault: `query!(db, |conn| find(conn).await)`.
macro_rules! query {
    ($db:expr, |$conn:ident| $query:expr) => {{
        let mut failures = 0;
        loop {
            let outcome = match $db.connect().await {
                Ok((mut pooled, _permit)) => {
                    let $conn = &mut *pooled;
                    $query
                }
                Err(error) => Err(error),
            };
            match outcome {
                Err(error) if $db.wait_to_retry(&error, failures).await => failures += 1,
                outcome => break outcome,
            }
        }
    }};
}
pub(super) use query;

impl Database {
    /// Retrying ends when `stop` is cancelled.
    pub fn new(db: &Db, stop: CancellationToken) -> Self {
        Self { pool: db.with_session(SETTINGS), connections: Semaphore::new(MAX_CONNECTIONS), stop }
    }

    /// A connection that does not queue behind the crawl's own.
    pub async fn connect_at_once(&self) -> Result<PooledConn, StoreError> {
        self.pool.conn().await
    }

    pub async fn connect(&self) -> Result<(PooledConn, Option<SemaphorePermit<'_>>), StoreError> {
        let permit = self.connections.acquire().await.ok();
        Ok((self.pool.conn().await?, permit))
    }

    pub async fn wait_to_retry(&self, error: &StoreError, failures: usize) -> bool {
        let Some(wait) = RETRY_WAITS_MS.get(failures).filter(|_| error.is_unavailable()) else {
            return false;
        };
        self.stop.run_until_cancelled(tokio::time::sleep(Duration::from_millis(*wait))).await.is_some()
    }
}

/// Reads back a URL that was stored in the crawler's own spelling.
pub(super) fn stored_url(text: &str) -> Result<Url, StoreError> {
    Url::parse(text)
        .map_err(|error| StoreError::Setup(format!("the stored URL {text:?} is damaged: {error}")))
}
