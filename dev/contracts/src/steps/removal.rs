//! `wuzzy-cli remove`, and what it leaves in the store.

use std::{
    process::Command,
    sync::{Arc, Barrier},
};

use cucumber::{gherkin::Step, given, then, when};
use wuzzy_testkit::{Reply, article};

use crate::World;

#[given("the site has been crawled and indexed")]
fn crawled(world: &mut World) {
    world.wuzzy().cli(&["crawl", "--all", &world.site().url("/")]).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[when(regex = r"^(/\S+) is removed while a crawl is fetching it$")]
fn removed_in_flight(world: &mut World, path: String) {
    let (url, meeting) = (world.site().url(&path), Arc::new(Barrier::new(2)));
    let site_side = Arc::clone(&meeting);
    world.site().handle(&path, move |_| {
        site_side.wait();
        site_side.wait();
        Reply::html(article("Late", "Too late."))
    });
    let mut crawl = world.wuzzy().spawn(&["crawl", &url]);
    meeting.wait();
    world.wuzzy().cli(&["remove", &url]).succeeds();
    meeting.wait();
    world.run = crawl.finish();
}

#[then("these orders are refused with no quote:")]
fn refused(world: &mut World, step: &Step) {
    for row in &step.table().expect("a table of bodies").rows {
        let answer = world.api().send("POST", "/indexes", &[], Some(&world.fill(&row[0]))).expect(400);
        assert_eq!(answer.json()["removed"].as_array().map(Vec::len), Some(1), "{}", answer.text);
    }
}

#[then("no attestation is pending")]
fn none_pending(world: &mut World) {
    assert_eq!(world.run.json()["owed"]["attestations"], 0, "{:?}", world.run);
}

/// A dump writes bytes in hex, so both spellings are looked for.
#[then(regex = r#"^a new backup (holds|lacks) "(.*)"$"#)]
fn backup(world: &mut World, verb: String, text: String) {
    let file = world.wuzzy().folder().join("grepped.sql.gz");
    world.wuzzy().cli(&["backup", &file.to_string_lossy()]).succeeds();
    let dump = wuzzy_testkit::run(Command::new("gzip").arg("-dc").arg(&file)).succeeds().stdout;
    std::fs::remove_file(file).expect("the backup was written");
    let found = [hex::encode(&text), text].map(|spelling| dump.lines().find(|line| line.contains(&spelling)));
    assert_eq!(found.map(|line| line.is_some()), [verb == "holds"; 2], "{found:?}");
}

/// Captures are compressed, and terms and vectors are numbers, so no search of a backup would show them.
#[then(regex = r"^of (/\S+) there is nothing left but the hashes of (\d+) snapshots$")]
fn only_hashes(world: &mut World, path: String, snapshots: u64) {
    let db = world.wuzzy().db();
    let page = format!("document_id = (SELECT id FROM documents WHERE url = '{}')", world.site().url(&path));
    for table in ["captures", "chunked_pages", "chunks", "chunk_terms", "chunk_vectors"] {
        assert_ne!(db.count(table), 0, "the other pages keep their {table}");
        assert_eq!(db.count(&format!("{table} WHERE {page}")), 0, "{table}");
    }
    assert_eq!(db.count("postings WHERE term NOT IN (SELECT unnest(terms) FROM chunk_terms)"), 0);
    let hashed = "content_hash IN (SELECT content_hash FROM fetch_log) AND markdown = '' AND title IS NULL";
    assert_eq!(db.count(&format!("snapshots WHERE {page} AND {hashed}")), snapshots);
}

#[then("snapshots allow no other change")]
fn append_only(world: &mut World) {
    for change in [
        "DELETE FROM snapshots WHERE erased_at IS NOT NULL",
        "UPDATE snapshots SET markdown = 'other' WHERE erased_at IS NOT NULL",
        "UPDATE snapshots SET erased_at = NULL WHERE erased_at IS NOT NULL",
        "UPDATE snapshots SET title = 'other' WHERE erased_at IS NULL",
        "UPDATE snapshots SET raw_hash = content_hash WHERE erased_at IS NOT NULL",
    ] {
        assert_refused(world, change);
    }
}

/// Fails unless a trigger refuses the statement.
pub fn assert_refused(world: &World, statement: &str) {
    let attempt =
        format!("DO $$ BEGIN {statement}; ASSERT false; EXCEPTION WHEN raise_exception THEN END $$");
    world.wuzzy().db().execute(&attempt);
}
