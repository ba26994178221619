//! One host's paid URLs, and what each result means for its buyers.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wuzzy_crawl::{Fetcher, Host, Miss, parse_url};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError,
    outcomes::{self, Kind, Outcome},
    paid_urls::{self, Retries},
    url_leases,
};

use super::job::Job;
use crate::crawl::{
    database::{query, stored_url},
    record::{self, Recorded, Requester},
    report::{ReasonKind, Report},
    scheduler::{Done, Queue, Scheduler},
    session::{MAX_REQUESTS, Session},
    shares::Shares,
};

/// By default a transient failure is reported after 80 seconds, so that an index can become ready.
const REPORTED_AT_ATTEMPT: i16 = 5;
/// The buyer has paid, so the attempts go on for some five hours.
const ATTEMPTS: u32 = 10;

/// What the hosts of one paid crawl share.
pub(super) struct Shared {
    pub session: Arc<Session>,
    /// The one index whose URLs are fetched, if not all.
    pub index_number: Option<i32>,
    retries: Retries,
    shares: Mutex<Shares>,
    report: Mutex<Report>,
}

impl Shared {
    pub fn new(session: Arc<Session>, index_number: Option<i32>) -> Self {
        let waits = (1..ATTEMPTS).map(|failures| session.config.backoff(failures)).collect();
        let retries = Retries { reported_at: REPORTED_AT_ATTEMPT, waits };
        Self {
            session,
            index_number,
            retries,
            shares: Mutex::new(Shares::of(MAX_REQUESTS)),
            report: Mutex::default(),
        }
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shares(&self) -> MutexGuard<'_, Shares> {
        self.shares.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct HostQueue {
    crawl: Arc<Shared>,
    host: Host,
    /// Whose share the lanes count against. They fetch the host's URLs for every buyer.
    buyer: String,
    lanes: usize,
}

impl Drop for HostQueue {
    fn drop(&mut self) {
        (0..self.lanes).for_each(|_| self.crawl.shares().give_back(self.host.as_str(), &self.buyer));
    }
}

impl HostQueue {
    /// Takes what lanes the buyer may have, until the host has `wanted`. `None` if it got none.
    pub fn with_lanes(crawl: &Arc<Shared>, host: Host, buyer: &str, wanted: usize) -> Option<Self> {
        let lanes = (0..wanted).take_while(|_| crawl.shares().take(host.as_str(), buyer, wanted)).count();
        (lanes > 0).then(|| Self { crawl: Arc::clone(crawl), host, buyer: buyer.to_owned(), lanes })
    }

    /// Ends when nothing on the host is due, or other buyers need the lanes.
    pub async fn run(mut self, fetcher: Arc<Fetcher>) -> Result<(), StoreError> {
        let (session, host) = (Arc::clone(&self.crawl.session), self.host.clone());
        let scheduler = Scheduler { session: &session, fetcher: &fetcher, host: &host, lanes: self.lanes };
        // The queue already says when to come back to a host that was left early.
        scheduler.run(&mut self).await.map(drop)
    }

    /// Returns what each visit did, and how many URLs were reported failed because the host is down.
    async fn write_tables(
        &self,
        conn: &mut Conn,
        batch: &[Done<Job>],
    ) -> Result<(Vec<Recorded>, u64), StoreError> {
        let urls: Vec<&str> = batch.iter().map(|done| done.job.claim.url.as_str()).collect();
        paid_urls::lock_indexes(conn, &urls).await?;
        let visits: Vec<_> = batch.iter().map(|done| &done.visit).collect();
        let (all, mut failed) =
            (record::apply(conn, &visits, Requester::Buyer { site_index: None }).await?, 0);
        for (done, recorded) in batch.iter().zip(&all) {
            match (recorded.document_id, &recorded.outcome) {
                (Some(id), outcome) => paid_urls::deliver(conn, &done.job.claim, id, outcome.is_ok()).await?,
                // It was not asked for, or its stored page was withdrawn a moment ago, so the URL stays due.
                (None, Ok(_) | Err(Miss::Known | Miss::Interrupted(_))) => {}
                (None, Err(miss)) => failed += self.write_miss(conn, done, miss).await?,
            }
        }
        url_leases::release(conn, self.crawl.session.holder, &urls).await?;
        Ok((all, failed))
    }

    async fn write_miss(&self, conn: &mut Conn, done: &Done<Job>, miss: &Miss) -> Result<u64, StoreError> {
        let (claim, visit, retries) = (&done.job.claim, &done.visit, &self.crawl.retries);
        let reason = match visit.landed == visit.asked {
            true => miss.to_string(),
            false => format!("{miss} (redirected to {})", visit.landed),
        };
        match miss {
            Miss::Deferred(wait) => {
                // Starting over would spend each of the few requests that a slow host allows on the same redirect.
                if visit.status.is_some() {
                    paid_urls::retry(conn, &claim.url, &reason, retries, Some(visit.landed.as_str())).await?;
                }
                paid_urls::postpone(conn, &claim.url, visit.landed.authority(), *wait, &miss.to_string())
                    .await?;
            }
            _ if done.host_is_down => {
                let reason = format!("the site is not answering: {miss}");
                let urls = paid_urls::retry_host(conn, self.host.as_str(), &reason, retries).await?;
                let failed = |url| Outcome::new(url, Kind::Failed, Some(reason.clone()));
                outcomes::record(conn, &urls.iter().map(failed).collect::<Vec<_>>()).await?;
                return Ok(urls.len() as u64);
            }
            _ if miss.is_transient() => paid_urls::retry(conn, &claim.url, &reason, retries, None).await?,
            _ => paid_urls::fail(conn, claim, &reason).await?,
        }
        Ok(0)
    }
}

impl Queue for HostQueue {
    type Job = Job;

    async fn lease(&mut self, count: usize) -> Result<Vec<Job>, StoreError> {
        if self.crawl.shares().is_exceeded_by(&self.buyer) {
            return Ok(Vec::new());
        }
        let (session, host, index) = (&self.crawl.session, self.host.as_str(), self.crawl.index_number);
        let mut jobs = Vec::new();
        for claim in
            query!(session.db, |conn| paid_urls::claim(conn, session.holder, host, index, count).await)?
        {
            match parse_url(&claim.url) {
                Ok(url) => {
                    let next_hop = claim.next_hop.as_deref().map(stored_url).transpose()?;
                    jobs.push(Job { session: Arc::clone(session), claim, url, next_hop });
                }
                // One bad row must not stop the queue.
                Err(error) => {
                    query!(session.db, |conn| paid_urls::fail(conn, &claim, &format!("the URL {error}"))
                        .await)?;
                    query!(session.db, |conn| url_leases::release(conn, session.holder, &[&claim.url])
                        .await)?;
                }
            }
        }
        Ok(jobs)
    }

    /// Whatever falls due later gets a new task.
    async fn look_further(&mut self) -> Result<bool, StoreError> {
        Ok(false)
    }

    async fn write(&mut self, batch: Vec<Done<Job>>) -> Result<(), StoreError> {
        let (this, batch) = (&*self, &batch[..]);
        let (all, failed_with_host) = query!(this.crawl.session.db, |conn| {
            conn.transaction(async |conn| this.write_tables(conn, batch).await).await
        })?;
        let mut report = self.crawl.report();
        for (Done { job, visit, host_is_down }, recorded) in batch.iter().zip(all) {
            let url = job.url.as_str();
            report.withdrawn += recorded.withdrawn;
            match &recorded.outcome {
                Ok(change) => report.count_page(*change),
                Err(Miss::Known) => report.fresh += u64::from(recorded.document_id.is_some()),
                Err(miss) if *host_is_down => {
                    report.count(ReasonKind::Failed, &miss.to_string(), url, failed_with_host)
                }
                Err(Miss::Interrupted(_)) => continue,
                Err(Miss::Deferred(_)) => {}
                Err(miss) if miss.is_transient() && job.claim.attempts + 1 != REPORTED_AT_ATTEMPT => {}
                Err(miss) => report.count_miss(&visit.asked, miss),
            }
            match &recorded.outcome {
                Ok(_) | Err(Miss::Known) => tracing::debug!(url, "stored a paid URL"),
                Err(miss) => tracing::info!(url, %miss, "a paid URL gave no page"),
            }
        }
        Ok(())
    }
}
