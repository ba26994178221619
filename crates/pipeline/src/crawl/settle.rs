//! Writes a batch of discovery's visits: pages, log, links and queue, in one transaction.

use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed};

use chrono::Utc;
use wuzzy_crawl::{Miss, Page, Visit};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError, fetch_log,
    frontier::{self, Found, Next, Visited},
    indexes, url_leases, work,
};

use super::{
    discover::Run,
    job::{Job, TWIN},
    links::{LEFT_OUT, Links, found},
    record::{self, Recorded},
    session::{ask, stored_url},
};

/// A job and what came of it.
pub(super) struct Done {
    pub job: Job,
    pub visit: Visit<Page>,
    /// It failed and will be tried again in this run, so it stays queued and leased.
    pub will_retry: bool,
}

impl Done {
    /// Why a good page is read only for its links, if it is.
    fn links_only(&self, run: &Run) -> Option<&'static str> {
        record::content(&self.visit).ok()?;
        if run.plan.paths.wants(&self.visit.landed) {
            self.job.is_twin.then_some(TWIN)
        } else {
            Some(LEFT_OUT)
        }
    }

    /// Whether the URL keeps its place in the queue.
    fn stays_queued(&self) -> bool {
        match self.visit.result {
            Err(Miss::Interrupted(_)) => true,
            Err(Miss::Deferred(_)) => self.visit.status.is_none(),
            _ => self.will_retry,
        }
    }

    /// Whether a redirect had reached this very URL before its own turn came.
    fn was_overtaken(&self) -> bool {
        self.visit.status.is_none() && matches!(self.visit.result, Err(Miss::Known))
    }
}

pub(super) async fn settle(run: &Run, batch: &[Done]) -> Result<(), StoreError> {
    let mut order: Vec<&Done> = batch.iter().collect();
    let mut links = Links::default();
    for Done { job, visit, .. } in &order {
        match &visit.result {
            Ok(page) => links.add_page(run, page, job.depth),
            // Starting over would spend each of a slow host's turns on the same redirect.
            Err(Miss::Deferred(_)) => links.add(run, &visit.landed, job.depth),
            Err(_) => {}
        }
    }
    let new = links.admitted(run).await?;
    // Every crawl locks documents in this order, and a page is stored before redirects to it are.
    order.sort_by_key(|done| (&done.visit.landed, done.visit.result.is_err()));
    let recorded = ask!(run.session, |conn| {
        conn.transaction(async |conn| write(run, conn, &order, &new, &links.twins).await).await
    })?;
    for link in &new {
        run.host_of(&stored_url(&link.url)?).inspect(|host| host.is_dry.store(false, Relaxed));
    }
    order.iter().zip(&recorded).for_each(|(done, recorded)| count(run, done, recorded));
    Ok(())
}

async fn write(
    run: &Run,
    conn: &mut Conn,
    batch: &[&Done],
    new: &[Found],
    twins: &[Found],
) -> Result<Vec<Recorded>, StoreError> {
    let (mut all, mut log, mut released) = (Vec::new(), Vec::new(), Vec::new());
    let mut visited = BTreeMap::new();
    for done @ Done { job, visit, .. } in batch {
        let recorded = match done.links_only(run) {
            Some(reason) => {
                Recorded { document_id: None, outcome: Err(Miss::Unwanted(reason)), withdrawn: 0 }
            }
            None => record::apply(conn, visit).await?,
        };
        log.extend(record::log_entry(visit, &recorded));
        if !done.will_retry {
            released.push(job.url.as_str());
        }
        if !done.stays_queued() && !done.was_overtaken() {
            let (next, document_id) = (next_visit(&recorded), recorded.document_id);
            let downloaded = visit.result.is_ok().then_some(&visit.landed);
            for url in downloaded.into_iter().chain([&job.url]) {
                visited.entry(url).or_insert_with(|| Visited {
                    found: found(url, job.depth),
                    next,
                    document_id,
                });
            }
        }
        all.push(recorded);
    }
    let documents: Vec<i64> = all.iter().filter_map(|recorded| recorded.document_id).collect();
    indexes::join(conn, run.index_number, &documents).await?;
    fetch_log::append(conn, &log).await?;
    frontier::add(conn, new).await?;
    if !twins.is_empty() {
        frontier::mark_twins(conn, twins).await?;
    }
    frontier::settle(conn, &visited.into_values().collect::<Vec<_>>(), Utc::now()).await?;
    let overtaken: Vec<&str> =
        batch.iter().filter(|done| done.was_overtaken()).map(|done| done.job.url.as_str()).collect();
    if !overtaken.is_empty() {
        frontier::dequeue(conn, &overtaken).await?;
    }
    url_leases::release(conn, run.session.holder, &released).await?;
    if all.iter().any(Recorded::makes_work) {
        work::announce(conn).await?;
    }
    Ok(all)
}

fn next_visit(recorded: &Recorded) -> Next {
    match &recorded.outcome {
        Ok(_) | Err(Miss::Known | Miss::NotAPage(_)) => Next::WhenStale,
        // Whether these still hold is up to the next run's robots.txt, patterns and twins.
        Err(Miss::Forbidden | Miss::Unwanted(_)) => Next::NextRun,
        Err(miss) if miss.is_passing() => Next::NextRun,
        Err(_) => Next::ForAWhile,
    }
}

fn count(run: &Run, done: &Done, recorded: &Recorded) {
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
            // A stub that sends browsers to another host is a redirect, to whoever reads the report.
            let stub = done.visit.result.as_ref().ok().and_then(|page| page.refresh.as_ref());
            let away = stub.filter(|to| run.host_of(to).is_none()).map(|to| Miss::OutOfScope(to.to_string()));
            report.count_miss(&done.job.url, away.as_ref().unwrap_or(miss));
        }
    }
}
