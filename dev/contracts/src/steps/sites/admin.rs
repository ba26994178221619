//! The admin routes.

use cucumber::{gherkin::Step, given, then, when};
use serde_json::Value;
use wuzzy_testkit::Reply;

use super::rows;
use crate::World;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

#[given("a store with a changed page, a withdrawn page, a dead link and a picture")]
fn varied_store(world: &mut World) {
    let (site, wuzzy) = (world.site(), world.wuzzy());
    // One page a run, so that their order is known. Some runs store nothing, and so fail.
    let fetch = |path| wuzzy.cli(&["crawl", "--all", "--max=1", &site.url(path)]);
    let notes = format!("A NUL \0, its escape \\000 and a caf\u{e9}. {}", "More words. ".repeat(10));
    site.serve("/notes", Reply::ok("text/markdown", notes)).serve("/picture", Reply::ok("image/png", "x"));
    site.page("/changed", "Buns", "first").page("/withdrawn", "Going", "soon");
    let _ = ["/notes", "/changed", "/withdrawn", "/dead", "/picture"].map(fetch);
    site.page("/changed", "\u{e9}clairs", "second").serve("/withdrawn", Reply::html("<p>Gone."));
    let _ = ["/changed", "/withdrawn"].map(fetch);
    wuzzy.cli(&["embed"]).succeeds();
}

#[given("the ledger has these payments:")]
fn ledger(world: &mut World, step: &Step) {
    world.wuzzy().cli(&["migrate"]).succeeds();
    for row in rows(step) {
        let (state, amount, age) = (&row[0], &row[1], &row[2]);
        let outcome = if state == "settled" {
            format!("sha256(''), now() - interval '{age}'")
        } else {
            "NULL, NULL".to_owned()
        };
        world.wuzzy().db().execute(&format!(
            "INSERT INTO payments (payer, pay_to, asset, chain_id, nonce, amount, valid_before, binding, route, state,
                                   answer, transaction_hash, settled_at)
             VALUES ('0xa', '0xb', '0xc', 8453, '{amount}', {amount}, now(), '', 'POST /search', '{state}', '{{}}', {outcome})"
        ));
    }
}

#[when(regex = r"^the operator opens the document at (\S+)$")]
fn open_document(world: &mut World, path: String) {
    let found = world.api().get(&format!("/admin/documents?q={path}")).json();
    world.answer = world.api().get(&format!("/admin/documents/{}", found["documents"][0]["id"])).expect(200);
}

#[then("each admin route answers 401 without a token")]
fn all_need_the_token(world: &mut World) {
    for route in "stats indexes indexes/global sources lookup documents documents/1 documents/1/snapshots/1 \
                  activity payments series metrics"
        .split(' ')
    {
        world.api().get(&format!("/admin/{route}")).expect(401);
    }
}

#[then("the admin lists give these pages:")]
fn lists_give(world: &mut World, step: &Step) {
    for row in rows(step) {
        let body = world.api().get(&format!("/admin/{}", row[0])).expect(200).json();
        let urls =
            list(body.get("documents").unwrap_or(&body)).iter().map(|item| item["url"].as_str().unwrap());
        assert_eq!(
            urls.collect::<Vec<_>>().join(" ").replace(&world.site().url(""), ""),
            row[1],
            "{}",
            row[0]
        );
    }
}

#[then("these admin requests are refused:")]
fn requests_refused(world: &mut World, step: &Step) {
    for row in rows(step) {
        let answer = world.api().get(&format!("/admin/{}", row[0])).expect(row[1].parse().unwrap());
        assert!(answer.json()["error"].as_str().unwrap().contains(&row[2]), "{row:?}: {}", answer.text);
    }
}

#[then(regex = r"^the last (day|year)'s series adds up to `(.*)`$")]
fn series_adds_up(world: &mut World, range: String, expected: String) {
    let series = world.api().get(&format!("/admin/series?range={range}")).expect(200).json();
    for (name, total) in serde_json::from_str::<serde_json::Map<_, _>>(&expected).unwrap() {
        let sum: i64 = list(&series["points"]).iter().map(|point| point[&name].as_i64().unwrap()).sum();
        assert_eq!(total, sum, "{name}");
    }
}

#[then("its content holds a NUL, and contentChars counts its characters")]
fn counts_characters(world: &mut World) {
    let document = world.answer.json();
    let content = document["content"].as_str().unwrap();
    assert!(content.contains('\0'), "{content:?}");
    assert_eq!(document["contentChars"], content.chars().count());
}

#[then("no payment in it has a nonce or an answer")]
fn no_secrets(world: &mut World) {
    let ledger = world.answer.json();
    let is_bare = |payment: &Value| payment.get("nonce").or(payment.get("answer")).is_none();
    assert!(list(&ledger["payments"]).iter().all(is_bare), "{ledger}");
}
