use wuzzy_canonicalize::{Extraction, Format, Procedure};
use wuzzy_crawl::{CrawlConfig, Fetcher, Hop, Miss, Page, Validators};
use wuzzy_testkit::{Reply, Site, article};

use crate::{at, config, fetch, fetcher};

fn links(page: &Page) -> Vec<&str> {
    page.links.iter().map(|url| url.path()).collect()
}

#[test]
fn every_request_is_honest_and_accepts_the_same() {
    let site = Site::start();
    site.serve("/", Reply::redirect("/a")).page("/a", "A", "a");
    fetch(&site, "/").unwrap();
    fetcher().sitemap_urls(&at(&site, "/"), 1).unwrap_err();
    assert_eq!(site.requests().len(), 5);
    for seen in site.requests() {
        assert_eq!(seen.headers["user-agent"], config().user_agent);
        assert_eq!(seen.headers["accept"], "text/html,application/xhtml+xml,*/*;q=0.8");
    }
}

#[test]
fn links_resolve_against_the_first_base_and_the_final_url() {
    let site = Site::start();
    let anchors = "<a href='x#1'>x</a> <a href='x#2'>x</a> <a href=' ../y\n'>y</a> <a href='mailto:a@b.test'>m</a> \
                   <a href='javascript:go()'>j</a> <a rel='ugc NoFollow' href='/unvouched'>u</a>";
    site.serve("/start", Reply::redirect("/a/b/page")).page("/a/b/page", "T", anchors);
    assert_eq!(links(&fetch(&site, "/start").unwrap()), ["/a/b/x", "/a/y"]);
    site.page(
        "/a/b/page",
        "T",
        &format!("<base target=_top><base href='../v2/'><base href='/no/'>{anchors}"),
    );
    assert_eq!(links(&fetch(&site, "/start").unwrap()), ["/a/v2/x", "/a/y"]);
}

#[test]
fn robots_directives_come_from_tags_and_from_every_header() {
    let site = Site::start();
    for (tag, headers, indexed, followed) in [
        ("<meta name=ROBOTS content=NOINDEX>", &[][..], false, true),
        ("<meta name=WuzzyBot content=none>", &[], false, false),
        ("<meta name=otherbot content=none>", &["otherbot: none"], true, true),
        ("", &["otherbot: noindex", "nofollow"], true, false),
        ("<meta name=robots content=all>", &["noarchive", "WUZZYBOT: noindex"], false, true),
    ] {
        let reply = Reply::html(article("T", &format!("{tag}<a href=/next>next</a>")));
        site.serve("/", headers.iter().fold(reply, |reply, value| reply.header("X-Robots-Tag", value)));
        let page = fetch(&site, "/").unwrap();
        assert_eq!(
            (page.content().is_ok(), !page.links.is_empty()),
            (indexed, followed),
            "{tag} {headers:?}"
        );
    }
}

#[test]
fn validators_go_back_verbatim_and_only_when_given() {
    let (site, date) = (Site::start(), "Saturday, 02-Jan-27 08:00:00 GMT");
    site.handle("/", move |seen| match seen.headers.contains_key("if-none-match") {
        true => Reply::status(304),
        false => Reply::html(article("T", "t")).header("etag", "W/\"v1\"").header("last-modified", date),
    });
    let validators = fetch(&site, "/").unwrap().validators;
    let visit = |validators| fetcher().visit(&at(&site, "/"), validators, &|_| Hop::Follow).result;
    assert_eq!(visit(&validators).unwrap_err(), Miss::NotModified);
    let sent = site.requests().pop().unwrap().headers;
    assert_eq!((&*sent["if-none-match"], &*sent["if-modified-since"]), ("W/\"v1\"", date));

    site.serve("/", Reply::status(304));
    assert_eq!(visit(&Validators::default()).unwrap_err(), Miss::Http(304));
}

#[test]
fn a_declared_legacy_charset_takes_the_second_article_procedure() {
    let site = Site::start();
    let latin1: Vec<u8> = article("T", "café").chars().map(|c| c as u8).collect();
    site.serve("/declared", Reply::ok("text/html; charset=ISO-8859-1", latin1.clone()));
    site.serve("/silent", Reply::html(latin1));
    assert!(fetch(&site, "/declared").unwrap().content().unwrap().markdown.contains("café"));
    let articles = Fetcher::new(&CrawlConfig { extraction: Extraction::Article, ..config() });
    let page = articles.page(&at(&site, "/declared")).unwrap();
    assert_eq!(page.outcome.procedure, Procedure::CharsetV1);
    assert!(page.content().unwrap().markdown.contains("café"));
    assert_eq!(articles.page(&at(&site, "/silent")).unwrap().outcome.procedure, Procedure::V1);
}

#[test]
fn a_script_shell_is_thin_however_long_its_notice() {
    let site = Site::start();
    let notice = "<noscript><strong>This application does not work properly unless JavaScript is enabled. \
                  Please turn it on and reload the page to continue.</strong></noscript>";
    for notice in ["", notice] {
        site.serve(
            "/",
            Reply::html(format!("<body>{notice}<div id=app></div><script src=/app.js></script>")),
        );
        assert_eq!(fetch(&site, "/").unwrap().content().unwrap_err(), Miss::NeedsScript);
    }
    site.page("/", "T", "JavaScript is a language.<script></script>");
    assert!(fetch(&site, "/").unwrap().content().is_ok());
}

#[test]
fn markdown_is_a_page_and_html_names_its_alternate() {
    let site = Site::start();
    site.serve("/x.md", Reply::ok("text/markdown", format!("# X\n\n[link](/y) {}", "word ".repeat(20))));
    site.page("/x", "X", "<link rel=alternate type=text/markdown href=x.md>");
    let markdown = fetch(&site, "/x.md").unwrap();
    assert!(markdown.format == Format::Markdown && markdown.content().is_ok());
    assert_eq!(markdown.links, [at(&site, "/y")]);
    assert_eq!(fetch(&site, "/x").unwrap().markdown_alternates, [at(&site, "/x.md")]);
}
