//! Databases that hang, fill up, or are set up in ways that Wuzzy must work with or refuse.

use std::{io::Write, net::TcpStream, time::Instant};

use cucumber::{given, then, when};
use wuzzy_testkit::{Running, wait_until};

use super::operating::{lock_postings, primary, queries_waiting};
use crate::World;

#[derive(Default)]
struct Helpers(Vec<Running>);

#[when("I ask for readiness while Postgres hangs")]
fn readiness_while_hung(world: &mut World) {
    let url = world.api().url("/readyz");
    let ask = || wuzzy_testkit::request("GET", &url, &[], None).expect("an answer");
    world.answer = primary(world).while_frozen(ask);
}

#[when(regex = r"^the database's disk (fills up|has room again)$")]
fn disk(world: &mut World, change: String) {
    primary(world).set_disk_full(change == "fills up");
}

#[then(regex = r"^the API comes to report that it is (ready|not ready)$")]
fn readiness(world: &mut World, state: String) {
    let status = if state == "ready" { 200 } else { 503 };
    wait_until(&state, || {
        world.answer = world.api().get("/readyz");
        world.answer.status == status
    });
}

#[when("a client hangs up while its search is held up in the database")]
fn hang_up(world: &mut World) {
    let address = world.api().url("").replace("http://", "");
    let (locker, body) = (lock_postings(world), r#"{"query": "ice"}"#);
    let mut client = TcpStream::connect(&address).expect("the API listens");
    let headers =
        format!("host: {address}\r\ncontent-type: application/json\r\ncontent-length: {}", body.len());
    write!(client, "POST /search HTTP/1.1\r\n{headers}\r\n\r\n{body}").expect("the API reads");
    wait_until("the search to wait", || queries_waiting(world) > 0);
    drop(client);
    world.state::<Helpers>().0.push(locker);
}

#[then("the database drops that search, though it is still held up")]
fn search_is_dropped(world: &mut World) {
    let began = Instant::now();
    wait_until("the search to end", || queries_waiting(world) == 0);
    assert!(began.elapsed().as_secs() < 100, "only the deadline of every request ended it");
    assert!(world.state::<Helpers>().0.pop().expect("the lock's holder").is_running());
}

#[given(regex = r"^(DATABASE_URL|DATABASE_READ_URL) names PgBouncer in (\w+) mode$")]
fn pooler(world: &mut World, setting: String, mode: String) {
    let (pooler, url) = primary(world).pooler(&mode);
    world.set(&setting, url);
    world.state::<Helpers>().0.push(pooler);
}

#[given(regex = r"^its pgvector is recorded as version (\S+)$")]
fn old_pgvector(world: &mut World, version: String) {
    primary(world).execute(&format!(
        "CREATE EXTENSION IF NOT EXISTS vector; UPDATE pg_extension SET extversion = '{version}' WHERE extname = 'vector'"
    ));
}

#[then("no migration is pending")]
fn none_pending(world: &mut World) {
    let shown = world.wuzzy().cli(&["migrate", "show"]).succeeds().stdout;
    assert!(shown.contains("applied") && !shown.contains("pending"), "{shown}");
}

#[given("its pgvector is in a schema that is not on the search path")]
fn pgvector_elsewhere(world: &mut World) {
    primary(world).execute("CREATE SCHEMA extensions; CREATE EXTENSION vector WITH SCHEMA extensions");
}
