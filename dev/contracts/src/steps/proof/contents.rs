//! `POST /contents`.

use cucumber::{gherkin::Step, then, when};
use ring::digest::{SHA256, digest};
use serde_json::json;

use super::{Proof, chain};
use crate::World;

#[when("I ask for the contents of the first saved receipt by its hash")]
fn ask_by_hash(world: &mut World) {
    let body = json!({"contentHashes": [world.state::<Proof>().saved[0]["provenance"]["contentHash"]]});
    world.answer = world.api().post("/contents", &body);
}

#[then(
    regex = r#"^the results are the snapshots "(.*)", each with markdown that hashes to its contentHash$"#
)]
fn results_are(world: &mut World, expected: String) {
    let (body, site) = (world.answer.clone().expect(200).json(), world.site().url("/"));
    let mut found = Vec::new();
    for result in body["results"].as_array().unwrap() {
        let hash = digest(&SHA256, result["markdown"].as_str().unwrap().as_bytes());
        assert_eq!(result["provenance"]["contentHash"], hex::encode(hash));
        found.push(format!("{} #{}", result["url"].as_str().unwrap().replace(&site, ""), result["snapshot"]));
    }
    assert_eq!(found.join(", "), expected);
}

#[then("POST /contents answers 400 to each of these")]
fn refuses_each(world: &mut World, step: &Step) {
    for row in &step.table.as_ref().expect("a table of bodies and errors").rows {
        let answer = world.api().send("POST", "/contents", &[], Some(&row[0])).expect(400);
        assert!(answer.text.contains(&row[1]), "{}", answer.text);
    }
}

#[then(regex = r"^POST /contents answers 400 to (\d+) URLs$")]
fn refuses_many(world: &mut World, count: usize) {
    let urls = Vec::from_iter((0..count).map(|number| world.site().url(&format!("/page-{number}"))));
    let answer = world.api().post("/contents", &json!({"urls": urls})).expect(400);
    assert!(answer.text.contains(&format!("at most {}", count - 1)), "{}", answer.text);
}

#[then(
    regex = r#"^(\w+)'s paid request for the contents of page (\d+) in "(\w+)" gets (\d+), and costs (\d+)$"#
)]
fn paid_request(world: &mut World, buyer: String, page: usize, index: String, status: u16, cost: u64) {
    let (chain, url) = (chain(world), world.site().url(&format!("/page-{page}")));
    let takings = || chain.usdc_balance(&chain.account("payTo").address);
    let (before, body) = (takings(), json!({"index": index, "urls": [url]}).to_string());
    let answer = chain.pay(2, &buyer, &["POST", &world.api().url("/contents"), &body]);
    assert_eq!((&answer["status"], takings() - before), (&json!(status), cost), "{answer}");
    assert_eq!(answer["body"]["results"][0]["markdown"].is_string(), status == 200, "{answer}");
}
