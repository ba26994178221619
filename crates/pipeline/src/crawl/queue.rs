//! One run's way through one host's queue.

use std::{
    collections::{HashSet, VecDeque},
    sync::atomic::Ordering::Relaxed,
};

use url::Url;
use wuzzy_crawl::{Host, Validators};
use wuzzy_store::{StoreError, frontier};

use super::{
    discover::Run,
    job::Job,
    links::LEFT_OUT,
    session::{ask, stored_url},
};

/// Reads ahead in the queue and leases the URLs that this run wants. The others stay queued for a run that does.
pub(super) struct Queue {
    host: Host,
    seeds: HashSet<Url>,
    in_markdown: bool,
    read_to: i64,
    upcoming: VecDeque<String>,
    /// Since the last rewind, a wanted URL was found leased to another process.
    pub met_lease: bool,
}

impl Queue {
    pub fn new(host: Host, seeds: &[Url]) -> Self {
        let seeds = seeds.iter().cloned().collect();
        Self {
            host,
            seeds,
            in_markdown: false,
            read_to: i64::MIN,
            upcoming: VecDeque::new(),
            met_lease: false,
        }
    }

    /// Goes back to the start of the pages, or of the markdown.
    pub fn rewind(&mut self, markdown: bool) {
        (self.in_markdown, self.read_to, self.met_lease) = (markdown, i64::MIN, false);
        self.upcoming.clear();
    }

    /// Leases up to `count` URLs, or none if the queue has no more.
    pub async fn take(&mut self, run: &Run, count: usize) -> Result<Vec<Job>, StoreError> {
        while count > 0 && (!self.upcoming.is_empty() || self.read_ahead(run).await?) {
            let urls: Vec<String> = self.upcoming.drain(..count.min(self.upcoming.len())).collect();
            let claims = ask!(run.session, |conn| frontier::claim(conn, run.session.holder, &urls).await)?;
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
            let queued = ask!(run.session, |conn| frontier::queued_after(conn, host, markdown, after).await)?;
            let Some((last, _)) = queued.last() else { return Ok(false) };
            self.read_to = *last;
            for (_, text) in queued {
                let url = stored_url(&text)?;
                // A seed is read for its links, wanted or not.
                if run.plan.paths.wants(&url) || self.seeds.contains(&url) {
                    self.upcoming.push_back(text);
                } else if run.leave_out(&url, LEFT_OUT) {
                    run.queued.update(Relaxed, Relaxed, |queued| queued.saturating_sub(1));
                }
            }
        }
        Ok(true)
    }

    fn job(&self, run: &Run, claim: frontier::Claim) -> Result<Job, StoreError> {
        let url = stored_url(&claim.url)?;
        let is_seed = self.seeds.contains(&url);
        let validators = Validators { etag: claim.etag, last_modified: claim.last_modified };
        Ok(Job {
            url,
            depth: claim.depth,
            is_seed,
            is_stored: claim.is_stored,
            is_twin: claim.has_twin && !is_seed,
            is_markdown: self.in_markdown,
            validators: if run.plan.all { Validators::default() } else { validators },
            failures: 0,
        })
    }
}
