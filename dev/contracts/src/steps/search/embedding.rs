//! An embedding service that can be made to fail.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Reply, Seen, Site, wait_until};

use crate::World;

const PATH: &str = "/v1/embeddings";

struct Service {
    site: Site,
    faults: Arc<Mutex<Faults>>,
}

#[derive(Default)]
struct Faults {
    /// The statuses of the next answers.
    statuses: Vec<u16>,
    refused_text: Option<String>,
    /// How many requests are answered before the rest are kept waiting.
    answers_left: Option<usize>,
}

impl Default for Service {
    fn default() -> Self {
        let (site, faults) = (Site::start(), Arc::<Mutex<Faults>>::default());
        let shared = Arc::clone(&faults);
        site.handle(PATH, move |seen| answer(seen, &shared));
        Self { site, faults }
    }
}

fn texts(seen: &Seen) -> Vec<String> {
    serde_json::from_value(serde_json::from_slice::<Value>(&seen.body).unwrap()["input"].take()).unwrap()
}

fn answer(seen: &Seen, faults: &Mutex<Faults>) -> Reply {
    wait_until("the service to be let go", || faults.lock().unwrap().answers_left != Some(0));
    let (mut faults, texts) = (faults.lock().unwrap(), texts(seen));
    faults.answers_left = faults.answers_left.map(|left| left - 1);
    if let Some(status) = faults.statuses.pop() {
        return Reply::status(status);
    }
    if faults.refused_text.as_ref().is_some_and(|refused| texts.iter().any(|text| text.contains(refused))) {
        return Reply::status(400);
    }
    let width = serde_json::from_slice::<Value>(&seen.body).unwrap()["dimensions"].as_u64().unwrap() as usize;
    let item = |(index, text): (usize, &String)| {
        let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
        json!({ "index": index, "embedding": digest.as_ref()[..width] })
    };
    Reply::ok(
        "application/json",
        json!({ "data": texts.iter().enumerate().map(item).collect::<Vec<_>>() }).to_string(),
    )
}

#[given("an embedding service")]
fn service(world: &mut World) {
    let url = world.state::<Service>().site.url("/v1");
    world.set("SEARCH_MODE", "hybrid").set("EMBEDDING_BASE_URL", url).set("EMBEDDING_DIMENSIONS", "16");
}

#[given(regex = r"^the service answers (\d+) to its next (\d+) requests$")]
fn answers_with(world: &mut World, status: u16, times: usize) {
    world.state::<Service>().faults.lock().unwrap().statuses = vec![status; times];
}

#[given(regex = r#"^the service refuses any text that holds "(.*)"$"#)]
fn refuses(world: &mut World, text: String) {
    world.state::<Service>().faults.lock().unwrap().refused_text = Some(text);
}

#[given(regex = "^the service (hangs|answers again)$")]
fn hangs(world: &mut World, state: String) {
    world.state::<Service>().faults.lock().unwrap().answers_left = (state == "hangs").then_some(0);
}

#[when(regex = r"^(\d+) embed commands run at once$")]
fn at_once(world: &mut World, count: usize) {
    let commands: Vec<_> = (0..count).map(|_| world.wuzzy().spawn(&["embed"])).collect();
    commands.into_iter().for_each(|mut command| drop(command.finish().succeeds()));
}

#[when("an embed command is killed while the service works on its second request")]
fn killed(world: &mut World) {
    world.state::<Service>().faults.lock().unwrap().answers_left = Some(1);
    let mut command = world.wuzzy().spawn(&["embed"]);
    let service = world.state::<Service>();
    wait_until("the second request", || service.site.hits(PATH) == 2);
    command.kill();
    service.faults.lock().unwrap().answers_left = None;
}

#[then("the service was asked for each text once")]
fn asked_once(world: &mut World) {
    let asked: Vec<_> = world.state::<Service>().site.requests().iter().flat_map(texts).collect();
    assert_eq!(asked.len(), asked.iter().collect::<HashSet<_>>().len());
}

#[then("every chunk has one vector, and no vector is left over")]
fn all_embedded(world: &mut World) {
    let db = world.wuzzy().db();
    let unmatched = "chunks c FULL JOIN chunk_vectors v USING (document_id, digest) WHERE c.digest IS NULL OR v.digest IS NULL";
    assert_eq!((db.count(unmatched), db.count("documents WHERE embedded_at IS NULL")), (0, 0));
    assert!(db.count("chunks") > 0);
}
