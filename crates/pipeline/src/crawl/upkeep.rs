//! What a worker does for stored pages without fetching them.

use std::sync::Arc;

use chrono::Utc;
use futures_util::future::try_join_all;
use tokio_util::sync::CancellationToken;
use url::Url;
use wuzzy_crawl::{CrawlConfig, Host, refuse_private};
use wuzzy_store::{Db, StoreError, captures, robots_checks, sources};

use super::{database::query, derive::derive, robots, schedule::Schedule, session::Session};

const HOSTS_AT_ONCE: i64 = 64;

pub(crate) struct Upkeep(Arc<Session>);

impl Upkeep {
    pub fn new(db: &Db, config: &CrawlConfig, stop: &CancellationToken) -> Self {
        Self(Session::new(db, config, stop))
    }

    /// The runner of sources. It shares these connections, since several workers must fit within one server's.
    pub fn schedule(&self) -> Schedule {
        Schedule::new(Arc::clone(&self.0), None)
    }

    /// Derives what the configured procedure has not read, and deletes expired captures. Returns how many pages
    /// got another snapshot.
    pub async fn tend_captures(&self) -> Result<u64, StoreError> {
        let derived = derive(&self.0, None).await?;
        delete_expired_captures(&self.0).await?;
        Ok(derived)
    }

    /// Reads the robots.txt of each stored host that is due, and returns how many pages left search.
    pub async fn recheck_robots(&self) -> Result<u64, StoreError> {
        let (session, mut withdrawn) = (&*self.0, 0);
        while !session.stop.is_cancelled() {
            let due = query!(session.db, |conn| robots_checks::claim_due(conn, HOSTS_AT_ONCE).await)?;
            if due.is_empty() {
                break;
            }
            let hosts: Vec<Host> = due.into_iter().map(Host::stored).collect();
            // A new fetcher, since an old one would remember the files.
            let fetcher = session.fetcher(&[]);
            let seeds = self.private_seeds().await?;
            let checks = hosts.iter().map(|host| {
                // Trust is for that host's check alone, or another's robots.txt could redirect to it.
                let own = seeds.iter().find(|seed| host.serves(seed));
                let fetcher = own
                    .map_or_else(|| Arc::clone(&fetcher), |seed| session.fetcher(std::slice::from_ref(seed)));
                async move { robots::enforce(session, &fetcher, host).await }
            });
            for url in try_join_all(checks).await?.into_iter().flatten() {
                tracing::info!(%url, "robots.txt now forbids {url}, so it has left search");
                withdrawn += 1;
            }
        }
        Ok(withdrawn)
    }

    /// The URLs of the operator's sources that are written as private addresses.
    async fn private_seeds(&self) -> Result<Vec<Url>, StoreError> {
        let sources = query!(self.0.db, |conn| sources::list(conn).await)?;
        let urls =
            sources.iter().filter(|source| !source.is_paid).filter_map(|source| source.url.parse().ok());
        Ok(urls.filter(|url| refuse_private(url).is_err()).collect())
    }
}

pub(super) async fn delete_expired_captures(session: &Session) -> Result<(), StoreError> {
    let Some(keep) = session.config.keep_captures else { return Ok(()) };
    query!(session.db, |conn| captures::delete_superseded(conn, Utc::now() - keep).await)
}
