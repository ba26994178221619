//! Tells a host that is down from a few bad URLs, so that a crawl does not wait for thousands of them to fail.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use url::Url;
use wuzzy_crawl::{CrawlConfig, Miss, Visit};

const DISTINCT_URLS: usize = 5;

/// The hosts whose latest visits all met refusal or silence.
pub(super) struct Outages {
    /// As long as one URL would be retried.
    patience: Duration,
    hosts: Mutex<HashMap<String, Failing>>,
}

struct Failing {
    since: Instant,
    urls: HashSet<Url>,
}

impl Outages {
    pub fn new(config: &CrawlConfig) -> Self {
        Self { patience: config.patience().iter().sum(), hosts: Mutex::default() }
    }

    /// Takes note of a visit. Returns whether its host is down: several URLs have failed, for long enough.
    pub fn note<T>(&self, visit: &Visit<T>) -> bool {
        let (mut hosts, host) = (self.hosts(), visit.asked.authority());
        match &visit.result {
            Err(
                Miss::Timeout
                | Miss::Network(_)
                | Miss::RobotsUnavailable(_)
                | Miss::Challenge
                | Miss::Http(429 | 503),
            ) => {
                let begin = || Failing { since: Instant::now(), urls: HashSet::new() };
                let Failing { since, urls } = hosts.entry(host.to_owned()).or_insert_with(begin);
                if urls.len() < DISTINCT_URLS {
                    urls.insert(visit.asked.clone());
                }
                urls.len() == DISTINCT_URLS && since.elapsed() >= self.patience
            }
            _ => {
                if visit.status.is_some() {
                    hosts.remove(host);
                }
                false
            }
        }
    }

    /// Forgets the hosts that are no longer being crawled.
    pub fn retain(&self, is_crawled: impl Fn(&str) -> bool) {
        self.hosts().retain(|host, _| is_crawled(host));
    }

    fn hosts(&self) -> MutexGuard<'_, HashMap<String, Failing>> {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
