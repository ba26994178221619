//! One run's place in one host's queue.

use std::{
    collections::{HashSet, VecDeque},
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use url::Url;
use wuzzy_crawl::{Host, Validators};
use wuzzy_store::{
    StoreError,
    frontier::{self, Queued},
};

use super::{
    job::Job,
    run::{LEFT_OUT, Run},
};
use crate::crawl::database::{query, stored_url};

/// How often to look again at URLs that another process holds.
const LEASE_LOOK: Duration = Duration::from_millis(250);

/// Reads ahead in the queue and leases the URLs that this run wants. The others stay queued for a run that does.
pub(super) struct Cursor {
    host: Host,
    seeds: HashSet<Url>,
    in_markdown: bool,
    read_to: i64,
    upcoming: VecDeque<Queued>,
    /// It passes over URLs that would add a page to the index.
    keeps_to_held: bool,
    /// Since the last rewind, a wanted URL was found leased to another process.
    met_lease: bool,
}

impl Cursor {
    pub fn new(host: Host, seeds: &[Url]) -> Self {
        let seeds = seeds.iter().cloned().collect();
        Self {
            host,
            seeds,
            in_markdown: false,
            read_to: i64::MIN,
            upcoming: VecDeque::new(),
            keeps_to_held: false,
            met_lease: false,
        }
    }

    /// From now on, leases only the URLs of pages that the index holds.
    pub fn keep_to_held(&mut self) {
        self.keeps_to_held = true;
        self.upcoming.retain(|queued| queued.is_held);
    }

    /// Goes back to the first wanted page that is still queued, or else to the first markdown file. Returns
    /// whether there is one.
    pub async fn rewind(&mut self, run: &Run) -> Result<bool, StoreError> {
        if std::mem::take(&mut self.met_lease) && !run.session.sleep(LEASE_LOOK).await {
            return Ok(false);
        }
        self.upcoming.clear();
        for markdown in [false, true] {
            (self.in_markdown, self.read_to) = (markdown, i64::MIN);
            if self.read_ahead(run).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Leases up to `count` URLs, or none if the queue has no more.
    pub async fn take(&mut self, run: &Arc<Run>, count: usize) -> Result<Vec<Job>, StoreError> {
        while count > 0 && (!self.upcoming.is_empty() || self.read_ahead(run).await?) {
            let urls: Vec<String> =
                self.upcoming.drain(..count.min(self.upcoming.len())).map(|queued| queued.url).collect();
            let claims = query!(run.session.db, |conn| frontier::claim(
                conn,
                run.index_number,
                run.session.holder,
                &urls,
                run.freshness.reusable_after
            )
            .await)?;
            self.met_lease |= claims.len() < urls.len();
            if !claims.is_empty() {
                return claims.into_iter().map(|claim| self.job(run, claim)).collect();
            }
        }
        Ok(Vec::new())
    }

    /// Returns whether it found any that are wanted.
    async fn read_ahead(&mut self, run: &Run) -> Result<bool, StoreError> {
        while self.upcoming.is_empty() {
            let (host, markdown, after) = (self.host.as_str(), self.in_markdown, self.read_to);
            let queued = query!(run.session.db, |conn| frontier::queued_after(
                conn,
                run.index_number,
                host,
                markdown,
                after
            )
            .await)?;
            let Some(last) = queued.last() else { return Ok(false) };
            self.read_to = last.place;
            for queued in queued.into_iter().filter(|queued| queued.is_held || !self.keeps_to_held) {
                let url = stored_url(&queued.url)?;
                // A seed is read for its links, wanted or not.
                if run.wants(&url) || self.seeds.contains(&url) {
                    self.upcoming.push_back(queued);
                } else if run.leave_out(&url, LEFT_OUT) {
                    run.queued.update(Relaxed, Relaxed, |queued| queued.saturating_sub(1));
                }
            }
        }
        Ok(true)
    }

    fn job(&self, run: &Arc<Run>, claim: frontier::Claim) -> Result<Job, StoreError> {
        let url = stored_url(&claim.url)?;
        let is_seed = self.seeds.contains(&url);
        let validators = Validators { etag: claim.etag, last_modified: claim.last_modified };
        Ok(Job {
            run: Arc::clone(run),
            url,
            depth: claim.depth,
            is_seed,
            is_stored: claim.is_stored,
            has_stored_alternate: claim.has_stored_alternate && !is_seed,
            is_markdown: self.in_markdown,
            was_given_up: claim.misses >= frontier::MISSES_BEFORE_GIVING_UP,
            validators: if run.freshness.sends_validators { validators } else { Validators::default() },
            reusable_as_of: claim.reusable_as_of,
            failures: 0,
        })
    }
}
