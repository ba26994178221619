//! One URL of a discovery run, and the request that it needs.

use url::Url;
use wuzzy_crawl::{Hop, Miss, Validators, Visit};

use super::discover::Run;

pub(super) const TWIN: &str = "the same page is stored in its other form, HTML or markdown";

/// A leased URL.
#[derive(Debug, Clone)]
pub(super) struct Job {
    pub url: Url,
    pub depth: i32,
    pub is_seed: bool,
    pub is_stored: bool,
    /// Its twin is stored, and discovery keeps one of a pair.
    pub is_twin: bool,
    pub is_markdown: bool,
    pub validators: Validators,
    pub failures: u32,
}

impl Job {
    /// Makes its request, if it needs one.
    pub fn visit(&self, run: &Run, halted: bool) -> Visit {
        let unasked = |miss| Visit::unasked(self.url.clone(), miss);
        if halted {
            return unasked(Miss::Interrupted("the host is left for the next run".to_owned()));
        } else if self.is_twin && self.is_markdown {
            return unasked(Miss::Unwanted(TWIN));
        } else if run.downloaded.contains(self.url.as_str()) {
            return unasked(Miss::Known);
        }
        let check = |target: &Url| {
            if run.host_of(target).is_none() || !(self.is_seed || run.plan.paths.wants(target)) {
                Hop::OutOfScope
            } else if !self.is_stored && run.downloaded.contains(target.as_str()) {
                Hop::Known
            } else {
                Hop::Follow
            }
        };
        let visit = run.fetcher.visit(&self.url, &self.validators, &check);
        if matches!(visit.result, Ok(_) | Err(Miss::NotModified)) {
            run.downloaded.insert(visit.landed.as_str());
        }
        visit
    }
}
