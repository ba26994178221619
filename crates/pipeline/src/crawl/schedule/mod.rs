//! Runs the sources that are due, the operator's and the buyers': a task for each.

mod landing;
mod turn;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{sync::watch, task::JoinSet};
use tokio_util::sync::CancellationToken;
use wuzzy_store::{
    StoreError,
    sources::runs::{self, Due},
};

use super::{database::query, report::Report, session::Session, shares::Shares};

/// Sources that one worker runs at once, and how many of them may be of one host.
const MAX_RUNS: usize = 32;
const RUNS_PER_HOST: usize = 4;
/// While a source waits for room, a run in its way that has lasted this long goes to the back of the queue.
const TURN: Duration = Duration::from_secs(300);
/// A running crawl announces work many times a second.
const SHORTEST_REST: Duration = Duration::from_millis(100);

/// One process's work on the sources.
pub(crate) struct Schedule {
    session: Arc<Session>,
    /// If set, only the sites that this index has paid for are run.
    paid_by: Option<i32>,
    shares: Shares,
    running: HashMap<i64, Running>,
    tasks: JoinSet<(i64, Result<Report, StoreError>)>,
}

struct Running {
    due: Due,
    since: Instant,
    stop: CancellationToken,
}

impl Schedule {
    pub(super) fn new(session: Arc<Session>, paid_by: Option<i32>) -> Self {
        Self {
            session,
            paid_by,
            shares: Shares::of(MAX_RUNS),
            running: HashMap::new(),
            tasks: JoinSet::new(),
        }
    }

    /// Runs each source that is due now, or waits for the worker that is running it.
    pub async fn drain(mut self) -> Result<Report, StoreError> {
        let mut report = Report::default();
        let outcome = self.drain_into(&mut report).await;
        self.wind_up().await;
        outcome.map(|()| report)
    }

    async fn drain_into(&mut self, report: &mut Report) -> Result<(), StoreError> {
        let first = self.due(Duration::ZERO).await?;
        let first: HashMap<_, _> = first.into_iter().map(|source| (source.id, source.due_at)).collect();
        while !self.session.stop.is_cancelled() {
            let mut due = self.due(Duration::ZERO).await?;
            due.retain(|source| first.get(&source.id) == Some(&source.due_at));
            if due.is_empty() && self.tasks.is_empty() {
                break;
            }
            self.start(&due);
            if let Ok(outcome) = tokio::time::timeout(Duration::from_secs(1), self.next_ended()).await {
                report.add(outcome?);
            }
        }
        Ok(())
    }

    /// Works until it is stopped. It looks for work when `wake` changes, when a source or a lease falls due, and
    /// every `sweep`.
    pub async fn run(mut self, wake: watch::Receiver<()>, sweep: Duration) -> Result<(), StoreError> {
        let outcome = self.dispatch(wake, sweep).await;
        self.wind_up().await;
        outcome
    }

    async fn dispatch(&mut self, mut wake: watch::Receiver<()>, sweep: Duration) -> Result<(), StoreError> {
        let stop = self.session.stop.clone();
        loop {
            let due = self.due(sweep).await?;
            for source in self.start(&due) {
                self.give_way_to(source);
            }
            let waits =
                due.iter().filter_map(|source| Duration::try_from_secs_f64(source.seconds_to_start).ok());
            let next_look = tokio::time::sleep(waits.fold(sweep, Duration::min));
            self.session.sleep(SHORTEST_REST).await;
            tokio::select! {
                biased;
                () = stop.cancelled() => return Ok(()),
                outcome = self.next_ended() => if let Err(error) = outcome {
                    tracing::warn!(%error, "crawling a source failed, and will be tried again");
                },
                Ok(()) = wake.changed() => {}
                () = next_look => {}
            }
        }
    }

    async fn due(&self, within: Duration) -> Result<Vec<Due>, StoreError> {
        query!(self.session.db, |conn| runs::due(conn, within, self.paid_by).await)
    }

    /// Stops the runs whose source was forgotten or changed, and starts those that are ready. Returns those that
    /// found no room.
    fn start<'a>(&mut self, due: &'a [Due]) -> Vec<&'a Due> {
        for running in self.running.values() {
            if !due.iter().any(|source| (source.id, source.due_at) == (running.due.id, running.due.due_at)) {
                running.stop.cancel();
            }
        }
        let mut refused = Vec::new();
        for source in due {
            if source.seconds_to_start > 0.0 || self.running.contains_key(&source.id) {
                continue;
            }
            if !self.shares.take(&source.host, &source.owner, RUNS_PER_HOST) {
                refused.push(source);
                continue;
            }
            let (id, session) = (source.id, self.session.part());
            let running = Running { due: source.clone(), since: Instant::now(), stop: session.stop.clone() };
            self.running.insert(id, running);
            self.tasks.spawn(async move { (id, turn::take(session, id).await) });
        }
        refused
    }

    /// Stops the longest run that is in the source's way, if it has had its turn. A crawl with a login is spared, since it
    /// would start over and never reach its last pages.
    fn give_way_to(&self, source: &Due) {
        let in_the_way = self.running.values().filter(|Running { due, .. }| {
            !due.has_login
                && self.shares.is_in_the_way(
                    (&due.host, &due.owner),
                    (&source.host, &source.owner),
                    RUNS_PER_HOST,
                )
        });
        let longest = in_the_way.min_by_key(|running| running.since);
        longest.filter(|running| running.since.elapsed() > TURN).inspect(|running| running.stop.cancel());
    }

    /// Waits for a run to end, for ever if there is none.
    async fn next_ended(&mut self) -> Result<Report, StoreError> {
        let Some(ended) = self.tasks.join_next().await else { return std::future::pending().await };
        let (id, outcome) = ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        if let Some(Running { due, .. }) = self.running.remove(&id) {
            self.shares.give_back(&due.host, &due.owner);
        }
        outcome
    }

    /// Lets each run write what it has and give up its leases.
    async fn wind_up(&mut self) {
        self.running.values().for_each(|running| running.stop.cancel());
        while self.tasks.join_next().await.is_some() {}
    }
}
