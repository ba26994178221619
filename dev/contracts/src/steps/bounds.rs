//! Clients that stall, do not read, or hang up.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
};

use cucumber::{then, when};
use wuzzy_testkit::{Call, PATIENCE, Running, wait_until};

use super::operating::{lock_postings, queries_waiting};
use crate::World;

#[derive(Default)]
struct Clients {
    sockets: Vec<TcpStream>,
    locker: Option<Running>,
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
