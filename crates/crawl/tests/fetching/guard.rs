//! Whatever the guard does, nothing here can reach anything but the test's own sites.

use std::net::SocketAddr;
use std::sync::Arc;

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use wuzzy_crawl::{CrawlConfig, Fetcher, LocalPacer, Miss, parse_url};
use wuzzy_testkit::{Reply, Site};

use crate::{at, config};

fn guarded() -> CrawlConfig {
    CrawlConfig { allow_private: false, ..config() }
}

/// Answers every name with one site's address.
#[derive(Debug)]
struct StandIn(SocketAddr);

impl Resolver for StandIn {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let mut found = self.empty();
        found.push(self.0);
        Ok(found)
    }
}

#[test]
fn a_private_literal_is_refused_before_any_request() {
    let (site, fetcher) = (Site::start(), Fetcher::new(&guarded()));
    let refused = Miss::Private("127.0.0.1".to_owned());
    assert_eq!(fetcher.page(&at(&site, "/")).unwrap_err(), refused);
    assert_eq!(fetcher.sitemap_urls(&at(&site, "/"), 1).unwrap_err(), refused);
    assert!(!refused.is_transient() && site.requests().is_empty());
}

#[test]
fn a_name_that_resolves_to_a_private_address_is_refused_even_as_a_seed() {
    let site = Site::start();
    site.page("/", "T", "t");
    let (address, url) =
        (at(&site, "/").authority().parse().unwrap(), parse_url("http://name.test/").unwrap());
    let fetch = |config: CrawlConfig| {
        let pacer = Arc::new(LocalPacer::new(&config));
        Fetcher::with_resolver(&config, std::slice::from_ref(&url), pacer, StandIn(address)).page(&url)
    };
    assert_eq!(fetch(guarded()).unwrap_err(), Miss::Private("name.test".to_owned()));
    assert!(site.requests().is_empty());
    assert!(fetch(config()).is_ok());
}

#[test]
fn a_trusted_seed_cannot_send_the_crawler_to_another_port() {
    let (seed, other) = (Site::start(), Site::start());
    let fetcher = || Fetcher::trusting(&guarded(), &[at(&seed, "/")]);
    seed.page("/", "T", "t").serve("/away", Reply::redirect(&other.url("/")));
    seed.serve("/robots.txt", Reply::ok("text/plain", format!("Sitemap: {}", other.url("/sitemap.xml"))));
    assert!(fetcher().page(&at(&seed, "/")).is_ok());
    assert!(matches!(fetcher().page(&at(&seed, "/away")), Err(Miss::Private(_))));
    assert!(matches!(fetcher().sitemap_urls(&at(&seed, "/"), 1), Err(Miss::Private(_))));

    seed.serve("/robots.txt", Reply::redirect(&other.url("/robots.txt")));
    assert!(matches!(fetcher().page(&at(&seed, "/")), Err(Miss::RobotsUnavailable(_))));
    assert!(other.requests().is_empty());
}
