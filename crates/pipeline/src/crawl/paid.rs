//! Fetching exactly the URLs that were paid for: a lane for each host that is owed some.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::{
    sync::watch,
    task::{JoinError, JoinSet},
};
use tokio_util::sync::CancellationToken;
use wuzzy_crawl::{CrawlConfig, MAX_WAIT};
use wuzzy_net::Progress;
use wuzzy_store::{
    Db, StoreError,
    paid_urls::{self, Backlog},
};

use super::{
    Report,
    outage::Outage,
    paid_lane::Lane,
    session::{Session, ask},
    shares::Shares,
};

/// How often a run that is draining looks at its progress, and at what other workers hold.
const DRAINING_LOOK: Duration = Duration::from_millis(250);
const SHORTEST_REST: Duration = Duration::from_millis(10);

/// Fetches what one index, or every index, is owed. It waits for retries that are due within a minute and
/// for URLs that other workers hold, and counts the rest as `remaining`.
pub async fn fetch_paid(
    db: &Db,
    config: &CrawlConfig,
    index_number: Option<i32>,
    progress: Progress<'_>,
    stop: &CancellationToken,
) -> Result<Report, StoreError> {
    let crawl = PaidCrawl::new(db, config, index_number, stop);
    let mut most = 0;
    let is_drained = |backlog: &[Backlog]| {
        let pending = backlog.iter().map(|host| host.pending.cast_unsigned()).sum();
        most = most.max(pending);
        crawl.report().remaining = pending;
        if most > 0 {
            progress("Fetching paid URLs", most - pending, most);
        }
        !backlog.iter().any(|host| host.seconds_to_pending.is_some_and(|wait| wait <= MAX_WAIT.as_secs_f64()))
    };
    let (_unused, mut never) = watch::channel(());
    crawl.run(&mut never, DRAINING_LOOK, is_drained).await?;
    Ok(Report { interrupted: stop.is_cancelled(), ..crawl.report().clone() })
}

/// One process's work on the paid queue.
pub(crate) struct PaidCrawl {
    pub(super) session: Arc<Session>,
    pub(super) index_number: Option<i32>,
    outages: Mutex<HashMap<String, Outage>>,
    shares: Mutex<Shares>,
    report: Mutex<Report>,
}

impl PaidCrawl {
    pub fn new(
        db: &Db,
        config: &CrawlConfig,
        index_number: Option<i32>,
        stop: &CancellationToken,
    ) -> Arc<Self> {
        let session = Session::new(db, config, stop);
        Arc::new(Self {
            session,
            index_number,
            outages: Mutex::default(),
            shares: Mutex::default(),
            report: Mutex::default(),
        })
    }

    /// Works until it is stopped, or is idle with a backlog that `is_done` accepts. It looks for work when
    /// `wake` changes, when a retry or a lease falls due, and every `sweep`.
    pub async fn run(
        self: &Arc<Self>,
        wake: &mut watch::Receiver<()>,
        sweep: Duration,
        is_done: impl FnMut(&[Backlog]) -> bool,
    ) -> Result<(), StoreError> {
        let work = async {
            let mut lanes = JoinSet::new();
            let outcome = self.dispatch(&mut lanes, wake, sweep, is_done).await;
            self.session.stop.cancel();
            while lanes.join_next().await.is_some() {}
            outcome
        };
        self.session.holding_leases(work).await
    }

    async fn dispatch(
        self: &Arc<Self>,
        lanes: &mut JoinSet<Result<(), StoreError>>,
        wake: &mut watch::Receiver<()>,
        sweep: Duration,
        mut is_done: impl FnMut(&[Backlog]) -> bool,
    ) -> Result<(), StoreError> {
        let (session, mut fetcher) = (&self.session, None);
        loop {
            let began = Instant::now();
            let backlog = ask!(session, |conn| paid_urls::backlog(conn, self.index_number).await)?;
            let hosts: HashSet<&str> = backlog.iter().map(|host| host.host.as_str()).collect();
            self.outages().retain(|host, _| hosts.contains(host.as_str()));
            if lanes.is_empty() && !backlog.iter().any(|host| host.pending > 0) {
                // The next purchase reads robots.txt anew.
                fetcher = None;
            }
            let mut next_look = sweep;
            for Backlog { host, buyer, seconds_to_next, pending, .. } in &backlog {
                if *seconds_to_next > 0.0 {
                    next_look = next_look.min(Duration::from_secs_f64(*seconds_to_next));
                    continue;
                }
                let wanted = session.lanes_per_host().min((*pending).max(1) as usize);
                while self.shares().take(host, buyer, wanted) {
                    // No URL here is the operator's, so no private address is trusted.
                    let fetcher = Arc::clone(fetcher.get_or_insert_with(|| session.fetcher(&[])));
                    let lane =
                        Lane { crawl: Arc::clone(self), fetcher, host: host.clone(), buyer: buyer.clone() };
                    lanes.spawn(lane.run());
                }
            }
            if is_done(&backlog) && lanes.is_empty() {
                return Ok(());
            }
            // Reading a long backlog takes time, and may use a tenth of it however often we are woken.
            session.sleep((began.elapsed() * 10).clamp(SHORTEST_REST, Duration::from_secs(1))).await;
            tokio::select! {
                biased;
                () = session.stop.cancelled() => return Ok(()),
                Some(ended) = lanes.join_next() => outcome_of(ended)?,
                Ok(()) = wake.changed() => {}
                () = tokio::time::sleep_until((began + next_look).into()) => {}
            }
            while let Some(ended) = lanes.try_join_next() {
                outcome_of(ended)?;
            }
        }
    }

    pub(super) fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn shares(&self) -> MutexGuard<'_, Shares> {
        self.shares.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn outages(&self) -> MutexGuard<'_, HashMap<String, Outage>> {
        self.outages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn outcome_of(lane: Result<Result<(), StoreError>, JoinError>) -> Result<(), StoreError> {
    lane.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
