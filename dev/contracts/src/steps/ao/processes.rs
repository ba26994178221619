//! The four processes on an in-memory network. An owner's nest has the id `nest-<owner>`, and their code is their name.

use cucumber::{given, then, when};
use ring::digest::{SHA256, digest};
use serde_json::Value;
use wuzzy_ao_crawler::Crawler;
use wuzzy_ao_nest::Nest;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::protocol::{CrawlerState, LEASE_MS, QueueInfo};
use wuzzy_ao_process::testing::{Network, signed};
use wuzzy_ao_queue::Queue;
use wuzzy_ao_registry::{CodeHash, Registry};
use wuzzy_testkit::article;

use crate::World;

const OPERATOR: &str = "operator";

fn network(world: &mut World) -> &mut Network {
    world.state()
}

fn nest(owner: &str) -> String {
    format!("nest-{owner}")
}

fn with_code(action: &str, owner: &str) -> Outgoing {
    Outgoing::new(action).tag("Registration-Hash", CodeHash::of(owner))
}

#[given(expr = "a registry, a queue and the crawlers {string} and {string}")]
fn infrastructure(world: &mut World, first: String, second: String) {
    let network = network(world);
    network.spawn::<Registry>("registry", OPERATOR, &[("Crawl-Request-Queue", "queue")]);
    network.spawn::<Queue>("queue", OPERATOR, &[("Nest-Registry", "registry")]);
    for crawler in [first, second] {
        network.spawn::<Crawler>(&crawler, OPERATOR, &[("Crawl-Request-Queue", "queue")]);
        network.ok(OPERATOR, "queue", Outgoing::new("Add-Crawler").tag("Crawler-Id", crawler));
    }
}

#[given(expr = "the operator has made a code for {string}")]
fn make_code(world: &mut World, owner: String) {
    network(world).ok(
        OPERATOR,
        "registry",
        with_code("Add-Registration-Code", &owner).tag("Registration-Owner", &owner),
    );
}

#[given(expr = "{string} has registered a nest with a one-time code")]
fn register(world: &mut World, owner: String) {
    make_code(world, owner.clone());
    network(world).ok(&owner, "registry", with_code("Approve-Nest", &owner).tag("Nest-Id", nest(&owner)));
    spawn_nest(world, owner.clone(), owner.clone());
    assert_eq!(
        network(world).view::<Value>(&nest(&owner), "Nest-Info")["registration"]["status"],
        "registered"
    );
}

#[when(expr = "{string} spawns a nest with the code of {string}")]
fn spawn_nest(world: &mut World, owner: String, code: String) {
    let tags =
        [("Nest-Registry", "registry"), ("Crawl-Request-Queue", "queue"), ("Registration-Code", &code)];
    network(world).spawn::<Nest>(&nest(&owner), &owner, &tags);
}

#[when(expr = "the nest of {string} requests {string}")]
fn request(world: &mut World, owner: String, address: String) {
    network(world).ok(&owner, &nest(&owner), Outgoing::new("Request-Crawl").data(address));
}

#[when(expr = "the crawler {string} claims a task")]
fn claim(world: &mut World, crawler: String) {
    assert_eq!(network(world).ok(OPERATOR, &crawler, Outgoing::new("Poll")).action(), "Poll-Sent");
}

#[when(expr = "its oracle delivers a page about {string} to {string}")]
fn deliver(world: &mut World, subject: String, crawler: String) {
    let network = network(world);
    let task =
        network.view::<CrawlerState>(&crawler, "View-State").current_task.expect("the crawler holds a task");
    network.ok(OPERATOR, &crawler, task.message("Deliver-Content").data(article("A page", &subject)));
}

#[when(expr = "the nest of {string} misses the delivery of a page about {string} by {string}")]
fn miss(world: &mut World, owner: String, subject: String, crawler: String) {
    network(world).down.insert(nest(&owner));
    deliver(world, subject, crawler);
    network(world).down.clear();
}

#[when("the lease runs out")]
fn lease_runs_out(world: &mut World) {
    network(world).now += LEASE_MS;
}

#[when(expr = "the operator removes the crawler {string}")]
fn remove_crawler(world: &mut World, crawler: String) {
    network(world).ok(OPERATOR, "queue", Outgoing::new("Remove-Crawler").tag("Crawler-Id", crawler));
}

#[when(expr = "{string} sends the nest of {string} a document")]
fn send_document(world: &mut World, sender: String, owner: String) {
    network(world).send(&sender, &nest(&owner), Outgoing::new("Index-Document"));
}

#[when(expr = "{string} sends the nest of {string} a document that claims to come from {string}")]
fn forge_document(world: &mut World, signer: String, owner: String, from: String) {
    network(world).deliver(signed(&signer, &from, &nest(&owner), Outgoing::new("Index-Document")));
}

#[then(expr = "the nest of {string} finds {string} for {string}, with its hashes")]
fn finds(world: &mut World, owner: String, url: String, query: String) {
    let mut ask = |message| network(world).ok("reader", &nest(&owner), message).json::<Value>().unwrap();
    let hits = ask(Outgoing::new("Search").data(query));
    let stored = ask(Outgoing::new("Get-Document").tag("Document-Id", &url));
    let markdown = stored["Markdown"].as_str().unwrap();
    let sha256 = |text: &str| hex::encode(digest(&SHA256, text.as_bytes()));
    assert_eq!(hits[0]["URL"], url);
    assert_eq!(hits[0]["Provenance"]["contentHash"], sha256(markdown));
    assert_eq!(
        hits[0]["Provenance"]["rawHash"],
        sha256(&article("A page", markdown.lines().next().unwrap()))
    );
}

#[then("the queue has no open task")]
fn no_open_task(world: &mut World) {
    let info: QueueInfo = network(world).view("queue", "Queue-Info");
    assert_eq!((info.queued, info.leased), (0, 0));
}

#[then(expr = "the message is refused with {string}")]
fn refused(world: &mut World, reason: String) {
    let last = network(world).log.last().expect("a message");
    assert!(last.refusal().is_some_and(|refusal| refusal.contains(&reason)), "{last:?}");
}
