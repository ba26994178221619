//! Writes a batch of discovery's visits: pages, log, links and queue, in one transaction.

use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed};

use chrono::Utc;
use wuzzy_crawl::{Miss, Page, Visit, is_markdown_url, page_stem};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError, balances,
    documents::Change,
    frontier::{self, Found, Next, Visited},
    indexes,
    sources::{
        Source,
        deliveries::{self, Cost, Delivery},
    },
    url_leases,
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
    rendered::KEPT,
    report::ReasonKind,
};

/// A job, what came of it, and what happens to it next.
pub(super) struct Finished {
    job: Job,
    visit: Visit<Fetched>,
    /// It failed and will be tried again in this run, so it stays queued and leased.
    will_retry: bool,
    /// The stored page that was read in place of a request.
    reused: Option<Page>,
}

impl Finished {
    pub fn new(job: Job, mut visit: Visit<Fetched>, will_retry: bool) -> Self {
        let mut reused = None;
        if let Ok(fetched) = &mut visit.result {
            fetched.unwanted = match job.run.wants(&visit.landed) {
                true => job.has_stored_alternate.then_some(ALTERNATE_STORED),
                false => Some(LEFT_OUT),
            };
            // Several markdown forms of a page may have been leased before any was stored.
            if is_markdown_url(&visit.landed) && fetched.content().is_ok() {
                let is_first = job.run.markdown_stems.insert(page_stem(&visit.landed));
                fetched.unwanted = (!is_first && !job.is_seed && !job.is_stored).then_some(ALTERNATE_STORED);
            }
            if job.reusable_as_of.is_some() && visit.status.is_none() {
                let verdict = Err(fetched.unwanted.map_or(Miss::Known, Miss::Unwanted));
                reused = std::mem::replace(&mut visit.result, verdict).ok().map(|fetched| fetched.page);
            }
        }
        Self { job, visit, will_retry, reused }
    }

    /// The page that it gives the index. A seed's redirect may end at one that is stored for others only.
    fn wanted_id(&self, recorded: &Recorded) -> Option<i64> {
        recorded.document_id.filter(|_| self.job.is_stored || self.job.run.wants(&self.visit.landed))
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
        self.reused.is_none() && self.visit.status.is_none() && matches!(self.visit.result, Err(Miss::Known))
    }
}

/// Returns what it cost, if the source is a buyer's.
pub(super) async fn write(run: &Run, source: &Source, batch: &[Finished]) -> Result<Cost, StoreError> {
    let mut links = Links::default();
    for Finished { job, visit, reused, .. } in batch {
        match &visit.result {
            _ if let Some(page) = reused => links.add_page(run, page, job.depth),
            Ok(fetched) => links.add_page(run, &fetched.page, job.depth),
            // Starting over would spend each of the few requests that a slow host allows on the same redirect.
            Err(Miss::Deferred(_)) => links.add(run, &visit.landed, job.depth),
            Err(_) => {}
        }
    }
    let new = links.admitted(run).await?;
    let (recorded, cost) = query!(run.session.db, |conn| {
        conn.transaction(async |conn| write_tables(run, source, conn, batch, &new, &links.alternates).await)
            .await
    })?;
    for link in &new {
        run.host_of(&stored_url(&link.url)?).inspect(|host| host.is_dry.store(false, Relaxed));
    }
    batch.iter().zip(&recorded).for_each(|(done, recorded)| count(run, source, done, recorded));
    run.write_left_out().await?;
    Ok(cost)
}

async fn write_tables(
    run: &Run,
    source: &Source,
    conn: &mut Conn,
    batch: &[Finished],
    new: &[Found],
    alternates: &[Found],
) -> Result<(Vec<Recorded>, Cost), StoreError> {
    let mut requester = Requester::Operator;
    if source.is_paid {
        balances::lock(conn, run.index_number).await?;
        requester = Requester::Buyer { site_index: Some(run.index_number) };
    }
    let visits: Vec<_> = batch.iter().map(|done| &done.visit).collect();
    let all = record::apply(conn, &visits, requester).await?;
    let (mut visited, mut overtaken, mut released) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (done @ Finished { job, visit, will_retry, reused }, recorded) in batch.iter().zip(&all) {
        if !will_retry {
            released.push(job.url.as_str());
        }
        if done.was_overtaken() {
            overtaken.push(job.url.as_str());
        } else if !done.stays_queued() {
            let (next, document_id) = (next_visit(recorded), done.wanted_id(recorded));
            // A reused page ages from its last check, but a buyer's round must not check what it has just brought.
            let at =
                job.reusable_as_of.filter(|_| reused.is_some() && !source.is_paid).unwrap_or_else(Utc::now);
            let downloaded = visit.result.is_ok().then_some(&visit.landed);
            for url in downloaded.into_iter().chain([&job.url]) {
                visited.entry(url).or_insert_with(|| Visited {
                    found: found(url, job.depth),
                    next,
                    at,
                    document_id,
                });
            }
        }
    }
    let delivery = delivery(batch, &all);
    let cost = match source.is_paid {
        true => deliveries::deliver(conn, source, &delivery).await?,
        false => {
            indexes::join(conn, run.index_number, &delivery.document_ids).await.map(|_| Cost::default())?
        }
    };
    frontier::add(conn, run.index_number, new).await?;
    if !alternates.is_empty() {
        frontier::mark_alternates(conn, run.index_number, alternates).await?;
    }
    frontier::mark_visited(conn, run.index_number, &visited.into_values().collect::<Vec<_>>()).await?;
    if !overtaken.is_empty() {
        frontier::dequeue(conn, run.index_number, &overtaken).await?;
    }
    url_leases::release(conn, run.session.holder, &released).await?;
    Ok((all, cost))
}

fn delivery(batch: &[Finished], all: &[Recorded]) -> Delivery {
    let mut delivery = Delivery::default();
    for (done, recorded) in batch.iter().zip(all) {
        let Some(id) = done.wanted_id(recorded) else { continue };
        delivery.document_ids.push(id);
        delivery.changed_ids.extend((recorded.outcome == Ok(Change::Changed)).then_some(id));
        delivery.checks += i32::from(done.job.is_stored && recorded.outcome.is_ok());
    }
    delivery
}

fn next_visit(recorded: &Recorded) -> Next {
    match &recorded.outcome {
        Ok(_) | Err(Miss::Known | Miss::NotAPage(_)) => Next::WhenStale,
        // Whether these still hold is up to the next run's robots.txt, patterns and alternates.
        Err(Miss::Forbidden | Miss::Unwanted(_)) => Next::NextRun,
        // Each run needs the shell, to know where the links in its files lead.
        Err(Miss::DocsifyShell(_)) => Next::NextRun,
        Err(miss) if miss.is_transient() => Next::NextRun,
        Err(_) => Next::ForAWhile,
    }
}

fn count(run: &Run, source: &Source, done: &Finished, recorded: &Recorded) {
    if done.stays_queued() {
        return;
    }
    run.visited.fetch_add(1, Relaxed);
    let mut report = run.report();
    report.withdrawn += recorded.withdrawn;
    match &recorded.outcome {
        Ok(change) => report.count_page(*change),
        // A reused page is counted at the end, among the fresh ones.
        Err(Miss::Known) if done.visit.status.is_none() => {}
        Err(Miss::Unwanted(KEPT)) if done.job.is_stored => report.fresh += 1,
        Err(miss) => {
            report.dead_links += u64::from(miss.is_gone() && !done.job.is_seed);
            report.count_miss(&done.job.url, miss);
            if *miss == Miss::NeedsScript && !source.is_paid {
                report.count(
                    ReasonKind::Note,
                    "add --render to run it in a browser",
                    done.job.url.as_str(),
                    1,
                );
            }
        }
    }
}
