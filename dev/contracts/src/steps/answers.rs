//! What the last answer says of indexes, results and limits.

use cucumber::then;
use serde_json::{Value, json};

use crate::World;

/// The value at a JSON pointer of the last answer, which must be there.
fn field(world: &World, pointer: &str) -> Value {
    let body = world.answer.json();
    body.pointer(pointer).unwrap_or_else(|| panic!("nothing is at {pointer} in {body}")).clone()
}

#[then(regex = r"^it reports (\d+) (\D+)$")]
fn reports_count(world: &mut World, count: u64, what: String) {
    let pointer = match what.replace("pages", "page").replace("URLs", "URL").as_str() {
        "page" => "/pages",
        "page being indexed" => "/indexing",
        "attested page" => "/attestations",
        "page still to attest" => "/attestationsOwed",
        "pending URL" => "/pending",
        "failed URL" => "/failed",
        "URL joined without a fetch" => "/joined",
        "URL queued for a fetch" => "/enqueued",
        "page requested" => "/requested",
        "page as the cap" => "/pageCap",
        "URL as the limit of a request" => "/requestUrlLimit",
        "result" | "results" => "/total",
        "as the protocol version" => "/x402Version",
        "results to a page" => "/topK",
        _ => panic!("no answer counts {what}"),
    };
    assert_eq!(field(world, pointer), count, "{}", world.answer.text);
}

#[then(regex = r#"^it reports the ([^"]+) "(.*)"$"#)]
fn reports_text(world: &mut World, what: String, expected: String) {
    let pointer = match what.as_str() {
        "status" | "slug" | "owner" | "visibility" | "error" | "contact" => &format!("/{what}"),
        "read policy" => "/readPolicy",
        "status URL" => "/statusUrl",
        "deleted index" => "/deleted",
        "searched index" => "/index",
        "first paid URL" => "/urls/0/url",
        "first failed URL" => "/failures/0/url",
        "first result" => "/results/0/url",
        "first result's title" => "/results/0/title",
        _ => panic!("no answer has a {what}"),
    };
    assert_eq!(field(world, pointer), world.fill_names(&expected), "{}", world.answer.text);
}

#[then(regex = r#"^it reports only "(.*)" as (a reader|missing)$"#)]
fn reports_only(world: &mut World, entry: String, what: String) {
    let pointer = if what == "missing" { "/missing" } else { "/allowlist" };
    assert_eq!(field(world, pointer), json!([world.fill_names(&entry)]));
}

#[then(regex = r"^it reports (more results|that earlier snapshots were left out)$")]
fn reports_more(world: &mut World, what: String) {
    assert_eq!(field(world, if what == "more results" { "/hasMore" } else { "/truncated" }), true);
}

#[then("it reports no results")]
fn no_results(world: &mut World) {
    assert_eq!(field(world, "/results"), json!([]));
}

#[then("it reports that nothing has been fetched")]
fn nothing_fetched(world: &mut World) {
    assert_eq!(field(world, "/lastFetchedAt"), Value::Null);
}

#[then("its first result names no attestation")]
fn first_is_unattested(world: &mut World) {
    assert_eq!(field(world, "/results/0/provenance/attestationUid"), Value::Null);
}

#[then("it reports no prices")]
fn no_prices(world: &mut World) {
    assert_eq!(field(world, "/meter"), Value::Null);
}

#[then("it does not say who may read the index")]
fn no_allowlist(world: &mut World) {
    assert_eq!(world.answer.json()["allowlist"], Value::Null);
}

#[then("only the first of the two snapshots is current")]
fn first_is_current(world: &mut World) {
    assert_eq!(["/results/0/current", "/results/1/current"].map(|at| field(world, at)), [true, false]);
}

#[then("it lists first the global index, which nobody owns and which has no cap")]
fn lists_global(world: &mut World) {
    let found = ["slug", "owner", "pageCap"].map(|name| field(world, &format!("/indexes/0/{name}")));
    assert_eq!(found, [json!("global"), json!(format!("0x{:040}", 0)), Value::Null]);
}

#[then(regex = r#"^after the global index it lists (?:nothing|"(.*)")$"#)]
fn lists_after_global(world: &mut World, slug: String) {
    let expected = if slug.is_empty() { Value::Null } else { world.fill_names(&slug).into() };
    assert_eq!(field(world, "/indexes")[1]["slug"], expected, "{}", world.answer.text);
}

#[then(regex = r#"^the description names only the server "(.*)"$"#)]
fn names_server(world: &mut World, url: String) {
    assert_eq!(field(world, "/servers"), json!([{ "url": url }]));
}
