//! Outside databases, faults, backups, logs and metrics.

use std::{fs, io::Write, process::Command, thread::JoinHandle};

use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Answer, OutsidePostgres, Running, TestDb, request, wait_for, wait_until};

use crate::World;

#[derive(Default)]
struct Operating {
    worker: Option<Running>,
    locker: Option<Running>,
    held: Vec<JoinHandle<Answer>>,
    noted: (String, Value),
    replica: Option<OutsidePostgres>,
    primary: Option<OutsidePostgres>,
}

pub(super) fn primary(world: &mut World) -> &mut OutsidePostgres {
    world.state::<Operating>().primary.as_mut().expect("an earlier step starts an outside Postgres")
}

fn replica(world: &mut World) -> &OutsidePostgres {
    world.state::<Operating>().replica.as_ref().expect("an earlier step starts the replica")
}

#[given("an outside Postgres")]
fn outside(world: &mut World) {
    let postgres = OutsidePostgres::create();
    world.set("DATABASE_URL", postgres.url());
    world.state::<Operating>().primary = Some(postgres);
}

#[given("the moons of Jupiter are indexed")]
fn index_moons(world: &mut World) {
    super::up::moons(world);
    world.wuzzy().cli(&["crawl", &world.site().url("/")]).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[given("a worker in the background")]
fn worker(world: &mut World) {
    world.state::<Operating>().worker = Some(world.wuzzy().spawn(&["worker"]));
}

#[when(regex = r#"^I crawl a new page about "(.*)" at "(.*)"$"#)]
fn crawl_new_page(world: &mut World, topic: String, path: String) {
    let url = world.site().page(&path, "A new page", &topic).url(&path);
    world.wuzzy().cli(&["crawl", &url]).succeeds();
}

#[then(regex = r#"^the API finds "(.*)" at "(.*)"$"#)]
fn api_finds(world: &mut World, query: String, url: String) {
    let url = world.fill(&url);
    wait_until(&url, || {
        world.api().post("/search", &json!({ "query": query })).expect(200).json()["results"][0]["url"] == url
    });
}

#[then("a search answers 503")]
fn search_is_refused(world: &mut World) {
    world.answer = world.api().post("/search", &json!({ "query": "ice" })).expect(503);
    assert!(world.answer.header("retry-after").is_some());
}

#[when("Postgres crashes")]
fn crash(world: &mut World) {
    primary(world).crash();
}

#[when("Postgres starts again")]
fn restart(world: &mut World) {
    primary(world).start();
}

#[given("a streaming replica whose replay is paused")]
fn paused_replica(world: &mut World) {
    let started = primary(world).replicate();
    world.set("DATABASE_READ_URL", started.url());
    world.state::<Operating>().replica = Some(started);
    pause(world);
}

fn pause(world: &mut World) {
    let replica = replica(world);
    replica.execute("SELECT pg_wal_replay_pause()");
    wait_until("replay to pause", || replica.execute("SELECT pg_get_wal_replay_pause_state()") == "paused");
}

#[when("the replica resumes")]
fn resume(world: &mut World) {
    replica(world).execute("SELECT pg_wal_replay_resume()");
}

#[when("the replica pauses, and the primary closes the global index to strangers")]
fn close_index(world: &mut World) {
    pause(world);
    primary(world).execute("UPDATE indexes SET read_policy = 'allowlist', paid = true");
}

#[then(regex = r#"^connecting (works|fails) with "(.*)"$"#)]
fn connecting(world: &mut World, outcome: String, options: String) {
    let postgres = primary(world);
    let url = format!("{}?{}", postgres.url(), options.replace("{certificate}", &postgres.certificate()));
    let run = world.set("DATABASE_URL", url).wuzzy().cli(&["migrate", "show"]);
    match outcome.as_str() {
        "works" => drop(run.succeeds()),
        _ => assert!(run.stderr.contains("certificate") && !run.stderr.contains("sesame"), "{run:?}"),
    }
}

/// Holds up every search until the result is dropped.
pub(super) fn lock_postings(world: &World) -> Running {
    // The API must have started, since that may need the table.
    world.api();
    let url = world.wuzzy().db().url();
    let mut locker = Running::start(Command::new(TestDb::programs().join("psql")).args(["-XAtq", url]));
    writeln!(locker.stdin(), "BEGIN; LOCK postings; SELECT 'locked';").expect("psql reads");
    locker.line();
    locker
}

pub(super) fn queries_waiting(world: &World) -> u64 {
    world
        .wuzzy()
        .db()
        .count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

#[when(regex = r"^(\d+) (?:search is|searches are) held up in the database$")]
fn hold_searches(world: &mut World, count: u64) {
    let (url, locker) = (world.api().url("/search"), lock_postings(world));
    let search =
        |url: String| move || request("POST", &url, &[], Some(r#"{"query": "ice"}"#)).expect("an answer");
    let held = (0..count).map(|_| std::thread::spawn(search(url.clone()))).collect();
    wait_until("the searches to wait", || queries_waiting(world) == count);
    let state = world.state::<Operating>();
    (state.locker, state.held) = (Some(locker), held);
}

#[when("the API gets SIGTERM, and the database lets go")]
fn terminate(world: &mut World) {
    let (mut api, locker) =
        (world.api.take().expect("the API runs"), world.state::<Operating>().locker.take());
    let health = api.url("/healthz");
    world.run = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("the API to stop listening", || request("GET", &health, &[], None).is_err());
            drop(locker);
        });
        api.process.terminate()
    });
}

#[when("the database lets go, and the held searches are answered")]
fn answer_held_searches(world: &mut World) {
    let state = world.state::<Operating>();
    state.locker = None;
    for search in state.held.drain(..) {
        assert_eq!(search.join().expect("it was answered").expect(200).json()["total"], 1);
    }
}

#[then("the held searches are answered and the API exits 0")]
fn held_are_answered(world: &mut World) {
    answer_held_searches(world);
    world.run.clone().succeeds();
}

#[when(regex = r#"^I send a search for "(.*)" to the index "(.*)" with the request id "(.*)"$"#)]
fn traced_search(world: &mut World, query: String, index: String, id: String) {
    let (api, body) = (world.api(), json!({ "query": query, "index": index }).to_string());
    api.get(&format!("/indexes/{index}?{query}"));
    let answer = api.send("POST", "/search", &[("x-request-id", &id), ("x-payment", &query)], Some(&body));
    assert_eq!(answer.header("x-request-id"), Some(id.as_str()));
}

#[then(regex = r#"^the log has a JSON line for "(.*)" without "(.*)" or "(.*)"$"#)]
fn log_line(world: &mut World, id: String, secret: String, other_secret: String) {
    let log = wait_for("the log line", || Some(world.api().process.stderr()).filter(|log| log.contains(&id)));
    let line: Value = serde_json::from_str(log.lines().last().expect("a line")).expect("a JSON line");
    assert_eq!((&line["span"]["id"], &line["status"]), (&json!(id), &json!(404)), "{log}");
    assert!(!log.contains(&secret) && !log.contains(&other_secret), "{log}");
}

#[then(regex = r#"^with the token "(.*)" the metrics count that refusal$"#)]
fn metrics(world: &mut World, token: String) {
    let text = world.api().send("GET", "/admin/metrics", &[("x-admin-token", &token)], None).expect(200).text;
    let refusals = r#"wuzzy_http_requests_total{route="/admin/metrics",status="401"} 1"#;
    assert!(text.contains(refusals) && text.contains("wuzzy_owed_paid_urls 0"), "{text}");
}

#[given(regex = r#"^I note what a search for "(.*)" gives$"#)]
fn note_search(world: &mut World, query: String) {
    let found = world.wuzzy().cli(&["search", "--json", &query]).succeeds().json();
    assert_ne!(found["total"], 0);
    world.state::<Operating>().noted = (query, found);
}

#[then("that search gives the same")]
fn same_search(world: &mut World) {
    world.run.clone().succeeds();
    let (query, before) = world.state::<Operating>().noted.clone();
    assert_eq!(world.wuzzy().cli(&["search", "--json", &query]).succeeds().json(), before);
}

#[when(regex = r#"^the last bytes of "(.*)" are lost$"#)]
fn truncate(world: &mut World, name: String) {
    let path = world.wuzzy().folder().join(name);
    let whole = fs::read(&path).expect("the file exists");
    fs::write(path, &whole[..whole.len() - 20]).expect("the file is writable");
}

#[then("the outside Postgres has no table")]
fn no_table(world: &mut World) {
    assert_eq!(primary(world).execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
}

#[given(regex = r"^the backup of release (\S+) is restored$")]
fn restore_release(world: &mut World, release: String) {
    let backup = wuzzy_testkit::repository(format!("fixtures/stores/{release}.sql.gz"));
    world.wuzzy().cli(&["restore", &backup.to_string_lossy()]).succeeds();
}

#[then(regex = r"^the first result is attested on chain (\d+)$")]
fn attested_on(world: &mut World, chain_id: u64) {
    assert_eq!(world.answer.json()["results"][0]["provenance"]["chainId"], chain_id);
}

#[then(regex = r"^the ledger holds (\d+) millionths of a dollar$")]
fn ledger_holds(world: &mut World, micros: String) {
    assert_eq!(
        world.wuzzy().db().execute("SELECT sum(amount) FROM payments WHERE state = 'settled'"),
        micros
    );
}
