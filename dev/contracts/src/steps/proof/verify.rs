//! The checker, `verify` and `revoke`.

use cucumber::{given, then, when};
use ethers_core::abi::{self, Tokenize};
use serde_json::{Value, json};
use wuzzy_eas::{Claim, Network, Receipt, Schema};
use wuzzy_testkit::{Account, Reply, article, forgeries_of};

use super::{Proof, accepted, add_page, attested, attester, chain, crawl, results};
use crate::World;

/// The first page's result, made to point at a new attestation of its claim by `wallet`.
fn attested_anew(world: &mut World, wallet: &Account, schema: Schema, encode: fn(Claim) -> Vec<u8>) -> Value {
    let mut result = results(world).remove(0);
    let claim = serde_json::from_value::<Receipt>(result.clone()).unwrap().claim();
    chain(world).send_as(wallet, &chain(world).eas().attest(schema, [encode(claim)]));
    let uid = chain(world).attested_by(wallet, schema).remove(0);
    result["provenance"]["attestationUrl"] =
        json!(Network::BaseSepolia.attestation_url(uid.parse().unwrap()));
    result["provenance"]["attestationUid"] = json!(uid);
    result
}

#[then("the checker accepts the first result, and refuses it with any one field changed")]
fn accepts_only_the_original(world: &mut World) {
    let result = world.answer.clone().expect(200).json()["results"][0].take();
    assert_eq!(accepted(world, std::slice::from_ref(&result)), [true], "{result}");
    for (field, forged) in forgeries_of(&result) {
        assert_eq!(accepted(world, &[forged]), [false], "{field}");
    }
}

#[then(
    "the checker refuses the same six fields attested by another wallet, whichever attester the receipt names"
)]
fn refuses_a_stranger(world: &mut World) {
    let stranger = chain(world).new_wallet();
    let naming_ours = attested_anew(world, &stranger, Schema::PAGE, |claim| claim.encode());
    let mut naming_theirs = naming_ours.clone();
    naming_theirs["provenance"]["attester"] = json!(stranger.address);
    let both = [naming_ours, naming_theirs];
    assert_eq!(accepted(world, &both), [false, false]);
    assert_eq!(chain(world).accepts(&stranger, &both), [false, true]);
}

#[then("the checker accepts a five-field receipt that has milliseconds and names no chain or attester")]
fn accepts_five_fields(world: &mut World) {
    let encode = |Claim { url, protocol_version, content_hash, raw_hash, fetched_at, .. }| {
        abi::encode(&(url, protocol_version, content_hash, raw_hash, fetched_at).into_tokens())
    };
    let wallet = attester(world);
    let mut result = attested_anew(world, &wallet, Schema::FIVE_FIELD_PAGE, encode);
    let provenance = result["provenance"].as_object_mut().unwrap();
    provenance.retain(|field, _| field != "chainId" && field != "attester");
    provenance["fetchedAt"] = json!(provenance["fetchedAt"].as_str().unwrap().replace(".000Z", ".359Z"));
    assert_eq!(accepted(world, &[result]), [true]);
}

#[given("a crawled page in markdown, which is then called HTML")]
fn markdown_page(world: &mut World) {
    let text =
        format!("# Notes\n\n{}\n", "A *starred* word and a <b>tag</b> stay as they are written. ".repeat(3));
    add_page(world, "/page-1", Reply::ok("text/markdown", text.clone()));
    crawl(world);
    world.site().serve("/page-1", Reply::html(text));
}

#[given("a crawled page in Latin-1")]
fn latin_page(world: &mut World) {
    let bytes: Vec<u8> = article("Café", "Crème brûlée à volonté.").chars().map(|c| c as u8).collect();
    add_page(world, "/page-1", Reply::ok("text/html; charset=iso-8859-1", bytes));
    crawl(world);
}

#[when("the stored fetch time is moved back a day")]
fn backdate(world: &mut World) {
    world.wuzzy().db().execute(
        "ALTER TABLE snapshots DISABLE TRIGGER append_only; UPDATE snapshots SET fetched_at = fetched_at - interval '1 day'",
    );
}

#[when("the attester revokes it without Wuzzy")]
fn revoke_elsewhere(world: &mut World) {
    let (wallet, uid) = (attester(world), attested(world, Schema::PAGE).remove(0));
    chain(world).send_as(&wallet, &chain(world).eas().revoke(Schema::PAGE, uid.parse().unwrap()));
}

#[then(regex = r#"^verify exits (\d), saying "(.*)"$"#)]
fn verify_says(world: &mut World, code: i32, text: String) {
    assert!(world.run.code == Some(code) && world.run.stdout.contains(&world.fill(&text)), "{:?}", world.run);
}

#[then(regex = r#"^of the saved receipts, these hold: "(.*)"$"#)]
fn saved_receipts_hold(world: &mut World, expected: String) {
    let saved = world.state::<Proof>().saved.clone();
    let expected = Vec::from_iter(expected.split(", ").map(|answer| answer == "yes"));
    assert_eq!(accepted(world, &saved), expected, "{:?}", world.run);
}
