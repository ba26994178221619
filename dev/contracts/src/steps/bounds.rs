//! Clients that stall, do not read, or hang up.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
};

use cucumber::{given, then, when};
use wuzzy_testkit::{Call, PATIENCE, Reply, Running, wait_until};

use super::{
    market::insist,
    operating::{lock_postings, queries_waiting},
};
use crate::World;

#[derive(Default)]
struct Clients {
    sockets: Vec<TcpStream>,
    locker: Option<Running>,
    /// The request whose answer they do not read.
    unread: Option<Call>,
}

/// Sends `call` on a connection that stays open, claiming a body of `declared` bytes.
fn open(world: &mut World, call: &Call, declared: usize) {
    let mut socket =
        TcpStream::connect(world.api().origin.trim_start_matches("http://")).expect("the API listens");
    socket.set_read_timeout(Some(PATIENCE)).expect("a timeout");
    socket.set_write_timeout(Some(PATIENCE)).expect("a timeout");
    let Call { method, path, body, credential } = call;
    let credential = credential.as_ref().map(|header| format!("{}: {}\r\n", header.name, header.value));
    let head = format!("{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {declared}\r\n");
    let request =
        format!("{head}{}\r\n{}", credential.unwrap_or_default(), body.as_deref().unwrap_or_default());
    // The API may refuse a large body before all of it is sent.
    socket.write_all(request.as_bytes()).ok();
    world.state::<Clients>().sockets.push(socket);
}

fn open_whole(world: &mut World, call: &Call) {
    open(world, call, call.body.as_ref().map_or(0, String::len));
}

fn status_of(mut socket: &TcpStream) -> u16 {
    let mut start = [0; "HTTP/1.1 200".len()];
    socket.read_exact(&mut start).expect("an answer");
    String::from_utf8_lossy(&start["HTTP/1.1 ".len()..]).parse().expect("a status")
}

#[when(regex = r"^(\d+) clients stall after (\d+) bytes of their bodies$")]
fn stall(world: &mut World, clients: usize, bytes: usize) {
    let call = Call::new("POST", "/search", &" ".repeat(bytes));
    (0..clients).for_each(|_| open(world, &call, bytes + 100));
}

#[then(regex = r"^each of those clients is answered (\d+)$")]
fn answered(world: &mut World, status: u16) {
    let sockets = &world.state::<Clients>().sockets;
    assert_eq!(Vec::from_iter(sockets.iter().map(status_of)), vec![status; sockets.len().max(1)]);
}

#[given("the global index has two pages of 8 MB each")]
fn large_pages(world: &mut World) {
    for path in ["/large-1", "/large-2"] {
        let line = format!("This line of {path} {}.\n\n", "goes on and on ".repeat(60));
        let page = Reply::ok("text/markdown", line.repeat(8_000_000 / line.len() + 1));
        world.wuzzy().cli(&["crawl", &world.site().serve(path, page).url(path), "--max", "1"]).succeeds();
    }
}

#[when(regex = r"^(\d+) clients send the signed request and do not read its answer$")]
fn do_not_read(world: &mut World, clients: usize) {
    let signed = world.market().signed();
    (0..clients).for_each(|_| open_whole(world, &signed));
    let clients = world.state::<Clients>();
    let statuses = Vec::from_iter(clients.sockets.iter().map(status_of));
    assert!(
        statuses.contains(&200) && statuses.iter().all(|status| [200, 503].contains(status)),
        "{statuses:?}"
    );
    clients.unread = Some(signed);
}

#[when("the signed request for those pages is sent for as long as the answer is 503")]
fn read_at_last(world: &mut World) {
    let signed = world.state::<Clients>().unread.clone().expect("an earlier step sends it");
    world.answer = insist(&signed, &world.api().origin);
}

#[then(regex = r"^it gets all (\d+) MB$")]
fn gets_all(world: &mut World, megabytes: usize) {
    let results = world.answer.json()["results"].take();
    let pages = results.as_array().expect("results").iter().filter_map(|page| page["markdown"].as_str());
    assert_eq!(pages.map(str::len).sum::<usize>() / 1_000_000, megabytes);
}

#[then(regex = r"^the API has never held (\d+) MB$")]
fn peak_memory(world: &mut World, limit: u64) {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", world.api().process.id())).expect("Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    let megabytes = peak.expect("a peak").parse::<u64>().expect("a number") * 1024 / 1_000_000;
    println!("The API's peak memory was {megabytes} MB.");
    assert!(megabytes < limit, "it held {megabytes} MB");
}

#[when("a client's search is held up in the database")]
fn held_search(world: &mut World) {
    world.state::<Clients>().locker = Some(lock_postings(world));
    open_whole(world, &Call::new("POST", "/search", r#"{"query": "ice"}"#));
    wait_until("the search to wait", || queries_waiting(world) == 1);
}

#[when("a client sends the signed request, which waits at the facilitator")]
fn held_payment(world: &mut World) {
    let signed = world.market().signed();
    open_whole(world, &signed);
    let facilitator = world.market().facilitator();
    wait_until("the request to reach the facilitator", || facilitator.waiting() > 0);
}

/// Only the sending half is closed, to see when the API has noticed.
#[when("that client hangs up")]
fn hang_up(world: &mut World) {
    let mut socket = world.state::<Clients>().sockets.pop().expect("an earlier step opens a connection");
    socket.shutdown(Shutdown::Write).expect("it is open");
    assert_eq!(socket.read(&mut [0]).expect("the API closes the connection"), 0);
}

#[when("the facilitator lets it through")]
fn let_through(world: &mut World) {
    world.market().facilitator().release();
}

#[then("the API comes to be ready")]
fn ready(world: &mut World) {
    wait_until("/readyz to answer 200", || world.api().get("/readyz").status == 200);
}

#[then("the search stops waiting in the database")]
fn query_cancelled(world: &mut World) {
    wait_until("the query to be cancelled", || queries_waiting(world) == 0);
}
