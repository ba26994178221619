//! Steps for workers and the orders that they fill.

use std::{
    net::TcpListener,
    time::{Duration, Instant},
};

use cucumber::{given, then, when};
use serde_json::json;
use wuzzy_testkit::{PATIENCE, wait_until};

use super::{Crawls, select};
use crate::World;

pub const OWNER: &str = "0x1111111111111111111111111111111111111111";
const OTHER_OWNER: &str = "0x2222222222222222222222222222222222222222";

#[given(regex = r"^(\d+) workers? (?:is|are) running(?: with (--attest))?$")]
fn start(world: &mut World, count: u64, flag: String) {
    let arguments: Vec<&str> = ["worker"].into_iter().chain(flag.split_whitespace()).collect();
    let workers = (0..count).map(|_| world.wuzzy().spawn(&arguments)).collect();
    let listening = "pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN wuzzy_work'";
    wait_until("the workers to listen", || world.wuzzy().db().count(listening) == count);
    world.state::<Crawls>().workers = workers;
}

fn order(world: &World, owner: &str, urls: &[String]) {
    let answer = world.api().post("/indexes", &json!({ "urls": urls, "owner": owner }));
    assert_eq!(answer.status, 201, "{}", answer.text);
}

#[when(regex = r#"^an index orders "(.*)"$"#)]
fn order_paths(world: &mut World, paths: String) {
    order(world, OWNER, &paths.split(' ').map(|path| world.site().url(path)).collect::<Vec<_>>());
}

/// The first order makes the index.
#[when(regex = r#"^the (\w+) index (orders|refreshes) "(.*)"$"#)]
fn order_for(world: &mut World, slug: String, verb: String, paths: String) {
    let urls: Vec<String> = paths.split(' ').map(|path| world.site().url(path)).collect();
    world.answer = match world.api().get(&format!("/indexes/{slug}")).status {
        404 => {
            world.api().post("/indexes", &json!({ "name": slug, "urls": urls, "owner": OWNER })).expect(201)
        }
        _ => {
            let order = json!({ "urls": urls, "refresh": verb == "refreshes" });
            world.api().post(&format!("/indexes/{slug}/urls"), &order).expect(200)
        }
    };
}

#[then(regex = r"^(\d+) of them joined at once, and (\d+) (?:was|were) queued$")]
fn order_took(world: &mut World, joined: u64, queued: u64) {
    let answer = world.answer.json();
    assert_eq!(
        (answer["joined"].as_u64(), answer["enqueued"].as_u64()),
        (Some(joined), Some(queued)),
        "{answer}"
    );
}

#[when(regex = r"^(\d+) indexes order every page of the sites$")]
fn order_everything(world: &mut World, count: usize) {
    let Crawls { sites, pages_per_site, .. } = &*world.state::<Crawls>();
    let pages = sites.iter().flat_map(|site| (0..*pages_per_site).map(|page| site.url(&format!("/{page}"))));
    let urls: Vec<String> = pages.collect();
    (0..count).for_each(|_| order(world, OWNER, &urls));
}

/// The system takes their connections, and nothing ever reads them.
#[when(regex = r"^another buyer has the worker waiting on (\d+) hosts that never answer$")]
fn order_from_silent_hosts(world: &mut World, count: usize) {
    let hosts: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").expect("a free port")).collect();
    let url = |host: &TcpListener| format!("http://{}/", host.local_addr().expect("a bound port"));
    order(world, OTHER_OWNER, &hosts.iter().map(url).collect::<Vec<_>>());
    wait_until("the worker to start on them", || world.wuzzy().db().count("url_leases") > 0);
    world.state::<Crawls>().silent_hosts = hosts;
}

#[when(regex = r"^(\S+) is queued without an announcement$")]
fn queue_quietly(world: &mut World, path: String) {
    let url = world.site().url(&path);
    world
        .wuzzy()
        .db()
        .execute(&format!("INSERT INTO paid_urls (index_number, url) SELECT number, '{url}' FROM indexes"));
}

#[when(regex = r"^the workers are killed while (\S+) is being fetched$")]
fn kill(world: &mut World, path: String) {
    wait_until("the page to be asked for", || world.site().hits(&path) > 0);
    world.state::<Crawls>().workers.clear();
}

#[when("the database drops every connection and refuses new ones for a while")]
fn outage(world: &mut World) {
    world.api.take();
    world.wuzzy().db().while_unreachable(|| std::thread::sleep(Duration::from_secs(1)));
}

#[then(regex = r#"^the orders end as "(.*)"$"#)]
fn orders_end(world: &mut World, expected: String) {
    let query = &format!(
        "SELECT string_agg(p.url || ' ' || CASE state WHEN 'failed' THEN reason ELSE state END
                                   || coalesce(' at ' || nullif(d.url, p.url), ''), ', ' ORDER BY p.url)
                 FROM paid_urls p LEFT JOIN documents d ON d.id = document_id
                 WHERE starts_with(p.url, '{}')",
        world.site().url("/")
    );
    let began = Instant::now();
    let can_change = !world.state::<Crawls>().workers.is_empty();
    wait_until("the orders", || {
        !can_change || began.elapsed() > PATIENCE / 2 || select(world, query) == expected
    });
    assert_eq!(select(world, query), expected);
}

#[then(regex = r"^both indexes come to hold (\d+) pages$")]
fn both_hold(world: &mut World, count: u64) {
    wait_until("the indexes to fill", || world.wuzzy().db().count("memberships") == 2 * count);
    assert_eq!(world.wuzzy().db().count("paid_urls WHERE state = 'stored'"), 2 * count);
}

#[then("every stored page becomes searchable")]
fn searchable(world: &mut World) {
    wait_until("the pages to be indexed", || world.wuzzy().db().count("memberships WHERE stale") == 0);
}

#[then(regex = r"^(\d+) pages come to be attested$")]
fn attested(world: &mut World, count: u64) {
    wait_until("attestations", || {
        world.wuzzy().db().count("snapshot_proofs WHERE state = 'confirmed'") == count
    });
}

#[then("each worker exits 0 on SIGTERM")]
fn terminate(world: &mut World) {
    for worker in &mut world.state::<Crawls>().workers {
        worker.terminate().succeeds();
    }
}

#[then(regex = r#"^the status of the (\w+) index has (/\S*) as failed, with "(.*)"$"#)]
fn status_has_failure(world: &mut World, slug: String, path: String, reason: String) {
    let status = world.api().get(&format!("/indexes/{slug}")).expect(200).json();
    let failures = status["failures"].as_array().expect("a list of failures");
    let failure = failures.iter().find(|failure| failure["url"] == world.site().url(&path));
    assert!(failure.is_some_and(|failure| failure.to_string().contains(&reason)), "{status}");
}
