//! `POST /search` beside Meilisearch, for one client and for sixteen.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::{Value, json};
use wuzzy_testkit::{Running, Server, free_port, tools, wait_until};

use super::peers::{export_chunks, without_stop_words};
use super::race::{Contender, p50_and_p95, queries, race};
use super::stores::{Store, Workbench};
use super::{earlier, stand_in};
use crate::measure::{cpu_time_of_all, rounded, table};

pub const MODES: [&str; 3] = ["lexical", "vector", "hybrid"];
const CLIENTS: usize = 16;
/// Contenders take turns, so that a busy spell of the machine falls on all of them.
const TURNS: usize = 3;

pub struct Endpoint {
    name: String,
    url: String,
    /// Wuzzy's search mode. Meilisearch has none.
    mode: Option<&'static str>,
    processes: Vec<u32>,
}

impl Endpoint {
    fn body(&self, query: &str) -> Value {
        match self.mode {
            Some(mode) => json!({ "query": query, "mode": mode, "topK": 10 }),
            None => json!({ "q": without_stop_words(query), "limit": 10 }),
        }
    }

    fn post(&self, client: &ureq::Agent, query: &str) -> anyhow::Result<()> {
        client.post(&self.url).send_json(self.body(query))?.body_mut().read_to_vec()?;
        Ok(())
    }

    /// Has every client ask its share of `queries` twice, and returns how long each answer took.
    fn crowd(&self, queries: &[String]) -> anyhow::Result<Vec<f64>> {
        let ask_share = |place: usize| {
            let client = client();
            let share = queries.iter().chain(queries).skip(place).step_by(CLIENTS).map(|query| {
                let began = Instant::now();
                self.post(&client, query).map(|()| began.elapsed().as_secs_f64() * 1e3)
            });
            share.collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let clients: Vec<_> = (0..CLIENTS).map(|place| scope.spawn(move || ask_share(place))).collect();
            clients.into_iter().flat_map(|client| client.join().expect("a client does not panic")).collect()
        })
    }
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let quick = bench.arguments.quick;
    let store = if quick { bench.documentation()? } else { stand_in::documentation(bench)? };
    let api = store.programs().set("RUST_LOG", "warn").api();
    let modes: &[_] = if quick { &["lexical"] } else { &MODES };
    let questions = queries(bench, "question")?;
    let mut endpoints = wuzzy("Wuzzy", &[&store], &api, modes, &questions)?;
    let earlier =
        bench.arguments.earlier.as_deref().map(|it| earlier::documentation(bench, it)).transpose()?;
    let earlier_api = earlier.as_ref().map(|(store, programs)| (store, programs.api()));
    if let Some((store, api)) = &earlier_api {
        endpoints.extend(wuzzy("Wuzzy 0.2.0", &[store], api, modes, &questions)?);
    }
    let meilisearch = (!quick).then(|| meilisearch(&store)).transpose()?;
    let _meilisearch = meilisearch.map(|(endpoint, process)| {
        endpoints.push(endpoint);
        process
    });
    compare(bench, &endpoints)
}

/// Prints how long each takes with one client, and how much it answers with sixteen.
pub fn compare(bench: &Workbench, endpoints: &[Endpoint]) -> anyhow::Result<()> {
    let questions = queries(bench, "question")?;
    let mut contenders: Vec<_> = endpoints.iter().map(one_client).collect();
    race(bench, "POST /search, top 10, one client", &mut contenders)?;

    let mut totals = vec![(Vec::new(), Duration::ZERO, Duration::ZERO); endpoints.len()];
    for _ in 0..TURNS {
        for (endpoint, (times, wall, cpu)) in endpoints.iter().zip(&mut totals) {
            let (used, began) = (cpu_time_of_all(&endpoint.processes), Instant::now());
            times.extend(endpoint.crowd(&questions)?);
            *wall += began.elapsed();
            *cpu += cpu_time_of_all(&endpoint.processes).saturating_sub(used);
        }
    }
    let row = |(endpoint, (times, wall, cpu)): (&Endpoint, (Vec<f64>, Duration, Duration))| {
        let answers = times.len() as f64;
        let (rate, cost) = (answers / wall.as_secs_f64(), cpu.as_secs_f64() * 1e3 / answers);
        vec![endpoint.name.clone(), rounded(rate), p50_and_p95(&times), rounded(cost)]
    };
    let rows: Vec<_> = endpoints.iter().zip(totals).map(row).collect();
    table(
        "Questions from sixteen clients",
        &["", "Answers a second", "Wall ms, p50 / p95", "CPU ms each"],
        &rows,
    );
    Ok(())
}

/// An API in each of its `modes`, warmed up. It uses the databases of `stores`.
pub fn wuzzy(
    name: &str,
    stores: &[&Store],
    api: &Server,
    modes: &[&'static str],
    queries: &[String],
) -> anyhow::Result<Vec<Endpoint>> {
    let endpoint = |&mode| Endpoint {
        name: format!("{name}, {mode}"),
        url: api.url("/search"),
        mode: Some(mode),
        processes: Vec::new(),
    };
    let mut endpoints: Vec<_> = modes.iter().map(endpoint).collect();
    // This opens all the connections that the API will use.
    endpoints.iter().try_for_each(|endpoint| endpoint.crowd(queries).map(drop))?;
    let mut processes = vec![api.process.id()];
    for store in stores {
        processes.extend(store.backends()?);
    }
    endpoints.iter_mut().for_each(|endpoint| endpoint.processes.clone_from(&processes));
    Ok(endpoints)
}

fn one_client(endpoint: &Endpoint) -> Contender<'_> {
    let client = client();
    let ask = Box::new(move |query: &str| endpoint.post(&client, query));
    Contender { name: endpoint.name.clone(), processes: endpoint.processes.clone(), ask, is_slow: false }
}

/// Meilisearch with its default settings, holding the same chunks.
fn meilisearch(store: &Store) -> anyhow::Result<(Endpoint, Running)> {
    let (bin, address) =
        (tools::conda("Meilisearch", &["meilisearch"]), format!("127.0.0.1:{}", free_port()));
    let flags = [
        "--no-analytics",
        "--log-level",
        "WARN",
        "--http-payload-size-limit",
        "1GB",
        "--http-addr",
        &address,
    ];
    let process =
        Running::start(tools::command(&bin, "meilisearch").args(flags).current_dir(&store.bench.work));
    let get = |path: &str| {
        anyhow::Ok(client().get(format!("http://{address}{path}")).call()?.body_mut().read_json::<Value>()?)
    };
    wait_until("Meilisearch to start", || get("/health").is_ok());

    let chunks = export_chunks(store)?;
    if get("/tasks")?["results"][0].is_null() {
        eprintln!("Preparing Meilisearch");
        let upload = client().post(format!("http://{address}/indexes/chunks/documents?primaryKey=id"));
        upload.content_type("application/x-ndjson").send(fs::read(chunks)?)?;
    }
    while matches!(get("/tasks")?["results"][0]["status"].as_str(), Some("enqueued" | "processing")) {
        std::thread::sleep(Duration::from_secs(1));
    }
    let task = &get("/tasks")?["results"][0];
    ensure!(task["status"] == "succeeded", "Meilisearch did not take the chunks: {task}");

    let name = format!("Meilisearch {}", get("/version")?["pkgVersion"].as_str().unwrap_or_default());
    let url = format!("http://{address}/indexes/chunks/search");
    Ok((Endpoint { name, url, mode: None, processes: vec![process.id()] }, process))
}
