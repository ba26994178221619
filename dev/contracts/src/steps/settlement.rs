//! Faults of the facilitator, the chain and the API itself, and how a buyer resumes.

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{FaultyNode, Hold, Reply, request, wait_until};
use wuzzy_x402::{Key, Payment, Receipt, Version};

use super::market::{chain, insist};
use crate::World;

#[given(regex = r"^the facilitator's next settlements? (?:is|are) (.+)$")]
fn next_settlements(_: &mut World, faults: String) {
    chain().settle_faults(&faults.split(", ").collect::<Vec<_>>());
}

#[given(regex = r"^the facilitator hangs (before|after) it (verifies|settles)$")]
fn facilitator_hangs(world: &mut World, at: String, action: String) {
    let path = if action == "verifies" { "/verify" } else { "/settle" };
    world.market().facilitator().hold(path, if at == "before" { Hold::Request } else { Hold::Reply });
}

#[given("the node serves another chain")]
fn other_chain(world: &mut World) {
    let reply = Reply::ok("application/json", r#"{"jsonrpc": "2.0", "id": 1, "result": "0x1"}"#);
    let url = world.site().serve("/node", reply).url("/node");
    world.set("X402_RPC_URL", url);
}

#[given("the node hangs")]
fn node_hangs(world: &mut World) {
    // An API that starts later waits for the node first.
    world.api();
    world.market().node().hold("/", Hold::Request);
}

fn faulty_node(world: &mut World) -> &FaultyNode {
    let node = FaultyNode::before(chain());
    world.set("X402_RPC_URL", node.url()).market().faulty_node.insert(node)
}

#[given(regex = r"^the node searches at most (\d+) blocks at a time, and answers 429 now and then$")]
fn limited_node(world: &mut World, range: u64) {
    faulty_node(world).limit(range, 7);
}

#[given("the node refuses its second question about a receipt")]
fn node_fails_once(world: &mut World) {
    faulty_node(world).intercept("eth_getTransactionReceipt", |number, call| {
        Some(if number == 2 {
            json!({"error": {"code": -32603, "message": "internal error"}})
        } else {
            call.forward()
        })
    });
}

#[when("the signed request is sent, and the API is killed once it has noted the transaction")]
fn killed_after_noting(world: &mut World) {
    let (signed, origin) = (world.market().signed(), world.api().origin.clone());
    world.market().in_flight = Some(std::thread::spawn(move || signed.send(&origin).ok()));
    wait_until("a transaction to be noted", || {
        world.wuzzy().db().count("payments WHERE candidates <> '{}'") == 1
    });
    killed(world);
}

#[then(regex = r"^the chain has gone on for (\d+) seconds since the receipt's transaction$")]
fn receipt_is_deep(world: &mut World, seconds: u64) {
    let header = Version::ALL.iter().find_map(|version| world.answer.header(version.receipt_header()));
    let transaction = Receipt::decode(header.expect("a receipt")).unwrap().transaction;
    let age = chain().age_of(&format!("{transaction:#x}"));
    assert!(age >= seconds, "{age} s");
}

#[then(regex = r#"^the API logs "(.*)"$"#)]
fn api_logs(world: &mut World, text: String) {
    wait_until(&format!("{text:?} to be logged"), || world.api().process.stderr().contains(&text));
}

#[then(regex = r#"^her own index, "(.*)", is listed after the global one$"#)]
fn own_index_listed(world: &mut World, name: String) {
    assert_eq!(world.answer.json()["indexes"][1]["name"], name, "{:?}", world.answer);
}

#[when("the facilitator and the node recover, losing what was waiting")]
fn recover(world: &mut World) {
    world.market().facilitator().abandon();
    world.market().node().abandon();
}

#[when("the signed request reaches the facilitator and waits there")]
fn reaches_facilitator(world: &mut World) {
    let (signed, origin) = (world.market().signed(), world.api().origin.clone());
    let market = world.market();
    market.in_flight = Some(std::thread::spawn(move || signed.send(&origin).ok()));
    wait_until("the request to reach the facilitator", || market.facilitator().waiting() > 0);
}

#[when("the facilitator carries on")]
fn carries_on(world: &mut World) {
    world.market().facilitator().release();
    let answer = world.market().in_flight.take().expect("a request in flight").join().unwrap();
    world.receive(answer.expect("the API answers"));
}

#[when("the API is killed before it can answer")]
fn killed(world: &mut World) {
    world.api.take().expect("a running API").process.kill();
    assert!(world.market().in_flight.take().expect("a request in flight").join().unwrap().is_none());
    world.market().facilitator().abandon();
}

#[when("the signed request is sent for as long as the answer is 503")]
fn resumed(world: &mut World) {
    let answer = insist(&world.market().signed(), &world.api().origin);
    world.receive(answer);
}

#[when(regex = r"^the chain (stops|starts) mining$")]
fn mining(_: &mut World, action: String) {
    chain().rpc("evm_setIntervalMining", json!([0]));
    chain().rpc("evm_setAutomine", json!([action == "starts"]));
    chain().rpc("evm_mine", json!([]));
}

#[when("the chain passes the payment's expiry")]
fn expiry_passes(world: &mut World) {
    let payment = Payment::decode(&world.market().signed().credential.expect("a payment").value).unwrap();
    chain().rpc("evm_setNextBlockTimestamp", json!([payment.authorization.valid_before + 1]));
    chain().rpc("evm_mine", json!([]));
}

#[when(regex = r"^(\d+) more blocks are mined$")]
fn blocks_mined(_: &mut World, count: u64) {
    chain().rpc("anvil_mine", json!([count, 0]));
}

#[when("the chain starts a fork")]
fn fork_starts(world: &mut World) {
    world.market().fork = chain().rpc("evm_snapshot", json!([]));
}

#[when("a reorg drops the fork")]
fn fork_dropped(world: &mut World) {
    assert_eq!(chain().rpc("evm_revert", json!([world.market().fork.take()])), true);
}

#[then(regex = r"^the answer came within (\d+) seconds$")]
fn came_within(world: &mut World, seconds: u64) {
    let took = world.market().took;
    assert!(took.as_secs() < seconds, "it took {took:?}");
}

/// A transfer that the buyer makes behind our back, through the same facilitator.
#[when(regex = r"^(\w+) sends (every cent|the price under the same nonce) to someone else$")]
fn spends_elsewhere(world: &mut World, name: String, what: String) {
    let (buyer, signed) = (world.buyer(&name), world.market().signed());
    let ours = Payment::decode(&signed.credential.as_ref().expect("a payment").value).unwrap().authorization;
    let unsigned = wuzzy_testkit::Call { credential: None, ..signed };
    let quoted = unsigned.send(&world.api().origin).expect("the API answers");
    let elsewhere = Key::random().wallet();
    let value = if what == "every cent" { chain().usdc_balance(&buyer.address()) } else { ours.value };
    let header = buyer.sign_changed(&quoted.quote(Version::V1), |authorization| {
        (authorization.to, authorization.value) = (elsewhere, value);
        if what != "every cent" {
            authorization.nonce = ours.nonce;
        }
    });
    let theirs = Payment::decode(&header.value).unwrap();
    let mut terms = quoted.json()["accepts"][0].take();
    (terms["payTo"], terms["maxAmountRequired"]) = (json!(elsewhere), json!(value.to_string()));
    let payload = json!({"signature": theirs.signature, "authorization": theirs.authorization});
    let payment = json!({"x402Version": 1, "scheme": "exact", "network": "base-sepolia", "payload": payload});
    let body: Value = json!({"x402Version": 1, "paymentPayload": payment, "paymentRequirements": terms});
    request("POST", &format!("{}/settle", chain().facilitator_url), &[], Some(&body.to_string()))
        .expect("a reply");
    wait_until("the transfer", || chain().usdc_balance(&elsewhere.to_string()) == value);
}

#[then("nothing was delivered")]
fn nothing_delivered(world: &mut World) {
    let (body, answer) = (world.answer.json(), &world.answer);
    assert!(body.get("results").or(body.get("id")).is_none(), "{body}");
    assert!(Version::ALL.iter().all(|version| answer.header(version.receipt_header()).is_none()));
}

#[when(regex = r"^(\d+) days go by for the ledger$")]
fn days_pass(world: &mut World, days: u32) {
    let moved = ["valid_before", "claimed_at", "settled_at", "answered_at"]
        .map(|column| format!("{column} = {column} - interval '{days} days'"));
    world.wuzzy().db().execute(&format!("UPDATE payments SET {}", moved.join(", ")));
    // A service tidies when it starts.
    world.api.take();
    world.api();
}

#[then(regex = r"^the ledger comes to hold (\d+) payments? and (\d+) answers?$")]
fn ledger_holds(world: &mut World, payments: u64, answers: u64) {
    let counts = "SELECT count(*), count(answer) FROM payments";
    wait_until("the ledger to be tidied", || {
        world.wuzzy().db().execute(counts) == format!("{payments}|{answers}")
    });
}
