//! Steps for saved sources, the crawl of a buyer's site, and the outcomes of URLs.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Reply, article, wait_until};

use super::{Crawls, fill, select, workers::OWNER};
use crate::World;

#[when(regex = r"^the (\w+) index orders (\d+) pages of the site at (\S+)(?:, every (\w+))?$")]
fn order_site(world: &mut World, slug: String, pages: u32, place: String, every: String) {
    let site = if place.starts_with('/') { world.site().url(&place) } else { fill(world, &place) };
    let mut order = json!({ "name": slug, "owner": OWNER, "site": site, "maxPages": pages });
    if !every.is_empty() {
        order["refreshEvery"] = every.into();
    }
    world.api().post("/indexes", &order).expect(201);
}

#[when(regex = r"^the (\w+) index is topped up by (\d+) pages?$")]
fn top_up(world: &mut World, slug: String, pages: u32) {
    world.api().post(&format!("/indexes/{slug}/urls"), &json!({ "maxPages": pages })).expect(200);
}

fn status(world: &mut World, slug: &str) -> Value {
    world.api().get(&format!("/indexes/{slug}")).expect(200).json()
}

#[then(
    regex = r"^the (\w+) index has paid for (\d+) snapshots? and (\d+) pages? of checks, and has (\d+) left$"
)]
fn account(world: &mut World, slug: String, snapshots: u64, checks: u64, balance: u64) {
    let status = status(world, &slug);
    let expected = (&json!({ "snapshots": snapshots, "checks": checks }), &json!(balance));
    assert_eq!((&status["spent"], &status["balance"]), expected, "{status}");
}

#[then(regex = r#"^work for the (\w+) index (?:is complete|stopped because "(.*)")$"#)]
fn stopped(world: &mut World, slug: String, cause: String) {
    let status = status(world, &slug);
    let reason = status["stopReason"].as_str().unwrap_or_default();
    assert!(reason.contains(&cause) && reason.is_empty() == cause.is_empty(), "{status}");
}

#[when("no source is due any more")]
fn all_run(world: &mut World) {
    wait_until("the sources to run", || world.wuzzy().db().count("sources WHERE due_at <= now()") == 0);
}

/// The sites give each worker ten answers, so however late a kill comes, pages are left for the next worker.
#[when(regex = r"^(\d+) workers in turn are killed once they have added a page$")]
fn kill_repeatedly(world: &mut World, count: usize) {
    let allowed = Arc::clone(&world.state::<Crawls>().answers_allowed);
    let db = world.wuzzy().db();
    for turn in 1..=count {
        allowed.store(10 * turn, SeqCst);
        let (before, mut worker) = (db.count("memberships"), world.wuzzy().spawn(&["worker"]));
        wait_until("a page to join", || db.count("memberships") > before);
        worker.kill();
        let books = "SELECT snapshots = (SELECT count(*) FROM memberships) FROM balances";
        assert_eq!(db.execute(books), "t");
        // Spares the wait for its leases to expire.
        db.execute("DELETE FROM url_leases");
    }
    allowed.store(usize::MAX, SeqCst);
}

#[then(regex = r#"^the stored text of (/\S*) comes to have "(.*)"$"#)]
fn text_comes(world: &mut World, path: String, words: String) {
    let text = format!(
        "SELECT convert_from(markdown, 'UTF8') FROM documents d JOIN snapshots s ON s.id = snapshot_id WHERE url = '{}'",
        world.site().url(&path)
    );
    wait_until(&words, || select(world, &text).contains(&words));
}

#[given(regex = r"^(/\S*) links to (/\S*), with nofollow in its header$")]
fn nofollow_header(world: &mut World, path: String, link: String) {
    let page = Reply::html(article("Closed", &format!("<a href={link}>On</a>")));
    world.site().serve(&path, page.header("x-robots-tag", "nofollow").header("etag", "\"1\""));
}

/// Each row is a path, its outcome, and words from the rest of the answer.
#[then("`status URL` tells:")]
fn outcomes(world: &mut World, step: &cucumber::gherkin::Step) {
    for row in &step.table().expect("a table of outcomes").rows {
        let url = if row[0].starts_with('/') { world.site().url(&row[0]) } else { fill(world, &row[0]) };
        let told = world.wuzzy().cli(&["status", &url]).succeeds().stdout;
        assert!(told.starts_with(&row[1]) && told.contains(&fill(world, &row[2])), "{row:?}: {told}");
    }
}

#[then(regex = r#"^it remarks "(.*)"$"#)]
fn remarks(world: &mut World, words: String) {
    assert!(world.run.stderr.contains(&words), "{:?}", world.run);
}
