use std::time::{Duration, SystemTime};

use wuzzy_crawl::{CrawlConfig, Fetcher, MAX_PAUSE, Miss};
use wuzzy_testkit::{Reply, Site, wait_until};

use crate::{at, config, fetcher, gaps};

/// Gets `reply`, then asks the same host for another page.
fn after(reply: Reply) -> (Result<(), Miss>, Duration) {
    let (site, fetcher) = (Site::start(), fetcher());
    site.serve("/busy", reply).page("/other", "Other", "o");
    assert!(fetcher.page(&at(&site, "/busy")).unwrap_err().is_transient());
    (fetcher.page(&at(&site, "/other")).map(drop), gaps(&site).pop().unwrap())
}

#[test]
fn a_429_or_503_pauses_the_whole_host() {
    let (result, gap) = after(Reply::status(429).header("retry-after", "1"));
    assert!(result.is_ok() && gap >= Duration::from_secs(1), "{gap:?}");
    for junk in ["-1", "soon"] {
        let (result, gap) = after(Reply::status(503).header("retry-after", junk));
        assert!(result.is_ok() && gap >= config().retry_delay, "{gap:?}");
    }
}

#[test]
fn a_long_pause_is_bounded_and_not_sat_out() {
    let next_week = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(7 * 24 * 3600));
    let (result, _) = after(Reply::status(503).header("retry-after", &next_week));
    assert!(matches!(result, Err(Miss::Deferred(wait)) if wait <= MAX_PAUSE), "{result:?}");
}

#[test]
fn stopping_ends_a_wait() {
    let site = Site::start();
    let fetcher = Fetcher::new(&CrawlConfig { host_interval: Duration::from_secs(59), ..config() });
    std::thread::scope(|threads| {
        let waiting = threads.spawn(|| fetcher.page(&at(&site, "/a")));
        wait_until("robots.txt to be asked for", || site.hits("/robots.txt") == 1);
        fetcher.stop();
        assert!(matches!(waiting.join().unwrap(), Err(Miss::Interrupted(_))));
    });
    assert_eq!(site.hits("/a"), 0);
}
