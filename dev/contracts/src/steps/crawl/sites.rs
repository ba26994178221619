//! The sites that the crawling scenarios describe.

use std::{
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread::sleep,
    time::Duration,
};

use cucumber::{gherkin::Step, given, when};
use flate2::{Compression, write::GzEncoder};
use wuzzy_testkit::{PATIENCE, Reply, Seen, Site, article, wait_until};

use super::{Crawls, fill, is_for_page};
use crate::World;

const SLOW: Duration = Duration::from_millis(400);

fn linking(title: &str, extra: &str, links: &[impl AsRef<str>]) -> Reply {
    let anchors: String = links.iter().map(|link| format!("<a href='{0}'>{0}</a> ", link.as_ref())).collect();
    Reply::html(article(title, &format!("About {title}. {anchors}{extra}")))
}

/// `answer` is a kind of page and its links, or a status with its `Location` or `after SECONDS`.
fn reply(answer: &str, seen: &Seen) -> Reply {
    let words: Vec<&str> = answer.split_whitespace().collect();
    let (page, rest) = (|extra| linking(&seen.path, extra, &words[1..]), &words[1..]);
    match words[0] {
        "page" => page(""),
        "noindex" => page("<meta name=robots content=noindex>"),
        "copy" => linking("a copy", "", rest),
        "titled" => Reply::html(article(rest[0], "Only its title changes.")),
        "says" => Reply::html(article("Said", &rest.join(" "))),
        "anchored" => Reply::html(article("Anchored", &format!("</p><h2 id={}>Usage</h2><p>", rest[0]))),
        "canonical" => Reply::html(article("Copy", &format!("<link rel=canonical href={}>", rest[0]))),
        "stamped" => Reply::html(article(&seen.path, &format!("Stamped.<!-- {:?} -->", seen.at))),
        "noted" => Reply::html(article("Noted", &format!("</p><div hidden><p>{}</p></div><p>", rest[0]))),
        "rewritten" => {
            Reply::html(format!("<title>New {}</title><p>{}", seen.path, "Quite other words. ".repeat(9)))
        }
        "treatise" => {
            Reply::html(format!("<title>Treatise</title><p>{}", "Gannets plunge steeply. ".repeat(100)))
        }
        "maintenance" => {
            let head = if rest == ["noindex"] { "<meta name=robots content=noindex>" } else { "" };
            let notice =
                "We are making improvements, and expect to be back shortly. Please do come again later.";
            Reply::html(format!(
                "<title>Maintenance</title>{head}<p>{notice}<p>{} at {:?}",
                seen.path, seen.at
            ))
        }
        "challenge" => page("<script id=\"anubis_challenge\" type=application/json>{}</script>"),
        "mitigated" => page("").header("cf-mitigated", "challenge"),
        "about-challenges" => page("<code>id=\"anubis_challenge\"</code>"),
        "text" => Reply::ok(
            "text/plain",
            format!("Notes for a crawler, at {}.\n{}", seen.path, "Plain words. ".repeat(9)),
        ),
        "alternate" => page(&format!("<link rel=alternate type=text/markdown href={}>", rest[0])),
        "tagged" => match format!("W/\"{}\"", rest.len()) {
            tag if seen.headers.get("if-none-match") == Some(&tag) => Reply::status(304),
            tag => page("").header("etag", &tag),
        },
        "markdown" => Reply::ok("text/markdown", format!("# {}\n\n{}", seen.path, "Some words. ".repeat(10))),
        "zip" => Reply::ok("application/zip", "PK"),
        "thin" => Reply::html("<p>Back soon."),
        "unreadable" => Reply::html("<div>".repeat(100_000)),
        "refresh" => Reply::html(format!("<meta http-equiv=refresh content='0; url={}'>", rest[0])),
        "shell" => Reply::html("<div id=app></div><script src=/app.js></script>"),
        "slow" | "stalls" => {
            sleep(if words[0] == "slow" { SLOW } else { PATIENCE });
            page("")
        }
        status => match (Reply::status(status.parse().expect("a status or a kind of page")), rest) {
            (reply, ["after", seconds]) => reply.header("retry-after", seconds),
            (reply, [location]) => reply.header("location", location),
            (reply, _) => reply,
        },
    }
}

/// Each row is a path and its answers in order, of which the last repeats.
#[given(regex = r"^(?:a site to crawl|the crawled site changes):$")]
#[when("the crawled site changes:")]
fn site(world: &mut World, step: &Step) {
    for row in &step.table().expect("a table of paths and answers").rows {
        let answers: Vec<String> = fill(world, &row[1]).split(", ").map(str::to_owned).collect();
        let asked = AtomicUsize::new(0);
        let answer =
            move |seen: &Seen| reply(&answers[asked.fetch_add(1, SeqCst).min(answers.len() - 1)], seen);
        world.site().handle(&row[0], answer);
    }
}

#[given(regex = r#"^its robots.txt has the rule "(.*)"$"#)]
#[when(regex = r#"^its robots.txt has the rule "(.*)"$"#)]
fn robots(world: &mut World, rule: String) {
    world.site().serve("/robots.txt", Reply::ok("text/plain", format!("User-agent: *\n{rule}\n")));
}

/// Each entry is a path, or `path@lastmod`.
#[given(regex = r#"^its sitemap lists "(.*)"$"#)]
#[when(regex = r#"^its sitemap lists "(.*)"$"#)]
fn sitemap(world: &mut World, entries: String) {
    let entry = |entry: &str| {
        let (path, lastmod) = entry.split_once('@').unwrap_or((entry, ""));
        let lastmod = lastmod.replace("now", &chrono::Utc::now().to_rfc3339());
        format!("<url><loc>{}</loc><lastmod>{lastmod}</lastmod></url>", world.site().url(path))
    };
    let entries: String = entries.split(' ').map(entry).collect();
    world.site().serve("/sitemap.xml", Reply::ok("application/xml", format!("<urlset>{entries}</urlset>")));
}

/// The second of two gzip members is cut off.
#[given(regex = r"^its sitemap breaks off after (/\S*)$")]
fn broken_sitemap(world: &mut World, path: String) {
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    write!(file, "<urlset><url><loc>{path}</loc></url>").unwrap();
    let whole = file.finish().unwrap();
    world.site().serve("/sitemap.xml", Reply::ok("application/xml", [&whole[..], &whole[..12]].concat()));
}

#[given(regex = r"^its sitemap is an index of (\d+) others$")]
fn sitemap_index(world: &mut World, count: usize) {
    let files: String = (0..count).map(|file| format!("<sitemap><loc>/{file}.xml</loc></sitemap>")).collect();
    world
        .site()
        .serve("/sitemap.xml", Reply::ok("application/xml", format!("<sitemapindex>{files}</sitemapindex>")));
}

#[given(regex = r"^a site whose every page links to (.*)$")]
fn trap(world: &mut World, next: String) {
    world.site().otherwise(move |seen| {
        let number: u32 = seen.path.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0);
        let children = |prefix| (1..=3).map(|child| format!("{prefix}{}", number * 3 + child)).collect();
        let links: Vec<String> = match next.as_str() {
            "the next month" => vec![format!("/month/{}", number + 1)],
            "more filters" => children("/shop?filter="),
            "a relative folder" => vec!["docs/".to_owned()],
            "a longer name" => vec![format!("{}{}", seen.path, "x".repeat(500))],
            "three children" => children("/"),
            other => panic!("no trap links to {other}"),
        };
        linking("a trap", "", &links)
    });
}

/// Each site's `/` links to `/1`, `/2` and so on, and any path is a page.
#[given(regex = r"^(\d+) sites of (\d+) pages(?:, (.*))?$")]
fn sites(world: &mut World, count: usize, pages: usize, manner: String) {
    let served = Arc::new(AtomicUsize::new(0));
    let allowed = Arc::clone(&world.state::<Crawls>().answers_allowed);
    allowed.store(if manner == "which pause halfway" { pages / 2 } else { usize::MAX }, SeqCst);
    let start = |number: usize| {
        let (site, served, manner) = (Site::start(), Arc::clone(&served), manner.clone());
        let allowed = Arc::clone(&allowed);
        site.otherwise(move |seen| {
            if !is_for_page(seen) {
                return Reply::status(404);
            }
            let served_before = served.fetch_add(1, SeqCst);
            wait_until("the pause to end", || served_before < allowed.load(SeqCst));
            let wait_for = |total| wait_until("the other sites", || served.load(SeqCst) >= total);
            match manner.as_str() {
                "none of which answers until all have been asked" => wait_for(count),
                "the first of which answers only when the others are done" if number == 0 => {
                    wait_for((count - 1) * pages + 1);
                }
                "the first of which is slow" if number == 0 => sleep(SLOW),
                "which refuse all but their first" if served_before > 0 => return Reply::status(503),
                _ => {}
            }
            let links: Vec<String> =
                (1..pages).filter(|_| seen.path == "/").map(|page| format!("/{page}")).collect();
            linking(&seen.path, "", &links)
        });
        site
    };
    let crawls = world.state::<Crawls>();
    (crawls.sites, crawls.pages_per_site) = ((0..count).map(start).collect(), pages);
}
