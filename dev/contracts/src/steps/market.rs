//! A metered service with its buyers, and the steps by which they pay.
//!
//! The scenarios of one file share a chain, since starting it is slow. Each has its own payee and wallets.

use std::{
    collections::HashMap,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use cucumber::{given, then, when};
use serde_json::Value;
use wuzzy_testkit::{
    Answer, Buyer, Call, Chain, FaultyNode, OutsidePostgres, Relay, Server, wait_for, wait_until,
};
use wuzzy_x402::{Key, Micros, Quote, Version};

use crate::World;

const FUNDS: u64 = 100_000_000;
const PEOPLE: [&str; 4] = ["alice", "bob", "carol", "broke"];

pub fn chain() -> &'static Chain {
    // Never dropped: it stops when this process ends and its stdin closes.
    thread_local!(static CHAIN: &'static Chain = Box::leak(Box::new(Chain::start())));
    CHAIN.with(|chain| *chain)
}

#[derive(Default)]
pub struct Market {
    pub payee: String,
    buyers: HashMap<String, Buyer>,
    /// The last request that was given a credential.
    signed: Option<Call>,
    /// A request that has not been answered yet.
    pub in_flight: Option<JoinHandle<Option<Answer>>>,
    /// The answers to requests that were sent at once.
    pub answers: Vec<Answer>,
    /// The last index that was created, as its 201 described it.
    pub index: Value,
    /// How long the last single request took.
    pub took: Duration,
    /// The state of the chain that a reorg will go back to.
    pub fork: Value,
    pub second_api: Option<Server>,
    /// Stands in for the usual node.
    pub faulty_node: Option<FaultyNode>,
    /// Stands in for the usual database.
    pub postgres: Option<OutsidePostgres>,
    facilitator: Option<Relay>,
    node: Option<Relay>,
}

impl Market {
    pub fn facilitator(&self) -> &Relay {
        self.facilitator.as_ref().expect("an earlier step starts a metered service")
    }

    pub fn node(&self) -> &Relay {
        self.node.as_ref().expect("an earlier step starts a metered service")
    }

    pub fn signed(&self) -> Call {
        self.signed.clone().expect("an earlier step signs a request")
    }
}

/// What the steps about payments and indexes do with the world.
impl World {
    pub fn market(&mut self) -> &mut Market {
        self.state()
    }

    pub fn buyer(&mut self, name: &str) -> Buyer {
        assert!(PEOPLE.contains(&name), "nobody is called {name}");
        let create = || Buyer::funded(chain(), if name == "broke" { 0 } else { FUNDS });
        self.market().buyers.entry(name.to_owned()).or_insert_with(create).clone()
    }

    /// `text` with `{site}`, people's addresses such as `{bob}`, and the last index's `{slug}` and `{id}`.
    pub fn fill_names(&mut self, text: &str) -> String {
        let mut text = self.fill(text);
        for name in PEOPLE.into_iter().chain(["slug", "id"]) {
            let placeholder = format!("{{{name}}}");
            if text.contains(&placeholder) {
                let field = self.market().index[name].as_str().map(str::to_owned);
                text = text.replace(&placeholder, &field.unwrap_or_else(|| self.buyer(name).address()));
            }
        }
        text
    }

    /// Reads ``POST /path with `body` ``.
    pub fn call(&mut self, text: &str) -> Call {
        let text = self.fill_names(text);
        let (line, body) = text.split_once(" with ").unwrap_or((&text, ""));
        let (method, path) = line.split_once(' ').expect("a method and a path");
        Call::new(method, path, body.trim_matches('`'))
    }

    pub fn send_call(&mut self, call: &Call) {
        let (origin, began) = (self.api().origin.clone(), Instant::now());
        let answer = call.send(&origin).expect("the API answers");
        self.market().took = began.elapsed();
        self.receive(answer);
    }

    pub fn receive(&mut self, answer: Answer) {
        if answer.status == 201 {
            self.market().index = answer.json();
        }
        self.answer = answer;
    }

    /// Runs statements in the database that holds the ledger.
    pub fn in_ledger(&mut self, statements: &str) -> String {
        let outside = self.market().postgres.as_ref().map(|postgres| postgres.execute(statements));
        outside.unwrap_or_else(|| self.wuzzy().db().execute(statements))
    }

    pub fn quote_for(&mut self, call: &Call, version: Version) -> Quote {
        call.send(&self.api().origin).expect("the API answers").quote(version)
    }

    pub fn keep_signed(&mut self, call: Call) -> Call {
        self.market().signed.insert(call).clone()
    }

    /// Gets a quote for `call` and signs it.
    pub fn sign_for(&mut self, name: &str, call: &Call, version: Version) -> Call {
        let header = self.buyer(name).sign(&self.quote_for(call, version));
        self.keep_signed(call.with(header))
    }

    /// Gets a challenge for `call` and answers it.
    pub fn sign_in_for(&mut self, name: &str, call: &Call) -> Call {
        let url = self.api().url(&call.path).parse().expect("a URL");
        let header =
            self.quote_for(call, Version::V2).sign_in(&self.buyer(name).key, &url).expect("a challenge");
        self.keep_signed(call.with(header))
    }

    /// Sends every request at the same time, to two API processes in turn.
    pub fn send_at_once(&mut self, calls: &[Call]) {
        let second = self.wuzzy().api();
        let origins = [self.api().origin.clone(), second.origin.clone()];
        let answers = std::thread::scope(|scope| {
            let sends = calls.iter().zip(origins.iter().cycle());
            let sent: Vec<_> =
                sends.map(|(call, origin)| scope.spawn(move || insist(call, origin))).collect();
            sent.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        (self.market().answers, self.market().second_api) = (answers, Some(second));
    }
}

/// Sends a request for as long as the answer is 503, as a buyer should.
pub fn insist(call: &Call, origin: &str) -> Answer {
    wait_for("an answer other than 503", || call.send(origin).ok().filter(|answer| answer.status != 503))
}

#[given("a metered service")]
fn metered(world: &mut World) {
    let chain = chain();
    chain.settle_faults(&[]);
    let (facilitator, node) = (Relay::to(&chain.facilitator_url), Relay::to(&chain.rpc_url));
    let payee = Key::random().wallet().to_string();
    world.set("X402_ENABLED", "true").set("X402_NETWORK", "base-sepolia").set("X402_PAY_TO", &payee);
    world.set("X402_FACILITATOR_URL", facilitator.url()).set("X402_RPC_URL", node.url());
    world.set("X402_TIMEOUT_MS", "100000").set("WUZZY_ALLOW_PRIVATE", "true");
    // Some scenarios stop the chain's clock for those after them.
    world.set("EAS_CONFIRMATIONS", "0");
    let market = world.market();
    (market.payee, market.facilitator, market.node) = (payee, Some(facilitator), Some(node));
}

#[when(regex = r"^(\w+) signs a payment(?: in version (\d))? for ([A-Z]+ /.*)$")]
fn signs(world: &mut World, name: String, version: String, call: String) {
    let call = world.call(&call);
    world.sign_for(&name, &call, if version == "1" { Version::V1 } else { Version::V2 });
}

#[given(regex = r"^(alice|bob|carol) has paid for ([A-Z]+ /.*)$")]
fn has_paid(world: &mut World, name: String, call: String) {
    pays(world, name, call);
    assert!(world.answer.status < 300, "{}", world.answer.text);
}

#[given(regex = r"^(alice|bob|carol) has commissioned (\d+) indexes of (/\S*)$")]
fn has_commissioned(world: &mut World, name: String, count: usize, path: String) {
    for _ in 0..count {
        has_paid(world, name.clone(), format!(r#"POST /indexes with `{{"urls": ["{{site}}{path}"]}}`"#));
    }
}

#[when(regex = r"^(alice|bob|carol|broke) (?:pays for|proves a wallet by payment for) ([A-Z]+ /.*)$")]
fn pays(world: &mut World, name: String, call: String) {
    let call = world.call(&call);
    let signed = world.sign_for(&name, &call, Version::V2);
    world.send_call(&signed);
}

#[when(regex = r"^(\w+) (signs in|prepares a sign-in) for ([A-Z]+ /.*)$")]
fn signs_in(world: &mut World, name: String, action: String, call: String) {
    let call = world.call(&call);
    let signed = world.sign_in_for(&name, &call);
    if action == "signs in" {
        world.send_call(&signed);
    }
}

#[when(regex = r"^the signed request is sent(?: again)?$")]
fn sent(world: &mut World) {
    let signed = world.market().signed();
    world.send_call(&signed);
}

#[when(regex = r"^that header is sent to ([A-Z]+ /.*)$")]
fn header_sent_elsewhere(world: &mut World, call: String) {
    let header = world.market().signed().credential.expect("a credential");
    let call = world.call(&call).with(header);
    world.send_call(&call);
}

#[when(regex = r"^anyone sends ([A-Z]+ /.*)$")]
fn anyone_sends(world: &mut World, call: String) {
    let call = world.call(&call);
    world.send_call(&call);
}

#[then(regex = r"^the payee has (\$[\d.]+), on the chain and in the ledger$")]
fn payee_has(world: &mut World, amount: Micros) {
    let payee = world.market().payee.clone();
    let settled = "SELECT coalesce(sum(amount), 0) FROM payments WHERE state = 'settled'";
    let ledger: u64 = world.in_ledger(settled).parse().expect("a sum");
    assert_eq!([Micros(chain().usdc_balance(&payee)), Micros(ledger)], [amount; 2]);
}

#[then(regex = r"^the ledger comes to show the payment as (\w+)$")]
fn ledger_shows(world: &mut World, state: String) {
    // A service must be running, to reconcile.
    world.api();
    let newest = "SELECT state FROM payments ORDER BY id DESC LIMIT 1";
    wait_until(&format!("the payment to be {state}"), || world.in_ledger(newest) == state);
}

#[then(regex = r"^the facilitator was asked to verify (\d+) and to settle (\d+)$")]
fn facilitator_calls(world: &mut World, verify: usize, settle: usize) {
    let facilitator = world.market().facilitator();
    assert_eq!(["/verify", "/settle"].map(|path| facilitator.requests(path).len()), [verify, settle]);
}

#[then(regex = r"^the answers' statuses are ([\d, ]+)$")]
fn statuses(world: &mut World, expected: String) {
    let mut statuses: Vec<_> =
        world.market().answers.iter().map(|answer| answer.status.to_string()).collect();
    statuses.sort();
    assert_eq!(statuses.join(", "), expected, "{:?}", world.market().answers);
}

#[then(regex = r#"^the response does not mention "(.*)"$"#)]
fn does_not_mention(world: &mut World, text: String) {
    let text = world.fill_names(&text);
    assert!(!world.answer.text.contains(&text), "{}", world.answer.text);
}
