//! The crawl of a source: from its seeds, through sitemaps and links, into its index.

mod allowance;
mod cursor;
mod full_text;
mod host;
mod job;
mod links;
mod run;
mod scope;
mod seen;
mod totals;
mod write;

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use chrono::Utc;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio_util::sync::CancellationToken;
use wuzzy_crawl::CrawlConfig;
use wuzzy_net::Progress;
use wuzzy_store::{
    Db, StoreError,
    sources::{Source, runs},
};

use self::host::HostCrawl;
pub(super) use self::{
    allowance::{Allowance, Limit},
    host::{ATTEMPTS, is_worth_a_retry},
    run::{Freshness, LEFT_OUT, Run, fetcher_for},
    scope::{Scope, folder_of, is_in_folder},
    totals::Ending,
};
use super::{database::query, private, report::Report, session::Session, upkeep::delete_expired_captures};

const SHOW_PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// What the operator wants crawled now.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// At most one for each host of an index. Their `url` and `more_urls` are the seeds, and one that is written as
    /// a private address is allowed, for that host and port.
    pub sources: Vec<Source>,
    /// The most URLs to request, shared fairly between the hosts.
    pub max: Option<u64>,
    /// The most URLs to request from each host.
    pub per_host: Option<u64>,
    /// Fetch every page in full, however fresh.
    pub all: bool,
}

/// Crawls until nothing is due, a cap is reached or `stop` is cancelled. The next run takes up what is left.
pub async fn discover(
    db: &Db,
    config: &CrawlConfig,
    mut plan: Plan,
    progress: Progress<'_>,
    stop: &CancellationToken,
) -> Result<Report, StoreError> {
    let session = Session::new(db, config, stop);
    let of_private = private::crawl_planned(&session, &mut plan, progress).await?;
    let runs = runs_of(&session, &plan)?;
    let mut hosts: Vec<_> = runs.iter().flat_map(HostCrawl::each_of).collect();
    let cap = plan.per_host.unwrap_or(u64::MAX).saturating_mul(hosts.len() as u64);
    let cap = cap.min(plan.max.unwrap_or(u64::MAX));
    let mut crawling = std::pin::pin!(session.holding_leases(crawl_in_rounds(&session, &plan, &mut hosts)));
    loop {
        let visited = runs.iter().map(|run| run.visited.load(Relaxed)).sum();
        let queued: u64 = runs.iter().map(|run| run.queued.load(Relaxed)).sum();
        progress("Crawling", visited, queued.min(cap).max(visited).max(1));
        if let Ok(outcome) = tokio::time::timeout(SHOW_PROGRESS_EVERY, &mut crawling).await {
            let mut report = Report { interrupted: stop.is_cancelled(), ..of_private };
            runs.iter().for_each(|run| report.add(run.report().clone()));
            return outcome.map(|()| report);
        }
    }
}

/// A run for each index.
fn runs_of(session: &Arc<Session>, plan: &Plan) -> Result<Vec<Arc<Run>>, StoreError> {
    let mut by_index = BTreeMap::<i32, Vec<Scope>>::new();
    for source in &plan.sources {
        by_index.entry(source.index_number).or_default().push(Scope::of(source.clone())?);
    }
    let stale_before = if plan.all { Utc::now() } else { Utc::now() - session.config.max_age };
    let freshness = Freshness {
        stale_before,
        reusable_after: (!plan.all).then_some(stale_before),
        sends_validators: !plan.all,
    };
    let run = |scopes: Vec<Scope>| {
        Run::new(Arc::clone(session), fetcher_for(session, &scopes), scopes, freshness, None)
    };
    Ok(by_index.into_values().map(run).collect())
}

/// Crawls a run of one source to its end. A buyer's has an allowance.
pub(super) async fn crawl_one(
    run: Arc<Run>,
    allowance: Option<Allowance>,
) -> Result<(Report, Ending), StoreError> {
    let mut host = HostCrawl::new(Arc::clone(&run), 0, allowance);
    host.crawl(run.hosts[0].scope.most_requests()).await?;
    let ending = host.finish().await?;
    let report = run.report().clone();
    Ok((report, ending))
}

/// In each round, the hosts that have work crawl side by side, each up to an equal share of what is left of the
/// cap. What one does not use goes to the others in the next round.
async fn crawl_in_rounds(session: &Session, plan: &Plan, hosts: &mut [HostCrawl]) -> Result<(), StoreError> {
    let (max, per_host) = (plan.max.unwrap_or(u64::MAX), plan.per_host.unwrap_or(u64::MAX));
    while !session.stop.is_cancelled() {
        let left = max - hosts.iter().map(|host| host.spent).sum::<u64>();
        let mut open: Vec<_> =
            hosts.iter_mut().filter(|host| host.has_work() && host.spent < per_host).collect();
        if open.is_empty() || left == 0 {
            break;
        }
        open.sort_by_key(|host| host.spent);
        let (share, odd) = (left / open.len() as u64, left % open.len() as u64);
        let mut round = FuturesUnordered::new();
        for (host, rank) in open.into_iter().zip(0..left) {
            let limit = (host.spent + share + u64::from(rank < odd)).min(per_host);
            round.push(host.crawl(limit));
        }
        let mut outcome = Ok(());
        while let Some(ended) = round.next().await {
            if ended.is_err() {
                session.stop.cancel();
            }
            outcome = outcome.and(ended);
        }
        outcome?;
    }
    for host in hosts {
        let (id, reason) = (host.source().id, host.finish().await?.in_words());
        query!(session.db, |conn| runs::note_by_hand(conn, id, reason.as_deref()).await)?;
    }
    delete_expired_captures(session).await
}
