use wuzzy_crawl::{Hop, Miss, Validators};
use wuzzy_testkit::{Reply, Site};

use crate::{at, fetch, fetcher};

#[test]
fn five_hops_are_followed_and_both_ends_are_reported() {
    let site = Site::start();
    for (hop, status) in [302, 301, 302, 303, 307, 308].into_iter().enumerate() {
        site.serve(&format!("/d/{hop}"), Reply::status(status).header("location", &format!("{}#f", hop + 1)));
    }
    site.page("/d/6", "End", "end");
    let visit = |path| fetcher().visit(&at(&site, path), &Validators::default(), &|_| Hop::Follow);

    let five = visit("/d/1");
    assert_eq!((five.asked.path(), five.moved, five.status), ("/d/1", false, Some(200)));
    assert_eq!(five.result.unwrap().url, at(&site, "/d/6"));
    assert!(visit("/d/5").moved);
    assert_eq!(visit("/d/0").result.unwrap_err(), Miss::RedirectLoop);
}

#[test]
fn a_loop_ends_at_its_first_repeat() {
    let site = Site::start();
    site.serve("/a", Reply::redirect("/b")).serve("/b", Reply::redirect("/a"));
    assert_eq!(fetch(&site, "/a").unwrap_err(), Miss::RedirectLoop);
    assert_eq!(site.hits("/a"), 1);
}

#[test]
fn a_location_may_be_unencoded_but_must_be_fetchable() {
    let site = Site::start();
    site.serve("/old", Reply::redirect("/café au lait")).page("/caf%C3%A9%20au%20lait", "Café", "c");
    assert!(fetch(&site, "/old").is_ok());
    let with_credentials = site.url("/").replace("//", "//user:secret@");
    for reply in
        [Reply::status(301), Reply::redirect("mailto:a@example.test"), Reply::redirect(&with_credentials)]
    {
        site.serve("/bad", reply);
        assert!(matches!(fetch(&site, "/bad"), Err(Miss::BadRedirect(_))));
    }
}

#[test]
fn each_hop_is_checked_against_the_scope_and_its_own_robots_txt() {
    let (site, other) = (Site::start(), Site::start());
    site.serve("/away", Reply::redirect(&other.url("/x")));
    let visit = fetcher().visit(&at(&site, "/away"), &Validators::default(), &|_| Hop::OutOfScope);
    assert_eq!(visit.result.unwrap_err(), Miss::OutOfScope(other.url("/x")));
    assert!(other.requests().is_empty());

    other.serve("/robots.txt", Reply::ok("text/plain", "User-agent: *\nDisallow: /x"));
    assert_eq!(fetch(&site, "/away").unwrap_err(), Miss::Forbidden);
    assert_eq!(other.hits("/x"), 0);
}
