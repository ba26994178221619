//! The fetcher against sites that each test starts on loopback.

mod fetching {
    mod bodies;
    mod guard;
    mod pages;
    mod pauses;
    mod redirects;
    mod robots;
    mod sitemaps;
}

use std::io::Write;
use std::time::Duration;

use url::Url;
use wuzzy_crawl::{CrawlConfig, Fetcher, Miss, Page, parse_url};
use wuzzy_testkit::Site;

/// No spacing, short retries, and loopback allowed.
fn config() -> CrawlConfig {
    CrawlConfig {
        host_interval: Duration::ZERO,
        retry_delay: Duration::from_millis(50),
        allow_private: true,
        ..CrawlConfig::default()
    }
}

fn fetcher() -> Fetcher {
    Fetcher::new(&config())
}

fn at(site: &Site, path: &str) -> Url {
    parse_url(&site.url(path)).unwrap()
}

fn fetch(site: &Site, path: &str) -> Result<Page, Miss> {
    fetcher().page(&at(site, path))
}

fn paths(site: &Site) -> Vec<String> {
    site.requests().into_iter().map(|seen| seen.path).collect()
}

/// The time between each request and the next.
fn gaps(site: &Site) -> Vec<Duration> {
    site.requests().windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
