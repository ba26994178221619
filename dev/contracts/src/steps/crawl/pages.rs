//! Steps that look at a stored page: its snapshots, their text and their captures.

use cucumber::{given, then, when};

use super::select;
use crate::World;

/// An expression over the document `d` at this path and its current snapshot `s`.
fn current(world: &World, path: &str, expression: &str) -> String {
    let url = world.site().url(path);
    select(
        world,
        &format!(
            "SELECT {expression} FROM documents d JOIN snapshots s ON s.id = d.snapshot_id WHERE url = '{url}'"
        ),
    )
}

#[then(regex = r"^(/\S*) is at snapshot (\d+), made by the (document|article) procedure$")]
fn is_at(world: &mut World, path: String, number: u32, procedure: String) {
    let protocol = if procedure == "article" { "crawl" } else { "document" };
    assert_eq!(
        current(world, &path, "number || ' ' || protocol"),
        format!("{number} wuzzy/{protocol}-experimental")
    );
}

#[then(regex = r"^every page comes to be read by the (document|article) procedure$")]
fn all_read_by(world: &mut World, procedure: String) {
    let others = format!("documents WHERE extraction <> '{procedure}'");
    wuzzy_testkit::wait_until("every page to be read again", || world.wuzzy().db().count(&others) == 0);
}

#[then(regex = r#"^the stored text of (/\S*) (has|lacks) "(.*)"$"#)]
fn text_has(world: &mut World, path: String, verb: String, words: String) {
    let text = current(world, &path, "convert_from(markdown, 'UTF8')");
    assert!(!text.is_empty() && text.contains(&words) == (verb == "has"), "{text}");
}

#[then(regex = r#"^the (title|anchors|canonical URL) of (/\S*) (?:is|are) "(.*)"$"#)]
fn detail_is(world: &mut World, detail: String, path: String, expected: String) {
    let column = match detail.as_str() {
        "title" => "title",
        "anchors" => "array_to_string(anchor_names, ' ')",
        _ => "canonical_url",
    };
    assert_eq!(current(world, &path, column), expected);
}

#[then(regex = r"^(/\S*) has (\d+) captures?, with that of its snapshot$")]
fn captures(world: &mut World, path: String, count: u32) {
    let found =
        "(SELECT count(*) || ' ' || bool_or(raw_hash = s.raw_hash) FROM captures WHERE document_id = d.id)";
    assert_eq!(current(world, &path, found), format!("{count} true"));
}

#[then(regex = r"^(\d+) pages? waits? to be indexed$")]
fn stale(world: &mut World, count: u64) {
    assert_eq!(world.wuzzy().db().count("memberships WHERE stale"), count);
}

#[when(regex = r"^(\d+) (hours|days) have passed for every page$")]
fn time_passes(world: &mut World, count: u32, unit: String) {
    let times = [
        ("documents", "checked_at withdrawn_at held_since"),
        ("frontier", "checked_at"),
        ("sources", "due_at round_began_at last_run_at"),
        ("captures", "superseded_at"),
        ("robots_checks", "checked_at due_at"),
    ];
    for (table, columns) in times {
        let earlier: Vec<_> =
            columns.split(' ').map(|it| format!("{it} = {it} - interval '{count} {unit}'")).collect();
        world.wuzzy().db().execute(&format!("UPDATE {table} SET {}", earlier.join(", ")));
    }
}

/// The release's backup names the port that its site had then.
#[given("its pages are those of the crawled site")]
fn move_restored_pages(world: &mut World) {
    let origin = world.site().url("");
    let host = origin.trim_start_matches("http://");
    let moved = format!("url = regexp_replace(url, '^http://[^/]+', '{origin}')");
    world.wuzzy().cli(&["migrate"]).succeeds();
    world.wuzzy().db().execute(&format!(
        "UPDATE documents SET {moved}, host = '{host}'; UPDATE frontier SET {moved}; UPDATE paid_urls SET {moved};
         UPDATE sources SET {moved}, scope = '{host}/'; UPDATE url_outcomes SET {moved};
         UPDATE robots_checks SET host = '{host}'"
    ));
}

#[then(regex = r"^the store has (\d+) snapshots, of which (\d+) are attested$")]
fn totals(world: &mut World, snapshots: u64, attested: u64) {
    let db = world.wuzzy().db();
    assert_eq!(
        (db.count("snapshots"), db.count("attestations WHERE state = 'confirmed'")),
        (snapshots, attested)
    );
}

#[then(regex = r#"^reading (/\S*) through the API gives the title "(.*)"$"#)]
fn read_title(world: &mut World, path: String, title: String) {
    let read = world.api().post("/contents", &serde_json::json!({ "urls": [world.site().url(&path)] }));
    let read = read.expect(200).json();
    assert_eq!(
        (&read["results"][0]["title"], &read["results"][0]["current"]),
        (&title.into(), &true.into()),
        "{read}"
    );
}
