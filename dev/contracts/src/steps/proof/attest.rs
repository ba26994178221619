//! What `attest` puts on the chain.

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_eas::{Receipt, Schema, SignedTransaction, gas, parse_address};
use wuzzy_testkit::{Reply, TestDb, article};

use super::{Proof, accepted, add_page, attested, attester, chain, crawl, results};
use crate::World;

/// The attester's mined transactions, in order, as the node has them.
fn transactions(world: &World) -> Vec<SignedTransaction> {
    let hashes = world
        .wuzzy()
        .db()
        .execute("SELECT encode(transaction_hash, 'hex') FROM chain_batches ORDER BY nonce");
    let read = |hash| {
        let raw = chain(world).rpc("eth_getRawTransactionByHash", json!([format!("0x{hash}")]));
        SignedTransaction::decode(hex::decode(&raw.as_str().unwrap()[2..]).unwrap()).unwrap()
    };
    hashes.lines().map(read).collect()
}

#[given(regex = r"^a crawled page whose URL is (\d+) bytes long$")]
fn long_url(world: &mut World, bytes: usize) {
    let path = format!("/{}", "a".repeat(bytes - world.site().url("/").len()));
    add_page(world, &path, Reply::html(article("Long", "This page has a long address.")));
    crawl(world);
}

#[when("the local chain takes the id of Base")]
fn becomes_base(world: &mut World) {
    chain(world).rpc("anvil_setChainId", json!([wuzzy_eas::Network::Base.chain_id()]));
    world.set("EAS_CHAIN", "base").set("EAS_MAX_FEE_GWEI", "10");
}

#[given("the attester has no ether")]
fn no_ether(world: &mut World) {
    let wallet = attester(world);
    chain(world).rpc("anvil_setBalance", json!([wallet.address, "0x0"]));
}

#[then(regex = r"^the attester has (\d+) page attestations and (\d+) roots onchain$")]
fn onchain(world: &mut World, pages: usize, roots: usize) {
    let found = [Schema::PAGE, Schema::ROOT].map(|schema| attested(world, schema).len());
    assert_eq!(found, [pages, roots], "{:?}", world.run);
}

#[then(regex = r"^the attester has sent (\d+) transactions$")]
fn sent(world: &mut World, count: u64) {
    let wallet = parse_address(&attester(world).address).unwrap();
    assert_eq!(chain(world).eas().rpc.nonce(wallet, wuzzy_eas::rpc::BlockNumber::Pending).unwrap(), count);
}

#[then(regex = r"^all (\d+) snapshots have receipts that hold, (\d+) of them with a Merkle proof$")]
fn receipts_hold(world: &mut World, count: usize, with_proof: usize) {
    let results = results(world);
    assert_eq!(accepted(world, &results), vec![true; count], "{results:#?}\n{:?}", world.run);
    assert_eq!(
        results.iter().filter_map(|result| result["provenance"].get("merkleProof")).count(),
        with_proof
    );
}

#[then("no result names an attestation")]
fn none_attested(world: &mut World) {
    for result in results(world) {
        assert_eq!(result["provenance"]["attestationUid"], Value::Null);
    }
}

#[then("each transaction tips what the node suggested, and the first of pages nearly fills the gas cap")]
fn fees_and_gas(world: &mut World) {
    let (sent, suggested) = (transactions(world), chain(world).eas().rpc.priority_fee().unwrap());
    assert!(sent.iter().all(|signed| signed.transaction.fees.tip == suggested), "{sent:?}");
    let gas_limit = sent[1].transaction.gas_limit;
    assert!((gas::TRANSACTION_CAP / 10 * 9..=gas::TRANSACTION_CAP).contains(&gas_limit), "{gas_limit}");
}

#[then(regex = r"^neither the chain nor another page's proof gives away the first (\d+) pages$")]
fn nothing_given_away(world: &mut World, count: usize) {
    let results = json!(results(world)).to_string();
    let onchain: String = transactions(world).iter().map(|signed| hex::encode(&signed.raw)).collect();
    for receipt in &Receipt::all_in(&results).unwrap()[..count] {
        let claim = receipt.claim();
        assert!(!results.contains(&hex::encode(claim.leaf())), "a proof shows the leaf of {}", claim.url);
        for telltale in [claim.url.as_bytes(), &claim.content_hash, &claim.raw_hash, claim.leaf().as_bytes()]
        {
            assert!(!onchain.contains(&hex::encode(telltale)), "the chain shows {}", claim.url);
        }
    }
}

#[then(
    regex = r"^`attest --dry-run ?(.*)` without a key sends nothing, and is within 3% of the gas that the real run uses$"
)]
fn dry_run(world: &mut World, flags: String) {
    let arguments = Vec::from_iter(["attest", "--json"].into_iter().chain(flags.split_whitespace()));
    let mut keyless = world.wuzzy().command("wuzzy-cli");
    let plan =
        wuzzy_testkit::run(keyless.args(&arguments).arg("--dry-run").env_remove("ATTESTER_PRIVATE_KEY"));
    let plan = plan.succeeds().json();
    sent(world, 0);
    let report = world.wuzzy().cli(&arguments).succeeds().json();
    assert_eq!(plan["documents"], world.state::<Proof>().urls.len());
    assert_eq!([&plan["documents"], &plan["batches"]], [&report["documents"], &report["batches"]]);
    let ratio = plan["gas"].as_f64().unwrap() / report["gasUsed"].as_f64().unwrap();
    assert!((0.97..=1.03).contains(&ratio), "{plan} {report}");
}

#[then("the attester's key is in neither the output nor the database")]
fn key_is_hidden(world: &mut World) {
    let key = attester(world).key;
    let mut pg_dump = std::process::Command::new(TestDb::programs().join("pg_dump"));
    let dump = wuzzy_testkit::run(pg_dump.arg(world.wuzzy().db().url())).succeeds().stdout;
    assert!(dump.contains("chain_transactions"));
    for text in [&world.run.stdout, &world.run.stderr, &dump] {
        assert!(!text.to_lowercase().contains(&key[2..]));
    }
}
