//! One host's part in a discovery run. It waits for nothing but its own host and the database.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use tokio::{sync::Semaphore, task::JoinSet, time::Instant};
use url::Url;
use wuzzy_crawl::{Host, MAX_WAIT, Miss, Page, SitemapWalk, Visit, is_sitemap_url};
use wuzzy_store::{StoreError, frontier};

use super::{
    ReasonKind,
    discover::{HostState, Run},
    job::Job,
    links::{add_sitemap, found},
    outage::Outage,
    queue::Queue,
    record::was_requested,
    session::ask,
    settle::{Done, settle},
    stock,
};

const ATTEMPTS: u32 = 3;
/// URLs leased ahead, so that fetching goes on while a batch is written. A spaced host needs few, and a
/// worker that wants one of them has to wait.
const SPACED_WINDOW: usize = 4;
const UNSPACED_WINDOW: usize = 64;
/// How long a finished visit waits for others to share its transaction.
const LINGER: Duration = Duration::from_millis(100);
const MAX_WAITING_RETRIES: usize = 64;
/// How often to look again at URLs that another process holds.
const LEASE_LOOK: Duration = Duration::from_millis(250);

pub(super) struct HostCrawl {
    run: Arc<Run>,
    host: Host,
    seeds: Vec<Url>,
    queue: Queue,
    sitemaps: SitemapWalk,
    lanes: Arc<Semaphore>,
    jobs: JoinSet<(Job, Visit<Page>)>,
    /// Failed visits, by when to try them again.
    retries: BTreeMap<(Instant, Url), Job>,
    outage: Outage,
    started: bool,
    /// The host is down, or wants too long a wait. Its queue is left for the next run.
    halted: bool,
    /// URLs requested, or leased in order to be.
    pub spent: u64,
}

impl HostCrawl {
    pub fn new(run: Arc<Run>, host: Host, seeds: Vec<Url>) -> Self {
        Self {
            queue: Queue::new(host.clone(), &seeds),
            sitemaps: SitemapWalk::default(),
            lanes: Arc::new(Semaphore::new(run.session.lanes_per_host())),
            jobs: JoinSet::new(),
            retries: BTreeMap::new(),
            outage: Outage::default(),
            started: false,
            halted: false,
            spent: 0,
            run,
            host,
            seeds,
        }
    }

    pub fn has_work(&self) -> bool {
        !self.halted && !self.state().is_dry.load(Relaxed)
    }

    fn state(&self) -> &HostState {
        self.run.host_of(&self.seeds[0]).expect("a seed's host is in scope")
    }

    fn is_going(&self) -> bool {
        !self.halted && !self.run.session.stop.is_cancelled()
    }

    /// Crawls until `spent` reaches `limit`, or nothing more can be done.
    pub async fn crawl(&mut self, limit: u64, show_progress: &(dyn Fn() + Sync)) -> Result<(), StoreError> {
        if !std::mem::replace(&mut self.started, true) {
            self.start(limit).await?;
        }
        let window = if self.run.session.lanes_per_host() == 1 { SPACED_WINDOW } else { UNSPACED_WINDOW };
        loop {
            show_progress();
            if self.is_going() {
                while let Some(due) = self.retries.first_entry().filter(|due| due.key().0 <= Instant::now()) {
                    let job = due.remove();
                    self.launch(job);
                }
                if self.jobs.len() <= window / 2 && self.retries.len() < MAX_WAITING_RETRIES {
                    self.lease(limit, window).await?;
                }
            }
            if !self.jobs.is_empty() {
                let batch = self.collect(window / 2).await;
                self.finish(batch).await?;
            } else if !self.is_going() {
                return Ok(());
            } else if let Some(((due, _), _)) = self.retries.first_key_value() {
                self.run.session.sleep(due.saturating_duration_since(Instant::now())).await;
            } else if self.spent >= limit || !self.look_further(limit, window).await? {
                return Ok(());
            }
        }
    }

    /// Reads robots.txt, queues what is due, and reads as many sitemaps as it takes to fill `limit`.
    async fn start(&mut self, limit: u64) -> Result<(), StoreError> {
        let robots = self.read_robots().await;
        // A seed with the wrong scheme must not stay in the frontier, to fail every later run.
        let is_reachable = matches!(robots, Ok(_) | Err(Miss::Deferred(_)));
        let is_page = |seed: &&Url| is_reachable && !is_sitemap_url(seed);
        let pages: Vec<_> = self.seeds.iter().filter(is_page).map(|seed| found(seed, 0)).collect();
        let urls: Vec<&str> = pages.iter().map(|page| page.url.as_str()).collect();
        let (run, host) = (Arc::clone(&self.run), self.host.as_str());
        ask!(run.session, |conn| frontier::add(conn, &pages).await)?;
        ask!(run.session, |conn| frontier::queue_due(conn, host, run.stale_before).await)?;
        ask!(run.session, |conn| frontier::promote_seeds(conn, &urls, run.stale_before).await)?;
        let (known, queued) = ask!(run.session, |conn| frontier::size(conn, host).await)?;
        self.state().known_urls.store(known.cast_unsigned(), Relaxed);
        run.queued.fetch_add(queued.cast_unsigned(), Relaxed);

        match robots {
            // A slow host's one turn goes to a page if any is waiting.
            Ok(crawl_delay) if crawl_delay > MAX_WAIT => {}
            Ok(_) => {
                let mut listed = 0;
                while listed < limit
                    && let Some(queued) = self.read_sitemap().await?
                {
                    listed += queued;
                }
            }
            Err(miss @ (Miss::Deferred(_) | Miss::Interrupted(_))) => self.halt(&miss)?,
            Err(miss) => {
                self.halted = true;
                let cure = match miss {
                    Miss::Private(_) => "; set WUZZY_ALLOW_PRIVATE=true to crawl an intranet",
                    _ => "",
                };
                run.report().count(ReasonKind::Failed, &format!("{miss}{cure}"), self.seeds[0].as_str(), 1);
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
            Ok(entries) => return add_sitemap(&self.run, &file, &entries).await.map(Some),
            Err(miss @ Miss::Interrupted(_)) => self.halt(&miss)?,
            // Nobody said that there is one at the usual place.
            Err(miss)
                if file.path() == "/sitemap.xml" && !miss.is_passing() && !self.seeds.contains(&file) => {}
            Err(miss) => {
                let reason = format!("a sitemap could not be read: {miss}");
                self.run.report().count(ReasonKind::Note, &reason, file.as_str(), 1);
            }
        }
        Ok(Some(0))
    }

    /// Starts jobs until `window` are under way. Returns whether it found any.
    async fn lease(&mut self, limit: u64, window: usize) -> Result<bool, StoreError> {
        let room = (limit - self.spent).min(window.saturating_sub(self.jobs.len()) as u64);
        let jobs = self.queue.take(&self.run, room as usize).await?;
        let found = !jobs.is_empty();
        self.spent += jobs.len() as u64;
        jobs.into_iter().for_each(|job| self.launch(job));
        Ok(found)
    }

    /// With nothing under way and nothing ahead, tries sitemaps not read yet, URLs passed over while another
    /// process held them, and last the markdown. Returns whether there may be more to do.
    async fn look_further(&mut self, limit: u64, window: usize) -> Result<bool, StoreError> {
        // Set first, so that a link that another host adds from here on is not missed.
        self.state().is_dry.store(true, Relaxed);
        let mut more = self.read_sitemap().await?.is_some();
        for markdown in [false, true] {
            if !more {
                self.queue.rewind(markdown);
                more = self.lease(limit, window).await?
                    || (self.queue.met_lease && self.run.session.sleep(LEASE_LOOK).await);
            }
        }
        self.state().is_dry.fetch_and(!more, Relaxed);
        Ok(more)
    }

    fn launch(&mut self, job: Job) {
        let (run, lanes) = (Arc::clone(&self.run), Arc::clone(&self.lanes));
        self.jobs.spawn(async move {
            let lane = lanes.acquire_owned().await;
            let (shared, asked, halted) = (Arc::clone(&run), job.clone(), lane.is_err());
            let visit = run.session.request(move || asked.visit(&shared, halted)).await;
            let shared = Arc::clone(&run);
            (job, run.session.parsers.parse(visit, lane, move |link| shared.is_news(link)).await)
        });
    }

    /// Waits for one job, then briefly for more.
    async fn collect(&mut self, most: usize) -> Vec<(Job, Visit<Page>)> {
        let mut batch = Vec::new();
        let mut next = self.jobs.join_next().await;
        let deadline = Instant::now() + LINGER;
        while let Some(ended) = next.take() {
            batch.push(ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())));
            if batch.len() < most {
                next = tokio::time::timeout_at(deadline, self.jobs.join_next()).await.ok().flatten();
            }
        }
        batch
    }

    async fn finish(&mut self, visits: Vec<(Job, Visit<Page>)>) -> Result<(), StoreError> {
        let (run, mut batch) = (Arc::clone(&self.run), Vec::new());
        for (job, visit) in visits {
            let is_down = self.outage.note(&visit, &run.session.config);
            let (failures, mut will_retry) = (job.failures + 1, false);
            match &visit.result {
                Err(Miss::Deferred(_)) if !self.host.serves(&visit.landed) => {}
                Err(miss) if is_down || matches!(miss, Miss::Deferred(_) | Miss::Interrupted(_)) => {
                    self.halt(miss)?
                }
                Err(miss) => will_retry = miss.is_passing() && failures < ATTEMPTS,
                Ok(_) => {}
            }
            if will_retry {
                let due = Instant::now() + run.session.config.backoff(failures);
                self.retries.insert((due, job.url.clone()), Job { failures, ..job.clone() });
            } else if job.failures == 0 && !was_requested(&visit) {
                self.spent -= 1;
            }
            batch.push(Done { job, visit, will_retry });
        }
        settle(&run, &batch).await
    }

    fn halt(&mut self, miss: &Miss) -> Result<(), StoreError> {
        self.lanes.close();
        if std::mem::replace(&mut self.halted, true) {
            return Ok(());
        }
        let (kind, reason) = match miss {
            Miss::Interrupted(_) => return self.run.session.check_interruption(miss),
            Miss::Deferred(_) => (ReasonKind::Note, format!("{miss}; crawl it again after that")),
            _ => (ReasonKind::Failed, format!("the site stopped answering ({miss}); crawl it again later")),
        };
        self.run.report().count(kind, &reason, self.seeds[0].as_str(), 1);
        Ok(())
    }

    /// Counts what the run did not ask for.
    pub async fn take_stock(&self) -> Result<(), StoreError> {
        if !self.started {
            self.run.report().remaining += self.seeds.len() as u64;
            return Ok(());
        }
        stock::take(&self.run, &self.host, self.is_going()).await
    }
}
