//! One host's part in a discovery run: its share of the cap, and its retries.

mod listing;

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use tokio::time::Instant;
use url::Url;
use wuzzy_crawl::{Host, Miss, SitemapWalk};
use wuzzy_store::{StoreError, frontier, sources::Source};

use super::{
    allowance::{Allowance, Limit},
    cursor::Cursor,
    job::Job,
    run::{HostState, Run},
    totals::{self, Ending},
    write::{Finished, write},
};
use crate::crawl::{
    database::query,
    derive::derive,
    record::was_requested,
    report::ReasonKind,
    robots,
    scheduler::{Done, Queue, Scheduler},
};

pub(in crate::crawl) const ATTEMPTS: u32 = 3;
const MAX_WAITING_RETRIES: usize = 64;

pub(super) struct HostCrawl {
    run: Arc<Run>,
    host: Host,
    seeds: Vec<Url>,
    cursor: Cursor,
    /// For a buyer's source.
    allowance: Option<Allowance>,
    sitemaps: SitemapWalk,
    sitemaps_read: u64,
    /// Failed visits, by when to try them again.
    retries: BTreeMap<(Instant, Url), Job>,
    started: bool,
    /// The host is down, or wants too long a wait. Its queue is left for the next run.
    halted: Option<Miss>,
    /// URLs that failed for a cause that may pass.
    passing_failures: u64,
    /// A URL that had been given up on has a page again.
    has_recovered: bool,
    /// URLs requested, or leased in order to be.
    pub spent: u64,
    /// How far `spent` may go in this round.
    limit: u64,
}

impl HostCrawl {
    pub fn each_of(run: &Arc<Run>) -> Vec<Self> {
        (0..run.hosts.len()).map(|position| Self::new(Arc::clone(run), position, None)).collect()
    }

    /// For the host at this position in the run.
    pub fn new(run: Arc<Run>, position: usize, allowance: Option<Allowance>) -> Self {
        let scope = &run.hosts[position].scope;
        let (host, seeds) = (Host::of(&scope.seeds[0]), scope.seeds.clone());
        let mut cursor = Cursor::new(host.clone(), &seeds);
        if scope.source.is_inferred {
            cursor.keep_to_held();
        }
        Self {
            cursor,
            allowance,
            sitemaps: SitemapWalk::default(),
            sitemaps_read: 0,
            retries: BTreeMap::new(),
            started: false,
            halted: None,
            passing_failures: 0,
            has_recovered: false,
            spent: 0,
            limit: 0,
            run,
            host,
            seeds,
        }
    }

    pub fn has_work(&self) -> bool {
        self.halted.is_none() && !self.state().is_dry.load(Relaxed)
    }

    fn state(&self) -> &HostState {
        self.run.host_of(&self.seeds[0]).expect("a seed's host is in scope")
    }

    pub fn source(&self) -> &Source {
        &self.state().scope.source
    }

    fn reached_limit(&self) -> Option<Limit> {
        self.allowance.as_ref().and_then(Allowance::limit)
    }

    fn is_going(&self) -> bool {
        self.halted.is_none() && !self.run.session.stop.is_cancelled()
    }

    /// Crawls until `spent` reaches `limit`, or nothing more can be done.
    pub async fn crawl(&mut self, limit: u64) -> Result<(), StoreError> {
        self.limit = limit;
        if !std::mem::replace(&mut self.started, true) {
            self.start().await?;
        }
        if !self.is_going() {
            return Ok(());
        }
        let (run, host) = (Arc::clone(&self.run), self.host.clone());
        let lanes = run.session.lanes_per_host();
        let halt =
            Scheduler { session: &run.session, fetcher: &run.fetcher, host: &host, lanes }.run(self).await?;
        halt.map_or(Ok(()), |miss| self.halt(miss))
    }

    /// Sees to the stored pages that the run did not ask for, and counts them.
    pub async fn finish(&self) -> Result<Ending, StoreError> {
        let run = &self.run;
        let derived = derive(&run.session, Some(&self.host)).await?;
        run.report().derived += derived;
        if !self.started {
            run.report().remaining += self.seeds.len() as u64;
            return Ok(Ending { remaining: self.seeds.len() as u64, ..Ending::default() });
        }
        if self.is_going() {
            for url in robots::enforce(&run.session, &run.fetcher, &self.host).await? {
                let mut report = run.report();
                report.withdrawn += 1;
                report.count_miss(&url, &Miss::Forbidden);
            }
        }
        run.write_left_out().await?;
        let halt = self.halted.clone().filter(|miss| !matches!(miss, Miss::Interrupted(_)));
        let remaining = totals::count_unasked(run, &self.host, &self.state().scope, halt.as_ref()).await?;
        Ok(Ending { halt, limit: self.reached_limit(), remaining, passing_failures: self.passing_failures })
    }

    fn halt(&mut self, miss: Miss) -> Result<(), StoreError> {
        self.halted = Some(miss.clone());
        let (kind, reason) = match miss {
            Miss::Interrupted(cause) => return self.run.session.check_interruption(cause),
            Miss::Deferred(_) => (ReasonKind::Note, format!("{miss}; crawl it again after that")),
            _ => (ReasonKind::Failed, format!("the site stopped answering ({miss}); crawl it again later")),
        };
        self.run.report().count(kind, &reason, self.seeds[0].as_str(), 1);
        Ok(())
    }
}

impl Queue for HostCrawl {
    type Job = Job;

    async fn lease(&mut self, count: usize) -> Result<Vec<Job>, StoreError> {
        let mut jobs = Vec::new();
        while let Some(due) = self.retries.first_entry().filter(|due| due.key().0 <= Instant::now()) {
            jobs.push(due.remove());
        }
        if self.retries.len() < MAX_WAITING_RETRIES {
            let room = (self.limit - self.spent).min(count.saturating_sub(jobs.len()) as u64);
            let room = room.min(self.allowance.as_ref().map_or(u64::MAX, Allowance::room));
            if self.reached_limit().is_some() {
                self.cursor.keep_to_held();
            }
            let leased = self.cursor.take(&self.run, room as usize).await?;
            self.allowance.iter_mut().for_each(|allowance| allowance.begin(leased.len()));
            self.spent += leased.len() as u64;
            jobs.extend(leased);
        }
        Ok(jobs)
    }

    /// Waits for retries, then tries the sitemaps that are not read yet, and last what was passed over in the queue.
    async fn look_further(&mut self) -> Result<bool, StoreError> {
        if let Some(((due, _), _)) = self.retries.first_key_value() {
            return Ok(self.run.session.sleep(due.saturating_duration_since(Instant::now())).await);
        }
        if self.spent >= self.limit {
            return Ok(false);
        }
        if let Some(limit) = self.reached_limit() {
            // Sitemaps are now read only to learn whether the site has more.
            while self.read_sitemap().await? == Some(0) {}
            self.sitemaps = SitemapWalk::default();
            if limit == Limit::Balance {
                return Ok(false);
            }
        }
        // Set first, so that a link that another host adds from here on is not missed.
        self.state().is_dry.store(true, Relaxed);
        let more = self.read_sitemap().await?.is_some()
            || self.cursor.rewind(&self.run).await?
            || self.queue_full_text().await?;
        self.state().is_dry.fetch_and(!more, Relaxed);
        Ok(more)
    }

    fn spend_request(&mut self) -> bool {
        let has_room = self.spent < self.limit;
        self.spent += u64::from(has_room);
        has_room
    }

    async fn write(&mut self, batch: Vec<Done<Job>>) -> Result<(), StoreError> {
        let (run, mut finished, mut recovers) = (&self.run, Vec::new(), false);
        let mut ended = 0;
        for Done { job, visit, host_is_down } in batch {
            let failures = job.failures + 1;
            let will_retry =
                !host_is_down && failures < ATTEMPTS && visit.result.as_ref().is_err_and(is_worth_a_retry);
            if will_retry {
                let due = Instant::now() + run.session.config.backoff(failures);
                self.retries.insert((due, job.url.clone()), Job { failures, ..job.clone() });
            } else if job.failures == 0 && !was_requested(&visit) {
                self.spent -= 1;
            }
            if !will_retry {
                ended += 1;
                let may_pass = |miss: &Miss| is_worth_a_retry(miss) || miss.is_placeholder();
                self.passing_failures += u64::from(visit.result.as_ref().is_err_and(may_pass));
            }
            recovers |=
                job.was_given_up && visit.result.as_ref().is_ok_and(|fetched| fetched.content().is_ok());
            finished.push(Finished::new(job, visit, will_retry));
        }
        let cost = write(run, self.source(), &finished).await?;
        self.allowance.iter_mut().for_each(|allowance| allowance.end(ended, cost));
        // What else went missing on this host may be back too.
        if recovers && !std::mem::replace(&mut self.has_recovered, true) {
            let host = self.host.as_str();
            let queued = query!(run.session.db, |conn| frontier::queue_given_up(
                conn,
                run.index_number,
                host,
                run.began
            )
            .await)?;
            run.queued.fetch_add(queued as u64, Relaxed);
        }
        Ok(())
    }
}

/// Whether to ask again within this run. The other transient failures take longer to clear.
pub(in crate::crawl) fn is_worth_a_retry(miss: &Miss) -> bool {
    miss.is_transient() && !miss.is_placeholder() && !matches!(miss, Miss::Deferred(_) | Miss::Interrupted(_))
}
