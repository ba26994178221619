use std::time::Duration;

use wuzzy_crawl::{CrawlConfig, Fetcher, Miss};
use wuzzy_testkit::{Reply, Site, wait_until};

use crate::{at, config, fetch, fetcher, gaps, paths};

fn robots(text: &str) -> Reply {
    Reply::ok("text/plain", text)
}

fn site_with(robots: Reply) -> Site {
    let site = Site::start();
    site.serve("/robots.txt", robots).page("/a", "A", "a").page("/secret", "Secret", "s");
    site
}

#[test]
fn a_forbidden_url_is_never_requested_and_the_file_is_read_once() {
    let (site, fetcher) = (site_with(robots("User-agent: wuzzybot/1.0\rDisallow: /secret")), fetcher());
    assert_eq!(fetcher.page(&at(&site, "/secret")).unwrap_err(), Miss::Forbidden);
    fetcher.page(&at(&site, "/a")).unwrap();
    assert_eq!(paths(&site), ["/robots.txt", "/a"]);
}

#[test]
fn a_4xx_means_no_rules() {
    for status in [400, 401, 403, 404, 410] {
        let site = site_with(Reply::status(status).body("User-agent: *\nDisallow: /"));
        assert!(fetch(&site, "/a").is_ok(), "{status}");
    }
}

#[test]
fn an_empty_file_means_no_rules_whatever_its_coding() {
    assert!(fetch(&site_with(robots("").header("content-encoding", "gzip")), "/a").is_ok());
}

#[test]
fn a_5xx_or_429_means_nothing_is_fetched_for_now() {
    for status in [429, 500, 503] {
        let (site, fetcher) = (site_with(Reply::status(status)), fetcher());
        let miss = fetcher.page(&at(&site, "/a")).unwrap_err();
        assert_eq!(miss, Miss::RobotsUnavailable(Box::new(Miss::Http(status))));
        assert!(miss.is_transient() && !miss.withdraws());
        assert_eq!(site.hits("/a"), 0);

        site.serve("/robots.txt", Reply::status(404));
        wait_until("the failure to be forgotten", || fetcher.page(&at(&site, "/a")).is_ok());
    }
}

#[test]
fn a_challenge_in_its_place_opens_nothing() {
    for challenge in [
        Reply::status(202).header("x-amzn-waf-action", "challenge"),
        Reply::status(403).header("cf-mitigated", "challenge"),
        Reply::html("<title>Just a moment...</title>"),
    ] {
        let site = site_with(challenge);
        assert_eq!(fetch(&site, "/a").unwrap_err(), Miss::RobotsUnavailable(Box::new(Miss::Challenge)));
        assert_eq!(site.hits("/a"), 0);
    }
}

#[test]
fn a_timeout_means_the_same() {
    let site = site_with(Reply::status(404));
    site.handle("/robots.txt", |_| {
        std::thread::sleep(Duration::from_secs(3));
        Reply::status(404)
    });
    let fetcher = Fetcher::new(&CrawlConfig { timeout: Duration::from_millis(200), ..config() });
    assert_eq!(fetcher.page(&at(&site, "/a")).unwrap_err(), Miss::RobotsUnavailable(Box::new(Miss::Timeout)));
    assert_eq!(site.hits("/a"), 0);
}

#[test]
fn redirected_rules_belong_to_the_origin_that_was_asked() {
    let other = site_with(Reply::status(404));
    for hop in 1..5 {
        other.serve(&format!("/{hop}"), Reply::redirect(&format!("/{}", hop + 1)));
    }
    other.serve("/5", robots("User-agent: *\nDisallow: /secret"));
    let (site, fetcher) = (site_with(Reply::redirect(&other.url("/1"))), fetcher());
    assert_eq!(fetcher.page(&at(&site, "/secret")).unwrap_err(), Miss::Forbidden);
    assert!(fetcher.page(&at(&other, "/secret")).is_ok());
}

#[test]
fn endless_redirects_mean_no_rules() {
    let site = site_with(Reply::redirect("/robots.txt"));
    assert!(fetch(&site, "/a").is_ok());
    assert_eq!(site.hits("/robots.txt"), 6);
}

#[test]
fn a_huge_file_is_read_past_500_kib() {
    let padding = |kib: usize| "Disallow: /0123456789abcdef01234\n".repeat(kib * 32);
    let site =
        site_with(robots(&format!("User-agent: *\n{}Disallow: /secret\n{}", padding(500), padding(2000))));
    let fetcher = fetcher();
    assert_eq!(fetcher.page(&at(&site, "/secret")).unwrap_err(), Miss::Forbidden);
    assert!(fetcher.page(&at(&site, "/a")).is_ok());
}

#[test]
fn crawl_delay_spaces_every_request_from_every_thread() {
    let (site, fetcher) = (site_with(robots("User-agent: *\nCrawl-delay: 0.15")), fetcher());
    site.serve("/hop", Reply::redirect("/a"));
    std::thread::scope(|threads| {
        threads.spawn(|| fetcher.page(&at(&site, "/hop")).unwrap());
        threads.spawn(|| fetcher.sitemap_urls(&at(&site, "/"), 1).unwrap_err());
    });
    assert_eq!(gaps(&site).len(), 3);
    assert!(gaps(&site).iter().all(|gap| *gap >= Duration::from_millis(150)), "{:?}", gaps(&site));
}

#[test]
fn a_long_crawl_delay_defers_the_host() {
    let site = site_with(robots("User-agent: *\nCrawl-delay: 3600"));
    assert!(matches!(fetch(&site, "/a"), Err(Miss::Deferred(wait)) if wait.as_secs() > 3000));
    assert_eq!(paths(&site), ["/robots.txt"]);
}
