//! Kills, misbehaving nodes and reorgs.

use std::{
    collections::HashSet,
    sync::{Mutex, OnceLock},
    time::Duration,
};

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_eas::{Call, H256, Schema};
use wuzzy_testkit::{FaultyNode, NodeCall, Reply, wait_until};

use super::{Proof, SHARED_CHAIN, attested, attester, chain};
use crate::World;

const SEND: &str = "eth_sendRawTransaction";
const RECEIPT: &str = "eth_getTransactionReceipt";
const ESTIMATE: &str = "eth_estimateGas";

/// Puts a relay between Wuzzy and the node.
fn relay(world: &mut World) -> &FaultyNode {
    let relay = FaultyNode::before(chain(world));
    world.set("BASE_RPC_URL", relay.url()).state::<Proof>().relay.insert(relay)
}

fn refusal(message: &str) -> Option<Value> {
    Some(json!({"error": {"code": -32000, "message": message}}))
}

/// Whether a call carries more than three pages, each of which names its protocol once.
fn is_large(call: &NodeCall) -> bool {
    call.params.to_string().matches(&hex::encode("wuzzy/")).count() > 3
}

/// For one look after the first transaction, the node is at the block before, with the nonce after.
fn count_early(node: &FaultyNode) {
    let (sent, shown) = (OnceLock::new(), Mutex::new(None::<Value>));
    node.answer_with(move |call| {
        let mut shown = shown.lock().unwrap();
        Some(match (call.method.as_str(), &*shown) {
            (SEND, _) if sent.set(()).is_ok() => {
                *shown = Some(call.ask("eth_getBlockByNumber", &json!(["latest", false])));
                call.forward()
            }
            ("eth_getBlockByNumber", Some(block)) if call.params[0] == "latest" => block.clone(),
            ("eth_getTransactionCount", Some(block)) if call.params[1] == block["result"]["number"] => {
                json!({"result": "0x2"})
            }
            ("eth_getTransactionCount", Some(_)) if call.params[1] == "latest" => {
                *shown = None;
                call.forward()
            }
            (RECEIPT, Some(_)) => json!({"result": null}),
            _ => call.forward(),
        })
    });
}

/// Gives `fault` to the first call of each method.
fn fail_each_method_once(node: &FaultyNode, fault: Reply) {
    let seen = Mutex::new(HashSet::new());
    node.reply_with(move |call| match seen.lock().unwrap().insert(call.method.clone()) {
        true => fault.clone(),
        false => Reply::ok("application/json", call.forward().to_string()),
    });
}

#[given(regex = r"^a node that (.+)$")]
fn misbehaving_node(world: &mut World, fault: String) {
    let (wallet, taken) = (attester(world), || Some(json!({"result": H256::zero()})));
    if fault.contains("the first transaction") {
        // A stuck transaction is outbid after a sixth of this.
        world.set("ATTEST_SUBMIT_TIMEOUT_MS", "18000");
    }
    let relay = relay(world);
    match fault.as_str() {
        "is down" => relay.answer_with(|_| None),
        "answers the first call of each method with a 429" => {
            fail_each_method_once(relay, Reply::status(429))
        }
        "lags behind at the first call of each method" => {
            let error = json!({"error": {"code": -32019, "message": "block is out of range"}});
            fail_each_method_once(relay, Reply::status(400).body(error.to_string()));
        }
        "is down for longer than one call is retried" => {
            relay.intercept(ESTIMATE, |number, call| (number > 7).then(|| call.forward()));
        }
        "has no pending state" => relay.answer_with(|call| match call.params[1] == "pending" {
            true => refusal("pending state is not available"),
            false => Some(call.forward()),
        }),
        "takes the first transaction and loses its reply" => {
            relay.intercept(SEND, |number, call| Some(call.forward()).filter(|_| number > 1));
        }
        "hangs when it is first asked for a receipt" => {
            let hold = relay.hold(RECEIPT, 1, false);
            world.state::<Proof>().hold = Some(hold);
        }
        "is slow to index receipts" => relay.intercept(RECEIPT, |number, call| {
            Some(if number <= 4 { json!({"result": null}) } else { call.forward() })
        }),
        "counts a transaction before it shows its block" => count_early(relay),
        "gives a receipt from a block that has been replaced" => relay.intercept(RECEIPT, |number, call| {
            let mut reply = call.forward();
            if number <= 2 && reply["result"].is_object() {
                reply["result"]["blockHash"] = json!(H256::random());
                reply["result"]["logs"][0]["data"] = json!(H256::random());
            }
            Some(reply)
        }),
        "cannot estimate more than three pages" => relay.intercept(ESTIMATE, |_, call| {
            if is_large(call) { refusal("execution reverted") } else { Some(call.forward()) }
        }),
        "refuses transactions of more than three pages" => relay.intercept(SEND, |_, call| {
            if is_large(call) { refusal("transaction gas limit too high") } else { Some(call.forward()) }
        }),
        "estimates half the gas that is needed, once" => relay.intercept(ESTIMATE, |number, call| {
            Some(if number == 1 { json!({"result": format!("{:#x}", 1_000_000)}) } else { call.forward() })
        }),
        "never mines the first transaction" | "mines the first transaction only once it has been outbid" => {
            let (first, mines_first) = (OnceLock::new(), fault.starts_with("mines"));
            relay.intercept(SEND, move |_, call| match first.get_or_init(|| call.params.clone()) {
                first if *first == call.params => taken(),
                first if mines_first => Some(call.ask(SEND, first)),
                _ => Some(call.forward()),
            });
        }
        "has just had the nonce used by someone else who has the key" => {
            relay.intercept(SEND, move |number, call| {
                if number == 1 {
                    SHARED_CHAIN
                        .send_as(&wallet, &Call { to: wuzzy_eas::Address::random(), data: Vec::new() });
                }
                Some(call.forward())
            })
        }
        _ => panic!("no node {fault}"),
    }
}

#[when(regex = r"^`(.+)` is killed at its (eth_\w+), which the node (gets|never gets)$")]
fn killed(world: &mut World, command: String, method: String, delivery: String) {
    kill_at(world, &command, &method, 1, delivery == "gets");
}

/// A run sends the root of the text first, so this aims the next fault at a transaction of pages.
#[given("a run was killed once their text was under a root")]
fn text_is_committed(world: &mut World) {
    kill_at(world, "attest", ESTIMATE, 2, false);
}

fn kill_at(world: &mut World, command: &str, method: &str, call: usize, is_delivered: bool) {
    let hold = relay(world).hold(method, call, is_delivered);
    let mut running = world.wuzzy().spawn(&Vec::from_iter(world.fill(command).split_whitespace()));
    assert!(hold.is_reached_by(&mut running), "{}", running.stderr());
    running.kill();
}

#[given("the chain has stopped mining")]
fn stop_mining(world: &mut World) {
    chain(world).rpc("evm_setAutomine", json!([false]));
}

#[when("the chain mines again")]
fn mine_again(world: &mut World) {
    chain(world).rpc("evm_mine", json!([]));
    chain(world).mine_on_demand();
    world.set("ATTEST_SUBMIT_TIMEOUT_MS", "");
}

#[when("`attest` runs while the chain makes a block every 200 ms")]
fn on_a_fast_chain(world: &mut World) {
    let mut running = world.wuzzy().spawn(&["attest"]);
    wait_until("the attester to finish", || {
        std::thread::sleep(Duration::from_millis(200));
        let is_running = running.is_running();
        if is_running {
            chain(world).rpc("evm_mine", json!([]));
        }
        !is_running
    });
    world.run = running.finish().succeeds();
}

#[then(regex = r"^the chain went on for (\d+) seconds before the attester relied on its transaction$")]
fn waited_for_depth(world: &mut World, seconds: u64) {
    let transaction = world
        .wuzzy()
        .db()
        .execute("SELECT '0x' || encode(transaction_hash, 'hex') FROM chain_batches WHERE purpose = 'pages'");
    let age = chain(world).age_of(&transaction);
    assert!(age >= seconds, "{age} s");
}

#[when("`attest` is about to send its transaction")]
fn about_to_send(world: &mut World) {
    let hold = relay(world).hold(SEND, 1, false);
    let mut running = world.wuzzy().spawn(&["attest"]);
    assert!(hold.is_reached_by(&mut running), "{}", running.stderr());
    let state = world.state::<Proof>();
    (state.hold, state.running) = (Some(hold), Some(running));
}

#[when("the attester finishes")]
fn finishes(world: &mut World) {
    let state = world.state::<Proof>();
    if let Some(hold) = state.hold.take() {
        hold.release();
    }
    world.run = state.running.take().expect("an attester is running").finish().succeeds();
}

#[then("a second `attest` waits, and has nothing to do once the first finishes")]
fn second_attester(world: &mut World) {
    let mut second = world.wuzzy().spawn(&["attest"]);
    wait_until("the second attester to wait", || second.stderr().contains("Waiting for another attester"));
    finishes(world);
    assert_eq!(second.finish().succeeds().stdout, "Nothing to attest.\n");
}

#[when("`attest` has its transaction mined in a block that will be replaced")]
fn mined_on_a_fork(world: &mut World) {
    let before = chain(world).rpc("evm_snapshot", json!([]));
    // A UID hashes the time of its block, and undoing the block undoes this too.
    chain(world).rpc("evm_increaseTime", json!([3600]));
    relay(world);
    let mut running = world.wuzzy().spawn(&["attest"]);
    let relay = world.state::<Proof>().relay.as_ref().unwrap();
    wait_until("the receipt to be read and judged", || relay.calls(RECEIPT) > 2 || !running.is_running());
    let uids = attested(world, Schema::PAGE);
    assert!(!uids.is_empty(), "{}", running.stderr());
    let state = world.state::<Proof>();
    (state.fork, state.running) = (Some((before, uids)), Some(running));
}

#[when("that block is replaced")]
fn replace_block(world: &mut World) {
    let before = world.state::<Proof>().fork.as_ref().expect("an earlier step forks").0.clone();
    assert_eq!(chain(world).rpc("evm_revert", json!([before])), true);
    // As many as the run may have filled: one with the text, and one with the pages.
    chain(world).rpc("anvil_mine", json!([2]));
}

#[when(regex = r"^the transaction is mined again, with (\d+) blocks after it$")]
fn mined_again(world: &mut World, blocks: u64) {
    wait_until("the transaction to be sent again", || !attested(world, Schema::PAGE).is_empty());
    chain(world).rpc("anvil_mine", json!([blocks]));
    finishes(world);
}

#[then("the UIDs onchain are new ones")]
fn new_uids(world: &mut World) {
    let now = attested(world, Schema::PAGE);
    let (_, before) = world.state::<Proof>().fork.as_ref().expect("an earlier step forks");
    assert!(now.len() == before.len() && !now.iter().any(|uid| before.contains(uid)), "{before:?} {now:?}");
}
