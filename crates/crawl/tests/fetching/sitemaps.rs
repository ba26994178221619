use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use wuzzy_crawl::Miss;
use wuzzy_testkit::{Reply, Site};

use crate::{at, fetcher, gzip, paths};

fn listing(root: &str, item: &str, urls: &[&str]) -> String {
    let items: String = urls.iter().map(|url| format!("<{item}><loc>{url}</loc></{item}>")).collect();
    format!("<{root}>{items}</{root}>")
}

fn sitemap(urls: &[&str]) -> Reply {
    Reply::ok("application/xml", listing("urlset", "url", urls))
}

fn index(urls: &[&str]) -> Reply {
    Reply::ok("application/xml", listing("sitemapindex", "sitemap", urls))
}

fn listed(site: &Site, path: &str) -> Result<Vec<String>, Miss> {
    Ok(fetcher().sitemap_urls(&at(site, path), 100)?.iter().map(|url| url.path().to_owned()).collect())
}

#[test]
fn robots_txt_names_the_sitemaps_on_any_host() {
    let (site, cdn) = (Site::start(), Site::start());
    let robots = format!("Sitemap: {}\nUser-agent: *\nDisallow: /no\nsitemap: /b.txt", cdn.url("/a.xml"));
    site.serve("/robots.txt", Reply::ok("text/plain", robots));
    cdn.serve("/a.xml", sitemap(&[&site.url("/1"), &site.url("/no"), &cdn.url("/elsewhere")]));
    site.serve("/b.txt", Reply::ok("text/plain", format!("{}\n{}", site.url("/1"), site.url("/2"))));
    assert_eq!(listed(&site, "/docs/").unwrap(), ["/1", "/2"]);
    assert_eq!(site.hits("/sitemap.xml"), 0);
    assert_eq!(listed(&site, "/b.xml"), Err(Miss::NoSitemap));
}

#[test]
fn the_usual_place_is_tried_only_if_allowed_and_html_is_no_sitemap() {
    let site = Site::start();
    site.serve("/sitemap.xml", sitemap(&["/1"]));
    assert_eq!(listed(&site, "/").unwrap(), ["/1"]);
    site.page("/sitemap.xml", "Not found", "<a href='/1'>Home</a>");
    assert_eq!(listed(&site, "/"), Err(Miss::NoSitemap));
    site.serve("/robots.txt", Reply::ok("text/plain", "User-agent: *\nDisallow: /sitemap"));
    assert_eq!(listed(&site, "/"), Err(Miss::Forbidden));
    assert_eq!(site.hits("/sitemap.xml"), 2);
}

#[test]
fn compression_is_told_by_the_bytes() {
    let (site, xml) = (Site::start(), listing("urlset", "url", &["/1"]));
    for reply in [
        Reply::ok("application/gzip", xml.clone()),
        Reply::ok("text/html", gzip(&xml)),
        Reply::ok("application/gzip", gzip(&xml)).header("content-encoding", "gzip"),
        Reply::ok("text/xml", gzip(gzip(&xml))).header("content-encoding", "gzip"),
    ] {
        site.serve("/sitemap.xml.gz", reply);
        assert_eq!(listed(&site, "/sitemap.xml.gz").unwrap(), ["/1"]);
    }
}

#[test]
fn an_index_may_nest_list_itself_and_have_broken_children() {
    let site = Site::start();
    site.serve("/sitemap.xml", index(&["/sitemap.xml", "/500.xml", "/junk.xml", "/nested.xml", "/a.xml"]));
    site.serve("/500.xml", Reply::status(500))
        .serve("/junk.xml", Reply::ok("text/xml", &b"\x1f\x8b\xff"[..]));
    site.serve("/nested.xml", index(&["/sitemap.xml", "/b.xml"]));
    site.serve("/a.xml", sitemap(&["/1"])).serve("/b.xml", sitemap(&["/2"]));
    assert_eq!(listed(&site, "/").unwrap(), ["/1", "/2"]);
    assert_eq!(site.hits("/sitemap.xml"), 1);
}

#[test]
fn a_busy_answer_gets_a_second_try() {
    let (site, asked) = (Site::start(), AtomicBool::new(false));
    site.handle(
        "/sitemap.xml",
        move |_| if asked.swap(true, SeqCst) { sitemap(&["/1"]) } else { Reply::status(429) },
    );
    assert_eq!(listed(&site, "/").unwrap(), ["/1"]);
}

#[test]
fn endless_nesting_stops() {
    let site = Site::start();
    site.serve("/robots.txt", Reply::status(404)).otherwise(|seen| index(&[&format!("/x{}", seen.path)]));
    assert_eq!(listed(&site, "/"), Err(Miss::NoSitemap));
    assert_eq!(paths(&site).last().unwrap(), "/x/x/x/sitemap.xml");
}

#[test]
fn reading_stops_at_50_mb_unpacked_and_keeps_what_it_has() {
    let mut file = gzip("<urlset><url><loc>/1</loc></url>");
    file.extend(gzip(" ".repeat(1 << 20)).repeat(51));
    file.extend(gzip("<url><loc>/2</loc></url></urlset>"));
    let site = Site::start();
    site.serve("/sitemap.xml", Reply::ok("text/xml", file));
    assert_eq!(listed(&site, "/").unwrap(), ["/1"]);
}
