//! Tells a host that is down from a few bad URLs, so that a crawl does not wait out thousands of them in turn.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use url::Url;
use wuzzy_crawl::{CrawlConfig, Miss, Visit};

const DISTINCT_URLS: usize = 5;

/// A host's unbroken run of refusals and silences.
#[derive(Default)]
pub(super) struct Outage {
    since: Option<Instant>,
    urls: HashSet<Url>,
}

impl Outage {
    /// Takes note of a visit. Returns whether several URLs have now failed this way for as long as one URL
    /// would be retried.
    pub fn note<T>(&mut self, visit: &Visit<T>, config: &CrawlConfig) -> bool {
        match &visit.result {
            Err(Miss::Timeout | Miss::Network(_) | Miss::RobotsUnavailable(_) | Miss::Http(429 | 503)) => {
                if self.urls.len() < DISTINCT_URLS {
                    self.urls.insert(visit.asked.clone());
                }
                let patience: Duration = config.patience().iter().sum();
                self.since.get_or_insert_with(Instant::now).elapsed() >= patience
                    && self.urls.len() == DISTINCT_URLS
            }
            _ if visit.status.is_some() => {
                *self = Self::default();
                false
            }
            _ => false,
        }
    }
}
