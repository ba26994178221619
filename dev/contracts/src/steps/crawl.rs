//! Steps that run crawls, and look at what the sites saw and what was stored.

mod etiquette;
mod forms;
mod pages;
mod render;
mod sites;
mod sources;
mod workers;

use std::{
    net::TcpListener,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use cucumber::{given, then, when};
use wuzzy_testkit::{OutsidePostgres, Running, Seen, Site, wait_until};

use crate::World;

#[derive(Default)]
struct Crawls {
    /// Beside the scenario's own site.
    sites: Vec<Site>,
    pages_per_site: usize,
    /// How many requests the scenario's site had seen when the last crawl began.
    seen_before: usize,
    /// The sites hold back their answers to any further requests for pages, until this is raised.
    answers_allowed: Arc<AtomicUsize>,
    workers: Vec<Running>,
    /// Dropped after the workers, which must not reach whoever gets these ports next.
    silent_hosts: Vec<TcpListener>,
}

/// Fills in `{site}` and its `{host}`, the further `{sites}`, and the `{first}` of those.
fn fill(world: &mut World, text: &str) -> String {
    let sites: Vec<String> = world.state::<Crawls>().sites.iter().map(|site| site.url("")).collect();
    let text = text
        .replace("{sites}", &sites.join(" "))
        .replace("{first}", sites.first().map_or("", String::as_str));
    world.fill(&text.replace("{host}", world.site().url("").trim_start_matches("http://")))
}

fn is_for_page(seen: &Seen) -> bool {
    !matches!(seen.path.as_str(), "/robots.txt" | "/sitemap.xml")
        && !["/llms.txt", "/llms-full.txt"].iter().any(|list| seen.path.ends_with(list))
}

fn sorted(list: &str) -> Vec<&str> {
    let mut items: Vec<&str> = list.split_whitespace().collect();
    items.sort_unstable();
    items
}

/// The rows of a one-column query, with the site's origin left out of URLs.
fn select(world: &World, query: &str) -> String {
    world.wuzzy().db().execute(query).replace(&world.site().url(""), "")
}

#[when(regex = r"^I crawl `(.*)`$")]
fn crawl(world: &mut World, arguments: String) {
    world.state::<Crawls>().seen_before = world.site().requests().len();
    let arguments = shlex::split(&fill(world, &arguments)).expect("quotes are balanced");
    let mut command = world.wuzzy().command("wuzzy-cli");
    world.run = wuzzy_testkit::run(command.env("CRAWL_RETRY_DELAY_MS", "10").arg("crawl").args(arguments));
}

#[when("the worker does what is due")]
fn drain(world: &mut World) {
    world.state::<Crawls>().seen_before = world.site().requests().len();
    world.run = world.wuzzy().cli(&["worker", "--once"]).succeeds();
}

#[when(regex = r"^(\d+) crawls of the sites run at once$")]
fn crawl_at_once(world: &mut World, count: usize) {
    let command = fill(world, "crawl {sites}");
    let arguments: Vec<&str> = command.split(' ').collect();
    let crawls: Vec<Running> = (0..count).map(|_| world.wuzzy().spawn(&arguments)).collect();
    for mut crawl in crawls {
        crawl.finish().succeeds();
    }
}

#[when(regex = r"^a crawl of the site gets (SIGTERM|SIGKILL) while (\S+) is being fetched$")]
fn crawl_is_stopped(world: &mut World, signal: String, path: String) {
    let mut crawl = world.wuzzy().spawn(&["crawl", &world.site().url("")]);
    wait_until("the page to be asked for", || world.site().hits(&path) > 0);
    match signal.as_str() {
        "SIGKILL" => crawl.kill(),
        _ => assert_eq!(crawl.terminate().code, Some(130)),
    }
}

/// The server puts off writing its log for as long as it may, as a busy disk would.
#[then(regex = r"^a crawl of the sites, during which Postgres crashes, reports and stores (\d+) pages$")]
fn crawl_through_a_crash(world: &mut World, pages: u64) {
    let mut postgres = OutsidePostgres::create();
    postgres.execute("ALTER SYSTEM SET wal_writer_delay = '10s'");
    postgres.execute("ALTER SYSTEM SET bgwriter_lru_maxpages = 0");
    postgres.execute("SELECT pg_reload_conf()");
    world.set("DATABASE_URL", postgres.url()).wuzzy().cli(&["migrate"]).succeeds();
    let stored =
        |postgres: &OutsidePostgres| postgres.execute("SELECT count(*) FROM documents").parse::<u64>();
    let seed = fill(world, "{first}");
    let mut crawl = world.wuzzy().spawn(&["crawl", &seed, "--json"]);
    wait_until("half the pages to be stored", || stored(&postgres) == Ok(pages / 2));
    postgres.crash();
    postgres.start();
    world.state::<Crawls>().answers_allowed.store(usize::MAX, SeqCst);
    let report = crawl.finish().succeeds().json();
    assert_eq!((report["created"].as_u64(), stored(&postgres)), (Some(pages), Ok(pages)), "{report}");
}

#[given(regex = r"^the file (\S+) holds `(.*)` with a byte order mark and CRLF$")]
fn saved_file(world: &mut World, name: String, text: String) {
    let text = format!("\u{feff}{}\r\n\r\n", fill(world, &text));
    std::fs::write(world.wuzzy().folder().join(name), text).expect("the folder is writable");
}

#[when(regex = r"^(\d+) seconds have passed for every host$")]
fn time_passes(world: &mut World, seconds: u32) {
    world.wuzzy().db().execute(&format!(
        "UPDATE host_clocks SET answered_at = answered_at - interval '{seconds} s';
         UPDATE kept_robots SET fetched_at = fetched_at - interval '{seconds} s';
         UPDATE paid_urls SET due_at = due_at - interval '{seconds} s'"
    ));
}

/// Counts that are not named must be zero.
#[then(regex = r"^the crawl counts (.*)$")]
fn counts(world: &mut World, expected: String) {
    let line = world.run.stdout.lines().next().unwrap_or_default();
    let counts: Vec<&str> = line.split("  ").filter(|count| !count.ends_with(" 0")).collect();
    assert_eq!(counts.join(", "), expected, "{:?}", world.run);
}

fn asked_for(world: &mut World) -> Vec<String> {
    let before = world.state::<Crawls>().seen_before;
    world.site().requests().into_iter().skip(before).filter(is_for_page).map(|seen| seen.path).collect()
}

#[then(regex = r#"^the crawl asked for "(.*)"$"#)]
fn asked_for_exactly(world: &mut World, paths: String) {
    assert_eq!(sorted(&asked_for(world).join(" ")), sorted(&paths), "{:?}", world.run);
}

#[then(regex = r"^the crawl made (\d+) requests for pages$")]
fn request_count(world: &mut World, count: usize) {
    assert_eq!(asked_for(world).len(), count, "{:?}", world.run);
}

#[then(regex = r"^the site has had (\d+) requests in all$")]
fn all_requests(world: &mut World, count: usize) {
    assert_eq!(world.site().requests().len(), count, "{:?}", world.site().requests());
}

#[then(regex = r"^the sites were asked for ([\d, and]+) pages$")]
fn requests_per_site(world: &mut World, counts: String) {
    let expected: Vec<usize> = counts.split([',', ' ']).filter_map(|word| word.parse().ok()).collect();
    let pages = |site: &Site| site.requests().into_iter().filter(is_for_page).count();
    assert_eq!(world.state::<Crawls>().sites.iter().map(pages).collect::<Vec<_>>(), expected);
}

#[then("every request named WuzzyBot")]
fn honest(world: &mut World) {
    assert!(world.site().requests().iter().all(|seen| seen.headers["user-agent"].starts_with("WuzzyBot/")));
}

fn gaps(site: &Site) -> Vec<Duration> {
    site.requests().windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

#[then(regex = r"^no site saw two requests within (\d+) ms$")]
fn spacing(world: &mut World, millis: u64) {
    let own = gaps(world.site());
    let shortest = world.state::<Crawls>().sites.iter().flat_map(gaps).chain(own).min();
    assert!(shortest >= Some(Duration::from_millis(millis)), "{shortest:?}");
}

#[then(regex = r"^the site's last request came at least (\d+) ms after the one before$")]
fn last_gap(world: &mut World, millis: u64) {
    let gaps = gaps(world.site());
    assert!(gaps.last() >= Some(&Duration::from_millis(millis)), "{gaps:?}");
}

#[then(regex = r#"^the (\w+) index holds "(.*)"$"#)]
fn holds(world: &mut World, slug: String, paths: String) {
    let paths = fill(world, &paths);
    assert_eq!(sorted(&held_by(world, &slug)), sorted(&paths), "{:?}", world.run);
}

#[then(regex = r#"^the (\w+) index comes to hold "(.*)"$"#)]
fn comes_to_hold(world: &mut World, slug: String, paths: String) {
    wait_until(&paths, || sorted(&held_by(world, &slug)) == sorted(&paths));
}

fn held_by(world: &World, slug: &str) -> String {
    let held = format!(
        "SELECT url FROM documents d JOIN memberships ON document_id = d.id JOIN indexes ON number = index_number
         WHERE slug = '{slug}' AND withdrawn_at IS NULL"
    );
    select(world, &held)
}

#[then(regex = r#"^the fetch log of (\S+) reads "(.*)"$"#)]
fn log_reads(world: &mut World, path: String, expected: String) {
    let query = format!(
        "SELECT string_agg(concat_ws(' ', http_status, 'to ' || final_url, skipped_reason, error), ', ' ORDER BY id)
         FROM fetch_log WHERE url = '{}'",
        world.site().url(&path)
    );
    assert_eq!(select(world, &query), expected);
}

#[then(regex = r"^(/\S*) has (\d+) snapshots?$")]
fn snapshots(world: &mut World, path: String, count: u64) {
    let rows =
        format!("snapshots JOIN documents d ON d.id = document_id WHERE url = '{}'", world.site().url(&path));
    assert_eq!(world.wuzzy().db().count(&rows), count);
}

/// Every page that the scenarios describe has that word.
#[then(regex = r"^a search of the crawled pages gives (\d+) results$")]
fn search_gives(world: &mut World, count: usize) {
    world.wuzzy().cli(&["embed"]).succeeds();
    let found = world.wuzzy().cli(&["search", "crawler", "--json"]).succeeds().json();
    assert_eq!(found["results"].as_array().map(Vec::len), Some(count), "{found}");
}

/// Only the mark that the crawl sets. A page is embedded after it has been indexed.
#[when("every stored page has been indexed and embedded")]
fn nothing_waits(world: &mut World) {
    world.wuzzy().db().execute("UPDATE memberships SET stale = false");
}

#[then(regex = r"^(\d+) pages wait to be indexed and embedded$")]
fn waiting(world: &mut World, count: u64) {
    let db = world.wuzzy().db();
    assert_eq!(db.count("memberships WHERE stale"), count);
}
