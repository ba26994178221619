//! The operator's crawl: from seeds, through sitemaps and links, into the global index.

mod cursor;
mod host;
mod job;
mod links;
mod run;
mod seen;
mod totals;
mod write;

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio_util::sync::CancellationToken;
use url::Url;
use wuzzy_crawl::{CrawlConfig, Host};
use wuzzy_net::Progress;
use wuzzy_store::{Db, StoreError, indexes};

pub use self::run::Plan;
use self::{host::HostCrawl, run::Run};
use super::{database::query, report::Report, session::Session, upkeep::delete_expired_captures};

const SHOW_PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Crawls until nothing is due, a cap is reached or `stop` is cancelled. The next run takes up what is left.
pub async fn discover(
    db: &Db,
    config: &CrawlConfig,
    plan: Plan,
    progress: Progress<'_>,
    stop: &CancellationToken,
) -> Result<Report, StoreError> {
    let (session, by_host) = (Session::new(db, config, stop), group_by_host(&plan.seeds));
    let index_number = query!(session.db, |conn| indexes::global(conn).await)?.number;
    let run = Arc::new(Run::new(session, plan, index_number));
    let mut hosts: Vec<_> =
        by_host.into_iter().map(|(host, seeds)| HostCrawl::new(Arc::clone(&run), host, seeds)).collect();
    let cap = run.plan.per_host.unwrap_or(u64::MAX).saturating_mul(hosts.len() as u64);
    let cap = cap.min(run.plan.max.unwrap_or(u64::MAX));
    let mut crawling = std::pin::pin!(run.session.holding_leases(crawl_in_rounds(&run, &mut hosts)));
    loop {
        let (visited, queued) = (run.visited.load(Relaxed), run.queued.load(Relaxed));
        progress("Crawling", visited, queued.min(cap).max(visited).max(1));
        if let Ok(outcome) = tokio::time::timeout(SHOW_PROGRESS_EVERY, &mut crawling).await {
            return outcome.map(|()| Report { interrupted: stop.is_cancelled(), ..run.report().clone() });
        }
    }
}

fn group_by_host(seeds: &[Url]) -> Vec<(Host, Vec<Url>)> {
    let (mut groups, mut positions) = (Vec::<(Host, Vec<Url>)>::new(), HashMap::new());
    for seed in seeds {
        let at = *positions.entry(seed.authority()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((Host::of(seed), Vec::new()));
        }
        groups[at].1.push(seed.clone());
    }
    groups
}

/// In each round, the hosts that have work crawl side by side, each up to an equal share of what is left of the
/// cap. What one does not use goes to the others in the next round.
async fn crawl_in_rounds(run: &Run, hosts: &mut [HostCrawl]) -> Result<(), StoreError> {
    let (max, per_host) = (run.plan.max.unwrap_or(u64::MAX), run.plan.per_host.unwrap_or(u64::MAX));
    while !run.session.stop.is_cancelled() {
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
                run.session.stop.cancel();
            }
            outcome = outcome.and(ended);
        }
        outcome?;
    }
    for host in hosts {
        host.finish().await?;
    }
    delete_expired_captures(&run.session).await
}
