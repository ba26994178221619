//! Commissioned indexes, their sites and their workers.

use std::sync::atomic::{AtomicUsize, Ordering};

use cucumber::{gherkin::Step, given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Call, Reply, Running, article, wait_for};
use wuzzy_x402::Version;

use crate::World;

#[derive(Default)]
struct Commissions {
    worker: Option<Running>,
    remembered: Value,
}

fn numbered_urls(world: &World, numbers: std::ops::Range<usize>) -> String {
    json!({"urls": numbers.map(|number| world.site().url(&format!("/{number}"))).collect::<Vec<_>>()})
        .to_string()
}

/// Each row is a path and what it serves.
#[given("the buyer's site serves:")]
#[when("the buyer's site changes to serve:")]
fn site_serves(world: &mut World, step: &Step) {
    for row in &step.table.as_ref().expect("a table").rows {
        let (path, (kind, detail)) = (&row[0], row[1].split_once(": ").expect("a kind and its detail"));
        let page = Reply::html(article(detail, &format!("All about the {detail}. <a href=/unpaid>More</a>")));
        let asked = AtomicUsize::new(0);
        match kind {
            "page" => world.site().serve(path, page),
            "page after a 503" => {
                world.site().handle(path, move |_| match asked.fetch_add(1, Ordering::SeqCst) {
                    0 => Reply::status(503),
                    _ => page.clone(),
                })
            }
            "redirect" => world.site().serve(path, Reply::redirect(detail)),
            "status" => world.site().serve(path, Reply::status(detail.parse().expect("a status"))),
            "disallow" => world
                .site()
                .serve(path, Reply::ok("text/plain", format!("User-agent: *\nDisallow: {detail}"))),
            "bare" => world.site().serve(path, Reply::ok(detail, "<p>Hi</p>")),
            other => panic!("a site cannot serve {other}"),
        };
    }
}

#[given("a worker is waiting for paid work")]
fn worker_waits(world: &mut World) {
    world.set("CRAWL_RETRY_DELAY_MS", "200").api();
    world.state::<Commissions>().worker = Some(world.wuzzy().spawn(&["worker"]));
}

#[given("the paid work has been done")]
#[when("the paid work is done")]
fn work_done(world: &mut World) {
    world.wuzzy().cli(&["worker", "--once"]).succeeds();
}

#[when("the index becomes ready")]
fn becomes_ready(world: &mut World) {
    let path = world.market().index["statusUrl"].as_str().expect("an index").to_owned();
    let ready = || Some(world.api().get(&path)).filter(|answer| answer.json()["status"] == "ready");
    world.answer = wait_for("the index to be ready", ready);
}

#[when(regex = r"^anyone asks the price of (\d+) pages$")]
fn asks_price(world: &mut World, pages: usize) {
    let call = Call::new("POST", "/indexes", &numbered_urls(world, 0..pages));
    world.send_call(&call);
}

#[when(regex = r"^anyone sends a body of (\d+) megabytes to (\S+)$")]
fn large_body(world: &mut World, megabytes: usize, path: String) {
    let length = (megabytes << 20).to_string();
    let request =
        format!("POST {path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
    // Only the head is sent, so an answer shows that the body was not waited for.
    let mut socket = std::net::TcpStream::connect(world.api().origin.trim_start_matches("http://")).unwrap();
    std::io::Write::write_all(&mut socket, request.as_bytes()).unwrap();
    let response = std::io::read_to_string(socket).unwrap();
    let (head, text) = response.split_once("\r\n\r\n").expect("an HTTP response");
    (world.answer.status, world.answer.text) = (head[9..12].parse().expect("a status"), text.to_owned());
}

#[when(regex = r"^(\w+) pays for (\d+) appends of (\d+) new URLs each, all at once$")]
fn concurrent_appends(world: &mut World, name: String, appends: usize, each: usize) {
    let path = world.fill_names("/indexes/{id}/urls");
    let calls: Vec<_> = (0..appends)
        .map(|turn| {
            let call = Call::new("POST", &path, &numbered_urls(world, turn * each..(turn + 1) * each));
            world.sign_for(&name, &call, Version::V2)
        })
        .collect();
    world.send_at_once(&calls);
}

#[when(regex = r"^(\w+) adds (\d+) readers, one to a request, all at once$")]
fn concurrent_readers(world: &mut World, name: String, readers: usize) {
    let (path, origin) = (world.fill_names("/indexes/{id}/allowlist"), world.api().origin.clone());
    let add = |reader| Call::new("PUT", &path, &json!({"add": [format!("0x{reader:040x}")]}).to_string());
    let calls: Vec<_> = (1..=readers).map(|reader| world.sign_in_for(&name, &add(reader))).collect();
    std::thread::scope(|scope| {
        for call in &calls {
            scope.spawn(|| call.send(&origin).expect("the API answers").expect(200));
        }
    });
}

#[then(regex = r"^the allowlist has (\d+) wallets$")]
fn allowlist_has(world: &mut World, wallets: usize) {
    assert_eq!(world.answer.json()["allowlist"].as_array().map(Vec::len), Some(wallets));
}

/// Each row is a path, its state, and part of its reason or where it redirected to.
#[then("the status accounts for these URLs:")]
fn accounts_for(world: &mut World, step: &Step) {
    let (body, rows) = (world.answer.json(), &step.table.as_ref().expect("a table").rows);
    let urls = body["urls"].as_array().expect("the URLs are shown");
    assert_eq!((urls.len(), &body["paidUrls"]), (rows.len(), &json!(rows.len())), "{body}");
    for row in rows {
        let found =
            urls.iter().find(|entry| entry["url"] == world.site().url(&row[0])).expect("it is listed");
        let detail =
            found.get("redirectedTo").or(found.get("reason")).and_then(Value::as_str).unwrap_or_default();
        assert!(found["state"] == row[1] && detail.contains(&row[2]), "{found}");
        let failure = json!({"url": found["url"], "reason": found["reason"]});
        assert_eq!(body["failures"].as_array().unwrap().contains(&failure), row[1] == "failed", "{body}");
    }
}

#[then(regex = r"^the buyer's site was asked for exactly (.*)$")]
fn asked_for_exactly(world: &mut World, paths: String) {
    let mut asked: Vec<_> = world.site().requests().into_iter().map(|seen| seen.path).collect();
    asked.retain(|path| path != "/robots.txt");
    asked.sort();
    assert_eq!(asked.join(", "), paths.replace("nothing", ""));
}

#[then(regex = r"^the catalog's slugs are (.*)$")]
fn catalog_slugs(world: &mut World, slugs: String) {
    let catalog = world.api().get("/indexes").expect(200).json();
    let listed: Vec<_> = catalog["indexes"].as_array().unwrap().iter().map(|index| &index["slug"]).collect();
    assert_eq!(listed, slugs.split(", ").collect::<Vec<_>>());
}

#[then(regex = r#"^the slug is "(.*)" and 32 random hex digits$"#)]
fn unguessable_slug(world: &mut World, stem: String) {
    let slug = world.fill_names("{slug}");
    let suffix = slug.strip_prefix(&stem).expect("the stem");
    assert!(suffix.len() == 32 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit()), "{slug}");
}

#[then(regex = r"^the shared store has (\d+) documents?, (\d+) snapshots? and (\d+) paid URLs?$")]
fn store_has(world: &mut World, documents: u64, snapshots: u64, paid: u64) {
    let counts = ["documents", "snapshots", "paid_urls"].map(|table| world.wuzzy().db().count(table));
    assert_eq!(counts, [documents, snapshots, paid]);
}

#[when("the response is put aside")]
fn put_aside(world: &mut World) {
    world.state::<Commissions>().remembered = world.answer.json();
}

#[then("the response equals the one put aside")]
fn equals_remembered(world: &mut World) {
    assert_eq!(world.answer.json(), world.state::<Commissions>().remembered);
}

#[when("the operator attests on the local chain")]
fn operator_attests(world: &mut World) {
    let chain = super::market::chain();
    world.set("EAS_CHAIN", "base-sepolia").set("BASE_RPC_URL", &chain.rpc_url).set("EAS_CONFIRMATIONS", "1");
    world.set("ATTESTER_PRIVATE_KEY", &chain.account("attester").key);
    world.wuzzy().cli(&["attest", "--register"]).succeeds();
}

/// Each row is a body, and part of the error that it gets.
#[then("each of these commissions is a 400:")]
fn bad_commissions(world: &mut World, step: &Step) {
    for row in &step.table.as_ref().expect("a table").rows {
        let call = Call::new("POST", "/indexes", &world.fill_names(&row[0]));
        let error =
            call.send(&world.api().origin).expect("the API answers").expect(400).json()["error"].take();
        assert!(error.as_str().is_some_and(|error| error.contains(&row[1])), "{}: {error}", row[0]);
    }
}
