//! Proofs of passages, captures and witnesses.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use cucumber::{given, then, when};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use wuzzy_eas::{Receipt, TextProof, text_tree::TextTree};
use wuzzy_testkit::{Wuzzy, run};

use super::{Proof, chain, results};
use crate::{World, steps::buyer::agent};

#[derive(Default)]
struct Witness {
    address: String,
}

fn save(world: &World, file: &str, json: &Value) {
    fs::write(world.wuzzy().folder().join(file), json.to_string()).unwrap();
}

#[given(regex = r"^the operator has run `([^`]*)` and `embed`$")]
fn has_run(world: &mut World, command: String) {
    world.wuzzy().cli(&Vec::from_iter(command.split_whitespace())).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[given(regex = r"^in the first result of (\S+), (\S+) is `(.*)`$")]
fn set_field(world: &mut World, file: String, pointer: String, value: Value) {
    let mut saved: Value = fs::read_to_string(world.wuzzy().folder().join(&file)).unwrap().parse().unwrap();
    *saved["results"][0].pointer_mut(&pointer).expect("the result has that field") = value;
    save(world, &file, &saved);
}

#[when(regex = r"^the answer is saved as (\S+)$")]
fn save_answer(world: &mut World, file: String) {
    save(world, &file, &world.answer.clone().expect(200).json());
}

#[then(regex = r#"^it does not print "(.*)"$"#)]
fn does_not_print(world: &mut World, text: String) {
    assert!(!world.run.stdout.is_empty() && !world.run.stdout.contains(&text), "{:?}", world.run);
}

/// A proof that is served must hold.
#[then(regex = r#"^these snapshots have proofs: "(.*)"$"#)]
fn have_proofs(world: &mut World, expected: String) {
    let mut found = Vec::new();
    for result in results(world) {
        found.push(if result["proof"].is_object() { "yes" } else { "no" });
        if result["proof"].is_object() {
            save(world, "snapshot.json", &result);
            let said = run(&mut agent(world, "verify snapshot.json")).succeeds().stdout;
            assert!(said.contains("the markdown is bytes 0 to"), "{said}");
        }
    }
    assert_eq!(found.join(", "), expected, "{:?}", world.run);
}

#[then("no proof shows a hash that could confirm a guess at a page")]
fn nothing_guessable(world: &mut World) {
    let results = results(world);
    let path =
        |result: &Value| serde_json::from_value::<TextProof>(result["proof"].clone()).unwrap().merkle_proof;
    let shown = Vec::from_iter(results.iter().flat_map(path));
    for result in results {
        let markdown = result["markdown"].as_str().unwrap().as_bytes();
        let text_root = TextTree::of(markdown).unwrap().root().unwrap();
        let claim = serde_json::from_value::<Receipt>(result.clone()).unwrap().claim();
        let guessable = [text_root.0, claim.text_leaf(markdown.len() as u32, text_root).0, claim.leaf().0];
        assert!(!shown.as_chunks().0.iter().any(|hash| guessable.contains(hash)), "{}", claim.url);
    }
}

#[when(regex = r"^the store forgets every (text tree|capture)$")]
fn forgets(world: &mut World, what: String) {
    world.wuzzy().db().execute(&format!("DELETE FROM {}s", what.replace(' ', "_")));
}

#[when(regex = r#"^the stored text is made to say "(.*)" for "(.*)"$"#)]
fn falsify(world: &mut World, new: String, old: String) {
    world.wuzzy().db().execute(&format!(
        "ALTER TABLE snapshots DISABLE TRIGGER append_only;
         UPDATE snapshots SET markdown = convert_to(replace(convert_from(markdown, 'UTF8'), '{old}', '{new}'), 'UTF8')"
    ));
}

#[then(regex = r"^the store has the text of (\d+) page in its trees$")]
fn pages_in_trees(world: &mut World, pages: u64) {
    let counts = ["text_trees", "text_segments WHERE number = 0"].map(|rows| world.wuzzy().db().count(rows));
    assert_eq!(counts, [pages; 2]);
}

#[then("the root of the text took under 1% of the pages' gas")]
fn gas_share(world: &mut World) {
    let [texts, pages] = ["texts", "pages"].map(|purpose| {
        let sum = format!("SELECT sum(gas_used) FROM chain_batches WHERE purpose = '{purpose}'");
        world.wuzzy().db().execute(&sum).parse::<u64>().unwrap()
    });
    assert!(texts * 100 < pages, "{texts} beside {pages}");
}

#[then(regex = r"^each of its (\d+) results has a body that hashes to its rawHash$")]
fn bodies_hash(world: &mut World, count: usize) {
    let answer = world.answer.clone().expect(200).json();
    assert_eq!(answer["results"].as_array().unwrap().len(), count);
    for result in answer["results"].as_array().unwrap() {
        let body = BASE64_STANDARD.decode(result["body"].as_str().unwrap()).unwrap();
        assert_eq!(result["provenance"]["rawHash"], hex::encode(digest(&SHA256, &body)));
    }
}

#[when(regex = r"^a second Wuzzy attests the site, and its results are saved as (\S+)$")]
fn second_wuzzy(world: &mut World, file: String) {
    let (mut second, wallet) = (Wuzzy::new(), chain(world).new_wallet());
    second.use_chain(chain(world)).use_attester(&wallet).set("EAS_CONFIRMATIONS", "0");
    run(second.command("wuzzy-cli").arg("crawl").args(&world.state::<Proof>().urls)).succeeds();
    second.cli(&["embed"]).succeeds();
    second.cli(&["attest"]).succeeds();
    save(world, &file, &second.api().post("/search", &json!({"query": "orchard"})).expect(200).json());
    world.state::<Witness>().address = wallet.address;
}

#[when(regex = r"^the buyer verifies `(.*)` with that witness$")]
fn verifies(world: &mut World, files: String) {
    let arguments = format!("verify {files} --witness {}", world.state::<Witness>().address);
    world.run = run(&mut agent(world, &arguments));
}
