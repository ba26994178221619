//! Fetching exactly the URLs that were paid for: a task for each host that has some queued.

mod host;
mod job;

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::watch,
    task::{JoinError, JoinSet},
};
use tokio_util::sync::CancellationToken;
use wuzzy_crawl::{CrawlConfig, Host, MAX_WAIT};
use wuzzy_net::Progress;
use wuzzy_store::{
    Db, StoreError,
    paid_urls::{self, Backlog},
};

use self::host::{HostQueue, Shared};
use super::{database::query, report::Report, schedule::Schedule, session::Session};

/// How often a run that is draining looks at its progress, and at what other workers hold.
const DRAINING_LOOK: Duration = Duration::from_millis(250);
const SHORTEST_REST: Duration = Duration::from_millis(10);

/// Does the crawling that one index has paid for and that is due: its URLs, and then its sites.
pub async fn fetch_ordered(
    db: &Db,
    config: &CrawlConfig,
    index_number: i32,
    progress: Progress<'_>,
    stop: &CancellationToken,
) -> Result<Report, StoreError> {
    let mut report = fetch_paid(db, config, Some(index_number), progress, stop).await?;
    report.add(Schedule::new(Session::new(db, config, stop), Some(index_number)).drain().await?);
    Ok(Report { interrupted: stop.is_cancelled(), ..report })
}

/// Fetches the queued URLs of one index, or of every index. It waits for retries that are due within a minute and
/// for URLs that other workers hold, and counts the rest as `remaining`.
pub(crate) async fn fetch_paid(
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
        crawl.0.report().remaining = pending;
        if most > 0 {
            progress("Fetching paid URLs", most - pending, most);
        }
        !backlog.iter().any(|host| host.seconds_to_pending.is_some_and(|wait| wait <= MAX_WAIT.as_secs_f64()))
    };
    let (_unused, mut never) = watch::channel(());
    crawl.run(&mut never, DRAINING_LOOK, is_drained).await?;
    Ok(Report { interrupted: stop.is_cancelled(), ..crawl.0.report().clone() })
}

/// One process's work on the paid queue.
pub(crate) struct PaidCrawl(Arc<Shared>);

impl PaidCrawl {
    pub fn new(db: &Db, config: &CrawlConfig, index_number: Option<i32>, stop: &CancellationToken) -> Self {
        Self(Arc::new(Shared::new(Session::new(db, config, stop), index_number)))
    }

    /// Works until it is stopped, or is idle with a backlog that `is_done` accepts. It looks for work when
    /// `wake` changes, when a retry or a lease falls due, and every `sweep`.
    pub async fn run(
        &self,
        wake: &mut watch::Receiver<()>,
        sweep: Duration,
        is_done: impl FnMut(&[Backlog]) -> bool,
    ) -> Result<(), StoreError> {
        let work = async {
            let mut tasks = JoinSet::new();
            let outcome = self.dispatch(&mut tasks, wake, sweep, is_done).await;
            self.0.session.stop.cancel();
            while tasks.join_next().await.is_some() {}
            outcome
        };
        self.0.session.holding_leases(work).await
    }

    async fn dispatch(
        &self,
        tasks: &mut JoinSet<Result<(), StoreError>>,
        wake: &mut watch::Receiver<()>,
        sweep: Duration,
        mut is_done: impl FnMut(&[Backlog]) -> bool,
    ) -> Result<(), StoreError> {
        let (session, mut fetcher) = (&self.0.session, None);
        loop {
            let began = Instant::now();
            let backlog = query!(session.db, |conn| paid_urls::backlog(conn, self.0.index_number).await)?;
            let hosts: HashSet<&str> = backlog.iter().map(|host| host.host.as_str()).collect();
            session.outages.retain(|host| hosts.contains(host));
            if tasks.is_empty() && !backlog.iter().any(|host| host.pending > 0) {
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
                if let Some(queue) = HostQueue::with_lanes(&self.0, Host::stored(host.clone()), buyer, wanted)
                {
                    // No URL here is the operator's, so no private address is trusted.
                    tasks.spawn(queue.run(Arc::clone(fetcher.get_or_insert_with(|| session.fetcher(&[])))));
                }
            }
            if is_done(&backlog) && tasks.is_empty() {
                return Ok(());
            }
            // Reading a long backlog takes time, and may use a tenth of it however often we are woken.
            session.sleep((began.elapsed() * 10).clamp(SHORTEST_REST, Duration::from_secs(1))).await;
            tokio::select! {
                biased;
                () = session.stop.cancelled() => return Ok(()),
                Some(ended) = tasks.join_next() => outcome_of(ended)?,
                Ok(()) = wake.changed() => {}
                () = tokio::time::sleep_until((began + next_look).into()) => {}
            }
            while let Some(ended) = tasks.try_join_next() {
                outcome_of(ended)?;
            }
        }
    }
}

fn outcome_of(task: Result<Result<(), StoreError>, JoinError>) -> Result<(), StoreError> {
    task.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
