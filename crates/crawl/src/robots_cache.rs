//! Fetches each origin's robots.txt once, and remembers it for a while.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::{Origin, Url};

use crate::body::{MIB, decoded, read_at_most};
use crate::http::{Client, MAX_REDIRECTS, Response, redirect_target};
use crate::robots::Robots;
use crate::{Host, MAX_WAIT, Miss, Validators};

/// RFC 9309 allows a day. An hour lets a site's owner stop a long crawl.
const LIFETIME: Duration = Duration::from_secs(60 * 60);
const MAX_ORIGINS: usize = 1024;

struct Reading {
    expires_at: Instant,
    result: Result<Arc<Robots>, Miss>,
}

pub(crate) struct RobotsCache {
    /// How long a failure stands, so that a thousand URLs do not each ask a broken site again.
    failure_lifetime: Duration,
    /// The inner lock is held while fetching: one origin's callers wait for one request, others for none.
    origins: Mutex<HashMap<Origin, Arc<Mutex<Option<Reading>>>>>,
}

impl RobotsCache {
    pub fn new(failure_lifetime: Duration) -> Self {
        Self { failure_lifetime, origins: Mutex::default() }
    }

    /// The rules for the URL's scheme, host and port.
    pub fn rules_for(&self, client: &Client, url: &Url) -> Result<Arc<Robots>, Miss> {
        let slot = {
            let mut origins = self.origins.lock().unwrap_or_else(PoisonError::into_inner);
            if origins.len() > MAX_ORIGINS {
                origins.retain(|_, slot| Arc::strong_count(slot) > 1);
            }
            Arc::clone(origins.entry(url.origin()).or_default())
        };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reading) = slot.as_ref().filter(|reading| Instant::now() < reading.expires_at) {
            return reading.result.clone();
        }
        let result = load(client, url).map(Arc::new);
        let lifetime = match &result {
            Ok(_) => LIFETIME,
            Err(Miss::Deferred(_) | Miss::Interrupted(_)) => Duration::ZERO,
            Err(_) => self.failure_lifetime,
        };
        *slot = Some(Reading { expires_at: Instant::now() + lifetime, result: result.clone() });
        result
    }
}

fn load(client: &Client, page: &Url) -> Result<Robots, Miss> {
    let mut address = page.clone();
    address.set_path("/robots.txt");
    address.set_query(None);
    if let Some(file) = client.pacer.kept_robots(&address)? {
        return Ok(Robots::parse(&file));
    }
    let file = fetch(client, address.clone())?;
    let robots = Robots::parse(&file);
    client.pacer.set_crawl_delay(&Host::of(page), robots.crawl_delay)?;
    if robots.crawl_delay > MAX_WAIT {
        client.pacer.keep_robots(&address, &file)?;
    }
    Ok(robots)
}

/// The file, which is empty if the site has none.
fn fetch(client: &Client, mut url: Url) -> Result<Vec<u8>, Miss> {
    let unavailable = |cause| Miss::RobotsUnavailable(Box::new(cause));
    for hop in 0..=MAX_REDIRECTS {
        let response = client.get(&url, &Validators::default()).map_err(|miss| match miss {
            Miss::Deferred(_) | Miss::Interrupted(_) => miss,
            // These are true of the site itself, and say more than that its robots.txt is missing.
            Miss::Private(_) | Miss::Network(_) if hop == 0 => miss,
            _ => unavailable(miss),
        })?;
        match (redirect_target(&url, &response), response.status().as_u16()) {
            (Some(Ok(target)), _) => url = target,
            (_, 200..300) => return read(client, response).map_err(unavailable),
            (_, status @ (429 | 500..)) => return Err(unavailable(Miss::Http(status))),
            _ => break,
        }
    }
    Ok(Vec::new())
}

fn read(client: &Client, response: Response) -> Result<Vec<u8>, Miss> {
    let mut file = read_at_most(&mut decoded(response)?, MIB)?;
    if file.len() as u64 == MIB {
        // Half a rule would say something that its author did not.
        file.truncate(file.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(0));
    }
    // Stopping closes sockets, which can look like the end of the file.
    client.check_running().map(|()| file)
}
