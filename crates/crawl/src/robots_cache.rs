//! Fetches each origin's robots.txt once, and remembers it for a while.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use crate::body::{MIB, decoded, read_at_most};
use crate::http::{Client, MAX_REDIRECTS, Response, redirect_target};
use crate::robots::Robots;
use crate::{Host, MAX_WAIT, Miss, challenge};

/// RFC 9309 allows a day. An hour lets a site's owner stop a long crawl.
const LIFETIME: Duration = Duration::from_secs(60 * 60);
/// Hosts remembered beside those of the seeds.
const OTHER_HOSTS: usize = 1024;

struct Reading {
    expires_at: Instant,
    result: Result<Arc<Robots>, Miss>,
}

/// Of a host's http and its https robots.txt.
type Readings = [Option<Reading>; 2];

pub(crate) struct RobotsCache {
    /// How long a failure stands, so that a thousand URLs do not each ask a broken site again.
    failure_lifetime: Duration,
    max_hosts: usize,
    /// The inner lock is held while fetching: one host's callers wait for one request, others for none.
    hosts: Mutex<HashMap<Host, Arc<Mutex<Readings>>>>,
}

impl RobotsCache {
    /// A crawl visits its seeds' hosts side by side, so there is room for each.
    pub fn new(failure_lifetime: Duration, seeds: usize) -> Self {
        Self { failure_lifetime, max_hosts: seeds + OTHER_HOSTS, hosts: Mutex::default() }
    }

    /// The rules for the URL's scheme, host and port, as of `now`.
    pub fn rules_for(&self, client: &Client, url: &Url, now: Instant) -> Result<Arc<Robots>, Miss> {
        let (slot, scheme) = (self.slot(Host::of(url)), usize::from(url.scheme() == "https"));
        let mut readings = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let current = |scheme: usize| readings[scheme].as_ref().filter(|reading| now < reading.expires_at);
        if let Some(reading) = current(scheme) {
            return reading.result.clone();
        }
        // Both schemes share one clock, so neither file may shorten the other's delay.
        let other = current(1 - scheme).and_then(|reading| reading.result.as_ref().ok());
        let result =
            load(client, url, other.map_or(Duration::ZERO, |robots| robots.crawl_delay)).map(Arc::new);
        let lifetime = match &result {
            Ok(_) => LIFETIME,
            Err(Miss::Deferred(_) | Miss::Interrupted(_)) => return result,
            Err(_) => self.failure_lifetime,
        };
        readings[scheme] = Some(Reading { expires_at: Instant::now() + lifetime, result: result.clone() });
        result
    }

    fn slot(&self, host: Host) -> Arc<Mutex<Readings>> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        if hosts.len() > self.max_hosts {
            hosts.retain(|_, slot| Arc::strong_count(slot) > 1);
        }
        Arc::clone(hosts.entry(host).or_default())
    }
}

fn load(client: &Client, page: &Url, least_delay: Duration) -> Result<Robots, Miss> {
    let mut address = page.clone();
    address.set_path("/robots.txt");
    address.set_query(None);
    if let Some(file) = client.pacer.kept_robots(&address)? {
        return Ok(Robots::parse(&file));
    }
    let file = fetch(client, address.clone())?;
    let robots = Robots::parse(&file);
    client.pacer.set_crawl_delay(&Host::of(page), robots.crawl_delay.max(least_delay))?;
    if robots.crawl_delay > MAX_WAIT {
        client.pacer.keep_robots(&address, &file)?;
    }
    Ok(robots)
}

/// The file, which is empty if the site has none.
fn fetch(client: &Client, mut url: Url) -> Result<Vec<u8>, Miss> {
    let unavailable = |cause| Miss::RobotsUnavailable(Box::new(cause));
    for hop in 0..=MAX_REDIRECTS {
        let response = client.get(&url, []).map_err(|miss| match miss {
            Miss::Deferred(_) | Miss::Interrupted(_) => miss,
            // These are true of the site itself, and say more than that its robots.txt is missing.
            Miss::Private(_) | Miss::Network(_) if hop == 0 => miss,
            _ => unavailable(miss),
        })?;
        match (redirect_target(&url, &response), response.status().as_u16()) {
            // What a bot filter sends says nothing of the site's rules.
            _ if challenge::is_in_headers(response.headers()) => return Err(unavailable(Miss::Challenge)),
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
    if challenge::is_in_body(&file, None) {
        return Err(Miss::Challenge);
    }
    if file.len() as u64 == MIB {
        // Half a rule would say something that its author did not.
        file.truncate(file.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(0));
    }
    // Stopping closes sockets, which can look like the end of the file.
    client.check_running().map(|()| file)
}

#[cfg(test)]
mod tests {
    use ureq::unversioned::resolver::DefaultResolver;
    use wuzzy_testkit::{Reply, Site};

    use super::*;
    use crate::guard::Guard;
    use crate::{Clearance, CrawlConfig, LocalPacer};

    fn client() -> Client {
        let config = CrawlConfig { host_interval: Duration::ZERO, ..CrawlConfig::default() };
        let guard = Guard::new(DefaultResolver::default(), true, &[]);
        Client::new(&config, guard, Arc::new(LocalPacer::new(&config)))
    }

    #[test]
    fn a_file_is_trusted_for_an_hour_and_never_after() {
        let (site, client, cache) = (Site::start(), client(), RobotsCache::new(Duration::ZERO, 0));
        let page = site.url("/a").parse().unwrap();
        let allows = |at| cache.rules_for(&client, &page, at).map(|robots| robots.allows(&page));
        let before = Instant::now();
        assert_eq!(allows(before), Ok(true));

        site.serve("/robots.txt", Reply::ok("text/plain", "User-agent: *\nDisallow: /a"));
        assert_eq!(allows(before + LIFETIME - Duration::from_secs(1)), Ok(true));
        assert_eq!(site.hits("/robots.txt"), 1);
        assert_eq!(allows(Instant::now() + LIFETIME), Ok(false));

        site.serve("/robots.txt", Reply::status(500));
        assert!(matches!(allows(Instant::now() + LIFETIME), Err(Miss::RobotsUnavailable(_))));
    }

    #[test]
    fn each_scheme_has_its_own_rules_and_the_longer_delay_holds_for_both() {
        let (site, client, cache) = (Site::start(), client(), RobotsCache::new(Duration::ZERO, 0));
        let (page, now) = (site.url("/a").parse().unwrap(), Instant::now());
        let https = Robots::parse(b"User-agent: *\nDisallow: /\nCrawl-delay: 3600");
        cache.slot(Host::of(&page)).lock().unwrap()[1] =
            Some(Reading { expires_at: now + LIFETIME, result: Ok(Arc::new(https)) });
        assert!(cache.rules_for(&client, &page, now).unwrap().allows(&page));
        assert!(
            matches!(client.pacer.begin_request(&Host::of(&page)), Ok(Clearance::After(wait)) if wait > MAX_WAIT)
        );
    }

    #[test]
    fn a_crawl_of_many_seeds_forgets_none_of_their_files() {
        let (site, client) = (Site::start(), client());
        let page = site.url("/a").parse().unwrap();
        let others = || (0..2000).map(|n| Host::of(&format!("http://{n}.test/").parse().unwrap()));
        let reads_with = |seeds| {
            let (cache, before) = (RobotsCache::new(Duration::ZERO, seeds), site.hits("/robots.txt"));
            for _ in 0..2 {
                cache.rules_for(&client, &page, Instant::now()).unwrap();
                others().for_each(|host| drop(cache.slot(host)));
            }
            site.hits("/robots.txt") - before
        };
        assert_eq!([2001, 0].map(reads_with), [1, 2]);
    }
}
