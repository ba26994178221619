//! `wuzzy-cli ao archive`, with the scenario's site standing in for a bundler too.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use cucumber::{given, then, when};
use serde_json::json;
use wuzzy_arweave::Item;
use wuzzy_testkit::{Reply, repository};

use crate::World;

/// Where an item's header names its owner, and how the owner that the bundler will not serve begins.
const OWNER_AT: usize = 514;
const UNFUNDED: &str = "unfunded";

/// The status of the bundler's next answer, if that is a refusal.
#[derive(Default)]
struct NextRefusal(Arc<Mutex<Option<u16>>>);

fn keyfile() -> String {
    repository("fixtures/arweave/unfunded-wallet.json").to_string_lossy().into_owned()
}

fn uploads(world: &World) -> Vec<Vec<u8>> {
    world.site().requests().into_iter().filter(|seen| seen.path == "/tx").map(|seen| seen.body).collect()
}

#[given("a wallet and a bundler")]
fn bundler(world: &mut World) {
    let refusal = Arc::clone(&world.state::<NextRefusal>().0);
    world.site().handle("/tx", move |seen| match refusal.lock().unwrap().take() {
        Some(status) => Reply::status(status),
        None if seen.body[OWNER_AT..].starts_with(UNFUNDED.as_bytes()) => Reply::status(402),
        None => Reply::ok(
            "application/json",
            json!({"id": Item::from_header(&seen.body, b"").unwrap().id()}).to_string(),
        ),
    });
    let url = world.site().url("");
    world.set("ARWEAVE_WALLET", keyfile()).set("ARWEAVE_UPLOAD_URL", url);
}

#[given(expr = "the bundler's next answer is {int}")]
fn refuse_next(world: &mut World, status: u16) {
    *world.state::<NextRefusal>().0.lock().unwrap() = Some(status);
}

#[given("an earlier run signed a page with a wallet that has no funds")]
fn signed_without_funds(world: &mut World) {
    refuse_next(world, 402);
    assert_eq!(world.wuzzy().cli(&["ao", "archive", "--max", "1"]).code, Some(1));
    let owner = format!("overlay(header placing '{UNFUNDED}' from {OWNER_AT} + 1)");
    world.wuzzy().db().execute(&format!("UPDATE archives SET header = {owner}"));
}

#[given(expr = "the crawled pages {string} and {string}")]
fn crawled(world: &mut World, first: String, second: String) {
    let [first, second] =
        [first, second].map(|path| world.site().page(&path, &path, &format!("About {path}.")).url(&path));
    world.wuzzy().cli(&["crawl", &first, &second]).succeeds();
}

#[given(expr = "only an index that is {word} and {word} holds {string}")]
fn held_only_by(world: &mut World, visibility: String, policy: String, path: String) {
    world.wuzzy().db().execute(&format!(
        "INSERT INTO indexes (slug, name, owner, visibility, read_policy)
         SELECT 'private', 'Private', owner, '{visibility}', '{policy}' FROM indexes WHERE is_global;
         UPDATE memberships SET index_number = (SELECT number FROM indexes WHERE slug = 'private')
         WHERE document_id = (SELECT id FROM documents WHERE url = '{}')",
        world.site().url(&path)
    ));
}

#[when("I try to publish the wallet's keyfile")]
fn publish_keyfile(world: &mut World) {
    world.run = world.wuzzy().cli(&["ao", "publish", &keyfile()]);
}

#[then(expr = "the bundler has had {int} items in {int} requests")]
fn has_had(world: &mut World, items: usize, requests: usize) {
    let uploads = uploads(world);
    assert_eq!((uploads.iter().collect::<BTreeSet<_>>().len(), uploads.len()), (items, requests));
}

#[then("each item is a snapshot's markdown, tagged with its URL, protocol pair and hashes")]
fn items_match_snapshots(world: &mut World) {
    let snapshots = world.wuzzy().db().rows(
        r#"SELECT convert_from(markdown, 'UTF8') AS markdown, url AS "Url", protocol AS "Protocol",
                  protocol_version::text AS "Protocol-Version", encode(content_hash, 'hex') AS "Content-Hash",
                  encode(raw_hash, 'hex') AS "Raw-Hash"
           FROM snapshots s JOIN documents d ON d.id = s.document_id"#,
    );
    let uploads = uploads(world);
    assert_eq!(uploads.len(), snapshots.len());
    for snapshot in snapshots {
        let field = |name: &str| snapshot[name].as_str().unwrap();
        let item = uploads.iter().find(|item| item.ends_with(field("markdown").as_bytes())).expect("an item");
        for name in ["Url", "Protocol", "Protocol-Version", "Content-Hash", "Raw-Hash"] {
            // In Avro, a length of one or two bytes lies between a tag's name and its value.
            let item = String::from_utf8_lossy(item);
            let (_, after) = item.split_once(&format!("Document-{name}")).expect("the tag");
            assert!(after.find(field(name)).is_some_and(|at| at <= 4), "{name}");
        }
    }
}
