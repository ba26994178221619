//! `wuzzy-cli up`.

use cucumber::{given, then, when};
use serde_json::json;
use wuzzy_testkit::{Server, Wuzzy, request, wait_for, wait_until};

use crate::World;

#[given("a new installation with default settings")]
fn new_installation(world: &mut World) {
    world.wuzzy = Wuzzy::as_installed().into();
}

#[given("a site about the moons of Jupiter")]
pub fn moons(world: &mut World) {
    let site = world.site();
    site.page("/", "Jupiter", "Read about <a href=/io>one moon</a> or <a href=/europa>another</a>.");
    site.page("/io", "Io", "Hundreds of active volcanoes cover it in lava and sulphur.");
    site.page("/europa", "Europa", "A salty ocean lies under its shell of ice.");
}

#[when(regex = r"^I start `(up.*)`$")]
fn start(world: &mut World, command: String) {
    let command = world.fill(&command);
    world.api = Server::announced_by(world.wuzzy().spawn(&command.split(' ').collect::<Vec<_>>())).into();
}

#[when("I stop it")]
fn stop(world: &mut World) {
    world.api.take().expect("it was started").process.terminate().succeeds();
}

#[then("its page is a search form")]
fn page(world: &mut World) {
    assert!(world.api().get("/").expect(200).text.contains("<form"));
}

#[then(regex = r"^it becomes ready with (\d+) pages and (\d+) chunks embedded$")]
fn ready(world: &mut World, pages: u32, chunks: u32) {
    let is_ready = |line: &&str| line.starts_with("Ready: ");
    let line =
        wait_for("up to be ready", || world.api().process.stderr().lines().find(is_ready).map(str::to_owned));
    assert!(line.starts_with(&format!("Ready: {pages} pages; embedded {chunks} chunks")), "{line}");
}

/// The URLs that the search page would list.
fn found(world: &World, query: &str) -> Vec<String> {
    let answer = world.api().post("/api/web-search", &json!({ "query": query })).expect(200).json();
    let results = answer["results"].as_array().expect("a list of results");
    results.iter().map(|result| result["url"].as_str().expect("a URL").to_owned()).collect()
}

#[then(regex = r#"^searching for "(.*)" (finds a|finds no|comes to find a) page under "(.*)"$"#)]
fn finds(world: &mut World, query: String, outcome: String, place: String) {
    let place = world.fill(&place);
    let is_first = |urls: &[String]| urls.first().is_some_and(|url| url.contains(&place));
    let urls = found(world, &query);
    match outcome.as_str() {
        "finds a" => assert!(is_first(&urls), "{urls:?}"),
        "finds no" => assert!(!urls.iter().any(|url| url.contains(&place)), "{urls:?}"),
        _ => wait_until("the page to be found", || is_first(&found(world, &query))),
    }
}

#[then("it listens on loopback only")]
fn loopback_only(world: &mut World) {
    // A server on every interface would also answer at this other loopback address.
    let elsewhere = world.api().url("/healthz").replace("127.0.0.1", "127.0.0.2");
    world.api().get("/healthz").expect(200);
    assert!(request("GET", &elsewhere, &[], None).is_err());
}
