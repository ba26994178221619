//! Works through one host's queue, for the operator's crawl and the paid one alike.
//!
//! It leases URLs ahead, fetches and parses them side by side, and has the results written in batches while
//! the next are being fetched. It waits for nothing but its own host and the database.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::{sync::Semaphore, task::JoinSet, time::Instant};
use url::Url;
use wuzzy_crawl::{Fetcher, Host, Miss, Visit};
use wuzzy_store::StoreError;

use super::{
    parsers::Fetched,
    placeholders::{Screen, Visited},
    rendered,
    session::Session,
};

/// URLs leased ahead. A host with one lane needs few, and another worker that wants one of them has to wait.
const NARROW_WINDOW: usize = 4;
const WIDE_WINDOW: usize = 64;
/// How long a finished visit waits for others to share its transaction.
const LINGER: Duration = Duration::from_millis(100);

/// A leased URL.
pub(super) trait Job: Clone + Send + Sync + 'static {
    fn url(&self) -> &Url;

    /// Makes its request, if it needs one. Blocks.
    fn visit(&self, fetcher: &Fetcher) -> Visit;

    /// Whether to keep a link that was found on its page.
    fn wants_link(&self, link: &Url) -> bool;
}

/// Where a host's URLs come from, and where their results go.
pub(super) trait Queue: Send {
    type Job: Job;

    /// Leases up to `count` URLs that are ready now.
    fn lease(&mut self, count: usize) -> impl Future<Output = Result<Vec<Self::Job>, StoreError>> + Send;

    /// Called when nothing is under way and nothing was leased. Returns whether to try again.
    fn look_further(&mut self) -> impl Future<Output = Result<bool, StoreError>> + Send;

    /// Counts a request beside those for leased URLs, or returns false if a cap forbids it.
    fn spend_request(&mut self) -> bool {
        true
    }

    /// Records what came of some jobs, in one transaction.
    fn write(&mut self, batch: Vec<Done<Self::Job>>) -> impl Future<Output = Result<(), StoreError>> + Send;
}

/// A job and what came of it.
pub(super) struct Done<J> {
    pub job: J,
    pub visit: Visit<Fetched>,
    /// With this failure the host counts as down.
    pub host_is_down: bool,
}

/// One host's requests.
pub(super) struct Scheduler<'a> {
    pub session: &'a Arc<Session>,
    pub fetcher: &'a Arc<Fetcher>,
    pub host: &'a Host,
    /// Requests at once.
    pub lanes: usize,
}

impl Scheduler<'_> {
    /// Runs until the queue has nothing more or the session stops. If the host is down or asks for a long wait,
    /// it ends early and returns why.
    pub async fn run<Q: Queue>(&self, queue: &mut Q) -> Result<Option<Miss>, StoreError> {
        let window = if self.lanes == 1 { NARROW_WINDOW } else { WIDE_WINDOW };
        let lanes = Arc::new(Semaphore::new(self.lanes));
        let mut screen = Screen::new(self.session, self.fetcher, self.host).await?;
        let (mut visits, mut unwritten, mut halt) = (JoinSet::new(), HashSet::new(), None);
        loop {
            let is_stopped = self.session.stop.is_cancelled();
            let is_going = halt.is_none() && !is_stopped;
            if is_going && visits.len() <= window / 2 {
                for job in queue.lease(window - visits.len()).await? {
                    // Leases do not survive a crash of the database, so it may offer a URL that we already have.
                    if unwritten.insert(job.url().clone()) {
                        visits.spawn(visit(job, self.session.clone(), self.fetcher.clone(), lanes.clone()));
                    }
                }
            }
            let must_judge = screen.is_ready_to_judge() || (visits.is_empty() && screen.has_suspects());
            let ready = if must_judge && !is_stopped {
                screen.judge(|| is_going && queue.spend_request()).await?
            } else if !visits.is_empty() {
                screen.sift(collect(&mut visits, window / 2).await).await?
            } else if is_going && queue.look_further().await? {
                continue;
            } else {
                break;
            };
            let mut batch = Vec::new();
            for (job, visit) in ready {
                let host_is_down = self.session.outages.note(&visit) && halt.is_none();
                if halt.is_none() && (host_is_down || self.must_leave_host(&visit)) {
                    halt = visit.result.as_ref().err().cloned();
                    lanes.close();
                }
                unwritten.remove(job.url());
                batch.push(Done { job, visit, host_is_down });
            }
            if !batch.is_empty() {
                queue.write(batch).await?;
            }
        }
        match halt {
            Some(Miss::Interrupted(cause)) => self.session.check_interruption(cause).map(|()| None),
            halt => Ok(halt),
        }
    }

    fn must_leave_host(&self, visit: &Visit<Fetched>) -> bool {
        match visit.result {
            Err(Miss::Deferred(_)) => self.host.serves(&visit.landed),
            Err(Miss::Interrupted(_)) => true,
            _ => false,
        }
    }
}

async fn visit<J: Job>(
    job: J,
    session: Arc<Session>,
    fetcher: Arc<Fetcher>,
    lanes: Arc<Semaphore>,
) -> Visited<J> {
    let Ok(lane) = lanes.acquire_owned().await else {
        let visit =
            Visit::unasked(job.url().clone(), Miss::Interrupted("the host is left for later".to_owned()));
        return (job, visit);
    };
    let (asking, reading) = (job.clone(), job.clone());
    let visit = session.request(move || asking.visit(&fetcher)).await;
    let visit = session.parsers.parse(visit, lane, move |link| reading.wants_link(link)).await;
    (job, rendered::spare(&session, visit).await)
}

/// Waits for one visit, then briefly for more.
async fn collect<T: 'static>(visits: &mut JoinSet<T>, most: usize) -> Vec<T> {
    let mut batch = Vec::new();
    let mut next = visits.join_next().await;
    let deadline = Instant::now() + LINGER;
    while let Some(ended) = next.take() {
        batch.push(ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())));
        if batch.len() < most {
            next = tokio::time::timeout_at(deadline, visits.join_next()).await.ok().flatten();
        }
    }
    batch
}
