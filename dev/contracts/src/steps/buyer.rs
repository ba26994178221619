//! `wuzzy-agent` against the real service. Each buyer makes a wallet of its own, so scenarios share one chain.

use std::{fs, io::Write, process::Command, sync::LazyLock};

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Chain, Mcp, Running, ToolReply, run};
use wuzzy_x402::Micros;

use crate::World;

pub(super) static CHAIN: LazyLock<Chain> = LazyLock::new(Chain::start);

#[derive(Default)]
struct Buying {
    worker: Option<Running>,
    /// The service's address, once it has gone away.
    gone: Option<String>,
    replies: Vec<ToolReply>,
    server: Option<Mcp>,
}

/// `wuzzy-agent` with these arguments, in which `{slug}` is that of a saved index.json.
pub(super) fn agent(world: &mut World, arguments: &str) -> Command {
    let url = world.state::<Buying>().gone.clone().unwrap_or_else(|| world.api().origin.clone());
    let index = fs::read(world.wuzzy().folder().join("index.json")).unwrap_or_default();
    let index: Value = serde_json::from_slice(&index).unwrap_or_default();
    let arguments = world.fill(arguments).replace("{slug}", index["slug"].as_str().unwrap_or_default());
    let mut command = world.wuzzy().command("wuzzy-agent");
    command.env("WUZZY_URL", url).args(shlex::split(&arguments).expect("quotes are balanced"));
    command
}

fn address(world: &mut World) -> String {
    let wallet = run(&mut agent(world, "wallet --json")).succeeds().json();
    wallet["address"].as_str().expect("an address").to_owned()
}

#[given("a service that has indexed a documentation site")]
fn indexed(world: &mut World) {
    world.set("WUZZY_ALLOW_PRIVATE", "true").site().publish_documentation();
    world.wuzzy().cli(&["crawl", &world.site().url("/docs/logs")]).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[given("a service that works on orders for a documentation site")]
fn working(world: &mut World) {
    world.set("WUZZY_ALLOW_PRIVATE", "true").site().publish_documentation();
    world.state::<Buying>().worker = Some(world.wuzzy().spawn(&["worker"]));
}

#[given("buyers must pay for it")]
fn metered(world: &mut World) {
    world.set("X402_ENABLED", "true").wuzzy.get_mut().expect("it has a setting").use_chain(&CHAIN);
}

#[given("the operator has attested what buyers see")]
fn attested(world: &mut World) {
    world.wuzzy().cli(&["attest"]).succeeds();
}

#[given("the buyer's service has gone away")]
fn gone(world: &mut World) {
    world.state::<Buying>().gone = world.api.take().map(|api| api.origin);
}

#[given(regex = r"^the documentation site rewrites (\S+)$")]
fn rewrites(world: &mut World, path: String) {
    world.site().page(&path, "Rewritten", "None of this was here before.");
}

#[given(regex = r"^the buyer has been sent (\$\S+)$")]
fn funded(world: &mut World, amount: Micros) {
    CHAIN.mint(&address(world), amount.0);
}

#[given(regex = r#"^the buyer's next settlements meet "(.*)"$"#)]
fn settlements_meet(_: &mut World, faults: String) {
    CHAIN.settle_faults(&faults.split(", ").collect::<Vec<_>>());
}

#[given(regex = r"^the buyer has saved `(.*)` as (\S+)$")]
fn saved(world: &mut World, arguments: String, file: String) {
    let printed = run(&mut agent(world, &arguments)).succeeds().stdout;
    fs::write(world.wuzzy().folder().join(file), printed).unwrap();
}

#[given(regex = r#"^the buyer's (\S+) is edited to say "(.*)" for "(.*)"$"#)]
fn edited(world: &mut World, file: String, new: String, old: String) {
    let file = world.wuzzy().folder().join(file);
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(&old, &new)).unwrap();
}

#[when(regex = r#"^the buyer runs `(.*)`(?: with (\w+)=(\S+))?(?: and answers "(.*)")?$"#)]
fn runs(world: &mut World, arguments: String, setting: String, value: String, answer: String) {
    let mut command = agent(world, &arguments);
    if !setting.is_empty() {
        command.env(setting, world.fill(&value));
    }
    let mut running = Running::start(&mut command);
    if !answer.is_empty() {
        writeln!(running.stdin(), "{answer}").expect("the question is asked");
    }
    world.run = running.finish();
}

#[when(regex = r"^a model makes (\d+) searches at once through `(.*)`$")]
fn searches_at_once(world: &mut World, searches: usize, arguments: String) {
    let calls: Vec<_> = (0..searches).map(|number| json!({"query": format!("gas {number}")})).collect();
    world.state::<Buying>().replies = Mcp::start(&mut agent(world, &arguments)).at_once("search", &calls);
}

#[when(regex = r"^a model searches twice through `(.*)`, and is quoted once$")]
fn searches_twice(world: &mut World, arguments: String) {
    world.set("ADMIN_ENABLED", "true");
    world.state::<Buying>().server = Some(Mcp::start(&mut agent(world, &arguments)));
    searches_on(world, 2);
    let metrics = world.api().get("/admin/metrics").text;
    let quoted = metrics.lines().find(|line| line.contains("/search") && line.contains("\"402\""));
    assert!(quoted.is_some_and(|line| line.ends_with(" 1")), "{metrics}");
}

#[when(regex = r"^the service restarts in place with (\w+)=(\S+)$")]
fn restarts(world: &mut World, setting: String, value: String) {
    let port = world.api().origin.rsplit(':').next().expect("a port").to_owned();
    world.set("PORT", port).set(&setting, value).api();
}

#[then(regex = r"^the model's next (\d+) searches are answered$")]
fn searches_on(world: &mut World, searches: usize) {
    let server = world.state::<Buying>().server.as_mut().expect("an earlier step starts the server");
    for _ in 0..searches {
        let reply = server.call("search", json!({"query": "gas"}));
        assert!(reply.as_ref().is_ok_and(|text| text.contains("/docs/gas")), "{reply:?}");
    }
}

#[then(regex = r"^(\d+) are answered, and the rest are told not to retry$")]
fn answered(world: &mut World, expected: usize) {
    let replies = &world.state::<Buying>().replies;
    let found = replies.iter().flatten().filter(|text| text.contains("/docs/gas"));
    let stopped =
        replies.iter().filter(|reply| reply.as_ref().is_err_and(|text| text.contains("Do not retry")));
    let counts = (found.count(), stopped.count());
    assert_eq!(counts, (expected, replies.len() - expected), "{replies:#?}");
}

#[then(regex = r#"^the buyer was shown "(.*)"$"#)]
fn was_shown(world: &mut World, text: String) {
    assert!(world.run.stderr.contains(&text), "{:?}", world.run);
}

#[then(regex = r"^the buyer is left with (\$\S+)$")]
fn left_with(world: &mut World, amount: Micros) {
    assert_eq!(Micros(CHAIN.usdc_balance(&address(world))), amount);
}

#[then(regex = r"^the buyer has signed (\d+) payment$")]
fn has_signed(world: &mut World, payments: u64) {
    assert_eq!(world.wuzzy().db().count("payments"), payments);
}
