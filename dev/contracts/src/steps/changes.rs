//! `POST /changes`.

use std::collections::HashSet;

use cucumber::{then, when};
use serde_json::{Value, json};
use wuzzy_testkit::Call;
use wuzzy_x402::Version;

use crate::World;

#[derive(Default)]
struct NextSince(Value);

#[when(regex = r#"^I ask for the changes since (?:"(.*)"|that answer)$"#)]
fn ask(world: &mut World, since: String) {
    let since = if since.is_empty() { world.state::<NextSince>().0.take() } else { since.into() };
    world.answer = world.api().post("/changes", &json!({"since": since})).expect(200);
    world.state::<NextSince>().0 = world.answer.json()["nextSince"].take();
}

#[when("the time is noted")]
fn note_time(world: &mut World) {
    world.state::<NextSince>().0 = world.wuzzy().db().execute("SELECT to_json(now()) #>> '{}'").into();
}

#[when(regex = r"^(\w+) buys the changes since that time$")]
fn pays_since(world: &mut World, name: String) {
    let body = json!({"since": world.state::<NextSince>().0});
    let signed = world.sign_for(&name, &Call::new("POST", "/changes", &body.to_string()), Version::V2);
    world.send_call(&signed);
}

#[then(regex = r#"^the changes are "(.*)"$"#)]
fn changes_are(world: &mut World, expected: String) {
    let (body, site) = (world.answer.clone().expect(200).json(), world.site().url("/"));
    let mut found = Vec::new();
    for page in body["changes"].as_array().unwrap() {
        let kind = page["change"].as_str().unwrap();
        let has = |field: &str| !page[field].is_null();
        assert_eq!(
            [has("before"), has("after"), has("diff")],
            [kind != "added", kind != "removed", kind == "changed"],
            "{page}"
        );
        found.push(format!("{kind} {}", page["url"].as_str().unwrap().replace(&site, "")));
    }
    found.sort();
    assert_eq!(found.join(", "), expected);
}

#[then("the diff leads from the text of the earlier receipt to that of the later")]
fn diff_applies(world: &mut World) {
    let body = world.answer.json();
    let page = body["changes"].as_array().unwrap().iter().find(|page| page["change"] == "changed").unwrap();
    for (receipt, mark) in [("before", '-'), ("after", '+')] {
        let wanted =
            json!({"index": body["index"], "contentHashes": [page[receipt]["provenance"]["contentHash"]]});
        let snapshot = world.api().post("/contents", &wanted).expect(200).json()["results"][0].take();
        assert_eq!(snapshot["provenance"], page[receipt]["provenance"]);
        let diff = page["diff"].as_str().unwrap();
        let first_hunk = diff.lines().skip(1).take_while(|line| !line.starts_with("@@"));
        let side = Vec::from_iter(first_hunk.filter_map(|line| line.strip_prefix([' ', mark]))).join("\n");
        assert!(diff.contains(&format!("\n{mark}")), "{diff}");
        assert!(snapshot["markdown"].as_str().unwrap().contains(&side), "{diff}");
    }
}

#[when("every page is withdrawn and comes back")]
fn withdrawn_and_back(world: &mut World) {
    let db = world.wuzzy().db();
    db.execute("UPDATE documents SET withdrawn_at = now()");
    db.execute("UPDATE documents SET withdrawn_at = NULL");
}

#[then(regex = r#"^following the offsets from "(.*)" gives (\d+) different pages in (\d+) answers$"#)]
fn follow_offsets(world: &mut World, since: String, pages: usize, answers: usize) {
    let (mut request, mut urls) = (json!({"since": since, "offset": 0}), Vec::new());
    for _ in 0..answers {
        assert!(request["offset"].is_number(), "an answer came last too soon");
        let body = world.api().post("/changes", &request).expect(200).json();
        urls.extend(body["changes"].as_array().unwrap().iter().map(|page| page["url"].to_string()));
        request = json!({"since": body["since"], "offset": body["nextOffset"]});
    }
    assert!(request["offset"].is_null());
    assert_eq!((urls.len(), HashSet::<&String>::from_iter(&urls).len()), (pages, pages));
}

#[when(regex = r"^wuzzy-agent asks that service for `(.*)`$")]
fn ask_by_agent(world: &mut World, arguments: String) {
    let arguments = world.fill(&arguments);
    let mut agent = world.wuzzy().command("wuzzy-agent");
    agent.env("WUZZY_URL", world.api().url("")).args(arguments.split(' '));
    world.run = wuzzy_testkit::run(&mut agent);
}
