//! One host's part in a discovery run: its robots.txt and sitemaps, its share of the cap, and its retries.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use tokio::time::Instant;
use url::Url;
use wuzzy_crawl::{Host, MAX_WAIT, Miss, SitemapWalk, is_sitemap_url};
use wuzzy_store::{StoreError, frontier, outcomes, sources::Source};

use super::{
    allowance::{Allowance, Limit},
    cursor::Cursor,
    full_text,
    job::Job,
    links::{add_sitemap, found},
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

    /// Reads robots.txt, queues what is due, and reads as many sitemaps as it takes to fill `limit`.
    async fn start(&mut self) -> Result<(), StoreError> {
        let robots = self.read_robots().await;
        // A seed with the wrong scheme must not stay in the frontier, to fail every later run.
        let is_reachable = matches!(robots, Ok(_) | Err(Miss::Deferred(_)));
        let is_page = |seed: &&Url| is_reachable && !is_sitemap_url(seed);
        let pages: Vec<_> = self.seeds.iter().filter(is_page).map(|seed| found(seed, 0)).collect();
        let urls: Vec<&str> = pages.iter().map(|page| page.url.as_str()).collect();
        let (run, host) = (Arc::clone(&self.run), self.host.as_str());
        query!(run.session.db, |conn| frontier::add(conn, run.index_number, &pages).await)?;
        query!(run.session.db, |conn| frontier::queue_due(
            conn,
            run.index_number,
            host,
            run.freshness.stale_before
        )
        .await)?;
        query!(run.session.db, |conn| frontier::promote_seeds(
            conn,
            run.index_number,
            &urls,
            run.freshness.stale_before
        )
        .await)?;
        let (known, queued) =
            query!(run.session.db, |conn| frontier::size(conn, run.index_number, host).await)?;
        self.state().known_urls.store(known.cast_unsigned(), Relaxed);
        run.queued.fetch_add(queued.cast_unsigned(), Relaxed);

        match robots {
            // The one request that a slow host allows goes to a page if any is waiting.
            Ok(crawl_delay) if crawl_delay > MAX_WAIT => {}
            // A buyer's pages may not stretch to the whole site, so those that links lead to come first.
            Ok(_) if self.source().is_paid => {}
            Ok(_) => {
                let mut listed = 0;
                while listed < self.limit
                    && let Some(queued) = self.read_sitemap().await?
                {
                    listed += queued;
                }
            }
            Err(miss @ (Miss::Deferred(_) | Miss::Interrupted(_))) => self.halt(miss)?,
            Err(miss) => {
                let unreached: Vec<_> =
                    self.seeds.iter().map(|seed| totals::halted(seed.as_str(), &miss)).collect();
                query!(run.session.db, |conn| outcomes::record(conn, &unreached).await)?;
                let cure = match miss {
                    Miss::Private(_) if !self.source().is_paid => {
                        "; set WUZZY_ALLOW_PRIVATE=true to crawl an intranet"
                    }
                    _ => "",
                };
                run.report().count(ReasonKind::Failed, &format!("{miss}{cure}"), self.seeds[0].as_str(), 1);
                self.halted = Some(miss);
            }
        }
        Ok(())
    }

    /// Finds the sitemaps and returns the `Crawl-delay`. A site that cannot be reached at all is not
    /// retried: that is most often a mistyped seed.
    async fn read_robots(&mut self) -> Result<Duration, Miss> {
        let (session, mut failures) = (&self.run.session, 0);
        loop {
            let (fetcher, seeds) = (Arc::clone(&self.run.fetcher), self.seeds.clone());
            let read = move || {
                let mut sitemaps = SitemapWalk::default();
                seeds.iter().try_for_each(|seed| sitemaps.add_site(&fetcher, seed))?;
                Ok((sitemaps, fetcher.crawl_delay(&seeds[0])?))
            };
            failures += 1;
            match session.request(read).await {
                Ok((sitemaps, crawl_delay)) => {
                    self.sitemaps = sitemaps;
                    return Ok(crawl_delay);
                }
                Err(Miss::RobotsUnavailable(_))
                    if failures < ATTEMPTS && session.sleep(session.config.backoff(failures)).await => {}
                Err(miss) => return Err(miss),
            }
        }
    }

    /// Reads the next sitemap file, if there is one, and returns how many URLs it queued.
    async fn read_sitemap(&mut self) -> Result<Option<u64>, StoreError> {
        if !self.is_going() {
            return Ok(None);
        }
        let (fetcher, mut sitemaps) = (Arc::clone(&self.run.fetcher), std::mem::take(&mut self.sitemaps));
        let next;
        (next, self.sitemaps) =
            self.run.session.request(move || (sitemaps.next_file(&fetcher), sitemaps)).await;
        let Some((file, entries)) = next else { return Ok(None) };
        match entries {
            Ok(mut entries) => {
                if self.source().is_paid {
                    entries.sort_by_key(|entry| entry.url.path().trim_end_matches('/').matches('/').count());
                }
                return add_sitemap(&self.run, &file, &entries).await.map(Some);
            }
            Err(miss @ Miss::Interrupted(_)) => self.halt(miss)?,
            // Nobody said that there is one at the usual place.
            Err(miss)
                if file.path() == "/sitemap.xml" && !miss.is_transient() && !self.seeds.contains(&file) => {}
            Err(miss) => {
                let reason = format!("a sitemap could not be read: {miss}");
                self.run.report().count(ReasonKind::Note, &reason, file.as_str(), 1);
            }
        }
        Ok(Some(0))
    }

    /// Returns whether it queued an llms-full.txt.
    async fn settle_full_text(&mut self) -> Result<bool, StoreError> {
        let places = self.sitemaps.take_full_text_places();
        Ok(self.is_going() && full_text::settle(&self.run, &self.state().scope, places).await?)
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
            || self.settle_full_text().await?;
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
