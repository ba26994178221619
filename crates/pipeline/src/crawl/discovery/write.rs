//! Writes a batch of discovery's visits: pages, log, links and queue, in one transaction.

use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed};

use chrono::Utc;
use wuzzy_crawl::{Miss, Visit};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError,
    frontier::{self, Found, Next, Visited},
    indexes, url_leases,
};

use super::{
    job::{ALTERNATE_STORED, Job},
    links::{Links, found},
    run::{LEFT_OUT, Run},
};
use crate::crawl::{
    database::{query, stored_url},
    parsers::Fetched,
    record::{self, Recorded, Requester},
};

/// A job, what came of it, and what happens to it next.
pub(super) struct Finished {
    job: Job,
    visit: Visit<Fetched>,
    /// It failed and will be tried again in this run, so it stays queued and leased.
    will_retry: bool,
}

impl Finished {
    pub fn new(job: Job, mut visit: Visit<Fetched>, will_retry: bool) -> Self {
        if let Ok(fetched) = &mut visit.result {
            fetched.unwanted = match job.run.plan.paths.wants(&visit.landed) {
                true => job.has_stored_alternate.then_some(ALTERNATE_STORED),
                false => Some(LEFT_OUT),
            };
        }
        Self { job, visit, will_retry }
    }

    /// Whether the URL keeps its place in the queue.
    fn stays_queued(&self) -> bool {
        match self.visit.result {
            Err(Miss::Interrupted(_)) => true,
            Err(Miss::Deferred(_)) => self.visit.status.is_none(),
            _ => self.will_retry,
        }
    }

    /// Whether a redirect had reached this very URL before it came up in the queue.
    fn was_overtaken(&self) -> bool {
        self.visit.status.is_none() && matches!(self.visit.result, Err(Miss::Known))
    }
}

pub(super) async fn write(run: &Run, batch: &[Finished]) -> Result<(), StoreError> {
    let mut links = Links::default();
    for Finished { job, visit, .. } in batch {
        match &visit.result {
            Ok(fetched) => links.add_page(run, &fetched.page, job.depth),
            // Starting over would spend each of the few requests that a slow host allows on the same redirect.
            Err(Miss::Deferred(_)) => links.add(run, &visit.landed, job.depth),
            Err(_) => {}
        }
    }
    let new = links.admitted(run).await?;
    let recorded = query!(run.session.db, |conn| {
        conn.transaction(async |conn| write_tables(run, conn, batch, &new, &links.alternates).await).await
    })?;
    for link in &new {
        run.host_of(&stored_url(&link.url)?).inspect(|host| host.is_dry.store(false, Relaxed));
    }
    batch.iter().zip(&recorded).for_each(|(done, recorded)| count(run, done, recorded));
    Ok(())
}

async fn write_tables(
    run: &Run,
    conn: &mut Conn,
    batch: &[Finished],
    new: &[Found],
    alternates: &[Found],
) -> Result<Vec<Recorded>, StoreError> {
    let visits: Vec<_> = batch.iter().map(|done| &done.visit).collect();
    let all = record::apply(conn, &visits, Requester::Operator).await?;
    let (mut visited, mut overtaken, mut released) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (done @ Finished { job, visit, will_retry }, recorded) in batch.iter().zip(&all) {
        if !will_retry {
            released.push(job.url.as_str());
        }
        if done.was_overtaken() {
            overtaken.push(job.url.as_str());
        } else if !done.stays_queued() {
            let (next, document_id) = (next_visit(recorded), recorded.document_id);
            let downloaded = visit.result.is_ok().then_some(&visit.landed);
            for url in downloaded.into_iter().chain([&job.url]) {
                visited.entry(url).or_insert_with(|| Visited {
                    found: found(url, job.depth),
                    next,
                    document_id,
                });
            }
        }
    }
    let documents: Vec<i64> = all.iter().filter_map(|recorded| recorded.document_id).collect();
    indexes::join(conn, run.index_number, &documents).await?;
    frontier::add(conn, new).await?;
    if !alternates.is_empty() {
        frontier::mark_alternates(conn, alternates).await?;
    }
    frontier::mark_visited(conn, &visited.into_values().collect::<Vec<_>>(), Utc::now()).await?;
    if !overtaken.is_empty() {
        frontier::dequeue(conn, &overtaken).await?;
    }
    url_leases::release(conn, run.session.holder, &released).await?;
    Ok(all)
}

fn next_visit(recorded: &Recorded) -> Next {
    match &recorded.outcome {
        Ok(_) | Err(Miss::Known | Miss::NotAPage(_)) => Next::WhenStale,
        // Whether these still hold is up to the next run's robots.txt, patterns and alternates.
        Err(Miss::Forbidden | Miss::Unwanted(_)) => Next::NextRun,
        Err(miss) if miss.is_transient() => Next::NextRun,
        Err(_) => Next::ForAWhile,
    }
}

fn count(run: &Run, done: &Finished, recorded: &Recorded) {
    if done.stays_queued() {
        return;
    }
    run.visited.fetch_add(1, Relaxed);
    let mut report = run.report();
    report.withdrawn += recorded.withdrawn;
    match &recorded.outcome {
        Ok(change) => report.count_page(*change),
        Err(_) if done.was_overtaken() => {}
        Err(miss) => {
            report.dead_links += u64::from(miss.is_gone() && !done.job.is_seed);
            report.count_miss(&done.job.url, miss);
        }
    }
}
