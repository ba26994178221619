//! Pages to search, served by a site and taken in by the real commands.

use chrono::Utc;
use cucumber::{gherkin::Step, given, then, when};
use wuzzy_testkit::{Reply, Site, repository};

use crate::World;

#[derive(Default)]
pub struct Pages {
    manual: String,
    /// A second host, and the moment before its page was fetched.
    pub second: Option<(Site, String)>,
}

/// The rows of a step's table, without its header.
pub fn rows(step: &Step) -> &[Vec<String>] {
    &step.table.as_ref().expect("the step has a table").rows[1..]
}

fn crawl(world: &World, urls: impl IntoIterator<Item = String>) {
    let run = wuzzy_testkit::run(world.wuzzy().command("wuzzy-cli").args(["crawl", "--all"]).args(urls));
    assert!(run.stdout.contains("created"), "{run:?}");
}

fn index(world: &World, urls: impl IntoIterator<Item = String>) {
    crawl(world, urls);
    world.wuzzy().cli(&["embed"]).succeeds();
}

fn serve_markdown(world: &World, path: &str, markdown: &str) -> [String; 1] {
    [world.site().serve(path, Reply::ok("text/markdown", markdown)).url(path)]
}

#[given(regex = "^these pages have been (crawled|indexed):$")]
fn these_pages(world: &mut World, stage: String, step: &Step) {
    let urls = rows(step).iter().map(|row| world.site().page(&row[0], &row[1], &row[2]).url(&row[0]));
    if stage == "indexed" { index(world, urls) } else { crawl(world, urls) }
}

#[given(regex = r"^(\d+) pages about widgets have been (crawled|indexed)$")]
fn widgets(world: &mut World, count: usize, stage: String) {
    let urls = (0..count).map(|page| {
        // Many pages tie, which paging must order the same way every time.
        let text = format!("The widget {page} comes in sizes. {}", "Widgets again. ".repeat(1 + page % 4));
        world.site().page(&format!("/widget/{page}"), "Catalogue", &text).url(&format!("/widget/{page}"))
    });
    if stage == "indexed" { index(world, urls) } else { crawl(world, urls) }
}

#[given("a page about a widget on a second host has been indexed")]
fn second_host(world: &mut World) {
    let (site, before) = (Site::start(), Utc::now() - chrono::Duration::milliseconds(1));
    index(
        world,
        [site.page("/elsewhere", "Elsewhere", "A widget among many other longer words.").url("/elsewhere")],
    );
    world.state::<Pages>().second = Some((site, before.to_rfc3339()));
}

#[given("these pages of a second host have been indexed:")]
fn second_host_pages(world: &mut World, step: &Step) {
    let site = Site::start();
    index(world, rows(step).iter().map(|row| site.page(&row[0], &row[1], &row[2]).url(&row[0])));
}

#[given(regex = r"^a page at (\S+) with (\d+) sections about gadgets has been indexed$")]
fn long_page(world: &mut World, path: String, sections: usize) {
    let markdown: String =
        (0..sections).map(|number| format!("## Gadget {number}\n\nGadget, gadget.\n\n")).collect();
    index(world, serve_markdown(world, &path, &markdown));
}

#[given(
    regex = r#"^a long manual at (\S+) has been indexed, whose section "(.*)" under "(.*)" ends in "(.*)"$"#
)]
fn manual(world: &mut World, path: String, section: String, chapter: String, ending: String) {
    let prose = "Ünusual letters and 字 make bytes and characters differ. ".repeat(15);
    let manual = format!(
        "# Manual\n\n{prose}\n\nMore: {prose}\n\n## {chapter}\n\n{prose}\n\n### {section}\n\n{prose}A \0 and a {ending}\n\n## End\n\n{prose}\n"
    );
    index(world, serve_markdown(world, &path, &manual));
    world.state::<Pages>().manual = manual;
}

#[when(regex = r#"^the manual's "(.*)" becomes "(.*)", and it is crawled$"#)]
fn edit_manual(world: &mut World, old: String, new: String) {
    let manual = world.state::<Pages>().manual.replace(&old, &new);
    crawl(world, serve_markdown(world, "/manual", &manual));
}

#[when(regex = r#"^the site drops (\S+) and rewrites (\S+) as "(.*)", and both are crawled$"#)]
fn drop_and_rewrite(world: &mut World, dropped: String, rewritten: String, text: String) {
    let site = world.site().serve(&dropped, Reply::status(410)).page(&rewritten, "Rewritten", &text);
    crawl(world, [site.url(&dropped), site.url(&rewritten)]);
}

#[given(regex = r"^the site in (\S+) has been indexed from (\S+)$")]
fn saved_site(world: &mut World, folder: String, seed: String) {
    world.site().serve_folder(repository(folder));
    index(world, [world.site().url(&seed)]);
}

#[given("the reference manual has been indexed")]
fn reference_manual(world: &mut World) {
    let statuses: String =
        (1..100).map(|n| format!("<tr><td>{n}<td>Fault number {n}, which is rare")).collect();
    let prose = "This paragraph says at some length what the example below is for. ".repeat(12);
    let code = "step_by_step(with_these, arguments)\n".repeat(20);
    let examples = format!(
        "<!doctype html><title>Examples</title><main><h1>Examples</h1><p>{prose}Run it like this:</p>
         <pre>{code}frobnicate_all()</pre><h2>Faults</h2><table><tr><th>Exit status<th>Meaning{statuses}</table></main>"
    );
    world.site().serve("/examples", Reply::html(examples));
    for page in ["settings", "commands", "upgrading"] {
        let html = std::fs::read(repository(format!("fixtures/search/reference/{page}.html"))).unwrap();
        world.site().serve(&format!("/{page}"), Reply::html(html));
    }
    index(world, ["/upgrading", "/settings", "/commands", "/examples"].map(|path| world.site().url(path)));
}

#[when(regex = r"^a page at (\S+) of (\d+) megabytes of unique words is indexed$")]
fn unique_words(world: &mut World, path: String, megabytes: usize) {
    let word =
        |number: usize| (0..7).map(move |place| char::from(b'a' + (number / 26_usize.pow(place) % 26) as u8));
    let words: String = (0..megabytes * 125_000).flat_map(|number| word(number).chain([' '])).collect();
    crawl(world, serve_markdown(world, &path, &format!("# Overture\n\n{words}")));
    world.run = world.wuzzy().cli(&["embed"]).succeeds();
}

#[then(regex = r"^the search tables take up less than (\d+) megabytes$")]
fn search_tables(world: &mut World, megabytes: u64) {
    let bytes = world.wuzzy().db().execute(
        "SELECT sum(pg_total_relation_size(name))
         FROM unnest('{chunked_pages, chunks, chunk_terms, segments, postings}'::regclass[]) name",
    );
    assert!(bytes.parse::<u64>().unwrap() < megabytes * 1_000_000, "{bytes}");
}

#[then(regex = r#"^it prints a warning that says "(.*)"$"#)]
fn warning(world: &mut World, text: String) {
    assert!(world.run.stderr.contains(&text), "{:?}", world.run);
}

#[given("the store was indexed by an earlier analyser")]
fn earlier_analyser(world: &mut World) {
    world.wuzzy().db().execute("UPDATE search_build SET analyser_version = analyser_version - 1");
}
