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
struct PreviousService(Service);

#[derive(Default)]
struct Faults {
    /// The statuses of the next answers.
    statuses: Vec<u16>,
    refused_text: Option<String>,
    most_texts: Option<usize>,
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
    if let Some(most) = faults.most_texts.filter(|&most| texts.len() > most) {
        return Reply::status(422)
            .body(format!("batch size {} > maximum allowed batch size {most}", texts.len()));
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

#[given(regex = r"^the service takes at most (\d+) texts in a request$")]
fn limits_batches(world: &mut World, most: usize) {
    world.state::<Service>().faults.lock().unwrap().most_texts = Some(most);
}

#[given("the previous model runs on a service of its own")]
fn previous_service(world: &mut World) {
    let url = world.state::<PreviousService>().0.site.url("/v1");
    world.set("EMBEDDING_PREVIOUS_BASE_URL", url);
}

#[given("the store has lost its HNSW index")]
fn lose_hnsw(world: &mut World) {
    world.wuzzy().db().execute("DROP INDEX public.chunk_vectors_by_nearness");
}

#[then(regex = r#"^the store's only model is "(.*)" with (\d+) dimensions, under an HNSW index$"#)]
fn only_model(world: &mut World, name: String, width: usize) {
    let db = world.wuzzy().db();
    assert_eq!(
        db.rows("SELECT name, width FROM embedding_models"),
        [json!({ "name": name, "width": width })]
    );
    assert_eq!(db.count(&format!("chunk_vectors WHERE vector_dims(embedding) <> {width}")), 0);
    let indexed = db.rows("SELECT tablename FROM pg_indexes WHERE indexdef LIKE '%hnsw%'");
    assert_eq!(indexed, [json!({ "tablename": "chunk_vectors" })]);
}

#[then(
    regex = r#"^every search by meaning for "(.*)" finds (\d+) pages? or more, while a worker changes the store's model$"#
)]
fn never_loses_vector_search(world: &mut World, query: String, pages: u64) {
    let current =
        |world: &mut World| world.wuzzy().db().rows("SELECT id FROM embedding_models WHERE NOT is_next");
    let search = |world: &mut World| {
        let found = world.wuzzy().cli(&["--json", "search", &query, "--mode", "vector"]).succeeds().json();
        assert!(found["total"].as_u64() >= Some(pages), "{found}");
    };
    let before = current(world);
    search(world);
    let _worker = world.wuzzy().spawn(&["worker"]);
    wait_until("the model to change", || {
        let has_changed = current(world) != before;
        search(world);
        has_changed
    });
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

#[then("it logs no warning")]
fn no_warning(world: &mut World) {
    assert!(!world.run.stderr.contains("WARN"), "{}", world.run.stderr);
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
    let unembedded = "documents LEFT JOIN embedded_pages USING (snapshot_id) WHERE embedded_at IS NULL";
    assert_eq!((db.count(unmatched), db.count(unembedded), db.count("next_chunk_vectors")), (0, 0, 0));
    assert!(db.count("chunks") > 0);
}
