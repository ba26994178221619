//! When a host may be sent its next request.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use crate::{CrawlConfig, Host, Miss};

/// The longest wait that a fetch sits out. Past it the fetch ends as [`Miss::Deferred`].
pub const MAX_WAIT: Duration = Duration::from_secs(60);
/// The longest pause that a 429 or 503 can cause.
pub const MAX_PAUSE: Duration = Duration::from_secs(60 * 60);

/// Whether a request may go out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clearance {
    /// Send it, then call [`Pacer::end_request`].
    Now,
    /// Ask again after this long.
    After(Duration),
}

/// What a host's answer means for its pace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// Anything but 429 and 503, no answer included.
    Ordinary,
    /// 429 or 503, with its `Retry-After` if that made sense, cut to [`MAX_PAUSE`].
    Busy(Option<Duration>),
}

/// Keeps the clock of each host, for one process or for many.
///
/// The gap runs from a host's answer to the next request. Counted from the sending instead, a request
/// that was delayed on its way would arrive too close to the next.
pub trait Pacer: Send + Sync {
    /// Clears a request to the host if its gap and any pause have passed, and no other request is under way.
    fn begin_request(&self, host: &Host) -> Result<Clearance, Miss>;
    /// Starts the gap and, if the host was busy, a pause: as asked, or a backoff of up to [`MAX_WAIT`].
    fn end_request(&self, host: &Host, answer: Answer) -> Result<(), Miss>;
    /// Widens the host's gap to what its robots.txt asks for.
    fn set_crawl_delay(&self, host: &Host, delay: Duration) -> Result<(), Miss>;

    /// Refuses a URL that is never to be asked for, even at the end of a redirect.
    fn admit(&self, _url: &Url) -> Result<(), Miss> {
        Ok(())
    }

    /// Keeps, for up to a day, a robots.txt whose `Crawl-delay` is over [`MAX_WAIT`]. Otherwise every
    /// run would spend the one request that it may make on reading it again.
    fn keep_robots(&self, _address: &Url, _file: &[u8]) -> Result<(), Miss> {
        Ok(())
    }

    /// What [`Pacer::keep_robots`] has for this address.
    fn kept_robots(&self, _address: &Url) -> Result<Option<Vec<u8>>, Miss> {
        Ok(None)
    }
}

/// A [`Pacer`] for one process.
pub struct LocalPacer {
    config: CrawlConfig,
    clocks: Mutex<HashMap<Host, Clock>>,
}

#[derive(Default)]
struct Clock {
    in_flight: bool,
    answered_at: Option<Instant>,
    crawl_delay: Duration,
    pause: Duration,
    busy_answers: u32,
}

impl LocalPacer {
    /// Spaces requests by the configured interval.
    pub fn new(config: &CrawlConfig) -> Self {
        Self { config: config.clone(), clocks: Mutex::default() }
    }

    fn clocks(&self) -> MutexGuard<'_, HashMap<Host, Clock>> {
        self.clocks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pacer for LocalPacer {
    fn begin_request(&self, host: &Host) -> Result<Clearance, Miss> {
        let mut clocks = self.clocks();
        let clock = clocks.entry(host.clone()).or_default();
        let gap = self.config.host_interval.max(clock.crawl_delay);
        let wait = match clock.answered_at {
            _ if clock.in_flight => gap,
            Some(at) => gap.max(clock.pause).saturating_sub(at.elapsed()),
            None => Duration::ZERO,
        };
        clock.in_flight |= wait.is_zero();
        Ok(if wait.is_zero() { Clearance::Now } else { Clearance::After(wait) })
    }

    fn end_request(&self, host: &Host, answer: Answer) -> Result<(), Miss> {
        let mut clocks = self.clocks();
        let clock = clocks.entry(host.clone()).or_default();
        let running = clock.answered_at.map_or(Duration::ZERO, |at| clock.pause.saturating_sub(at.elapsed()));
        (clock.in_flight, clock.answered_at) = (false, Some(Instant::now()));
        (clock.busy_answers, clock.pause) = match answer {
            Answer::Ordinary => (0, running),
            Answer::Busy(asked) => {
                // Answers to requests that were already under way count as one.
                let count = clock.busy_answers + u32::from(running.is_zero());
                (count, asked.unwrap_or(self.config.backoff(count).min(MAX_WAIT)).max(running))
            }
        };
        Ok(())
    }

    fn set_crawl_delay(&self, host: &Host, delay: Duration) -> Result<(), Miss> {
        self.clocks().entry(host.clone()).or_default().crawl_delay = delay;
        Ok(())
    }
}
