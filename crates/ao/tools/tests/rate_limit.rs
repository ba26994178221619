//! The oracle against a stand-in compute unit that limits dry runs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use wuzzy_ao_tools::{Client, Oracle, gateway};
use wuzzy_settings::Vars;
use wuzzy_testkit::{Reply, Site, repository};

#[test]
fn an_idle_oracle_waits_out_a_429_and_keeps_under_six_dry_runs_a_minute() {
    let (unit, requests) = (Site::start(), AtomicUsize::new(0));
    unit.otherwise(move |seen| {
        let view = match String::from_utf8_lossy(&seen.body).contains("Queue-Info") {
            true => json!({ "queued": 0, "leased": 0, "finished": 0 }),
            false => json!({
                "crawl_request_queue": "Q".repeat(42) + "A", "content_source": "oracle", "gateway": "http://127.0.0.1", "acl": {},
            }),
        };
        let reply = json!({ "Tags": [{ "name": "X-Reference", "value": "wuzzy" }], "Data": view.to_string() });
        match requests.fetch_add(1, Ordering::Relaxed) {
            1 => Reply::status(429),
            _ => Reply::ok("application/json", json!({ "Messages": [reply] }).to_string()),
        }
    });
    let (url, wallet) = (unit.url(""), repository("fixtures/arweave/unfunded-wallet.json"));
    let services = ["AO_CU_URL", "AO_MU_URL", "ARWEAVE_GATEWAY_URL"].map(|name| (name, url.as_str()));
    let vars = Vars::from_iter(services.into_iter().chain([("ARWEAVE_WALLET", wallet.to_str().unwrap())]));
    let (client, crawler) = (Client::from_vars(&vars).unwrap(), "A".repeat(43).parse().unwrap());

    let mut oracle = Oracle::new(&client, gateway(&vars).unwrap(), crawler, Duration::ZERO);
    oracle.drain(&mut |event| panic!("{event:?}")).unwrap();

    let dry_runs_a_look = unit.requests().len() as u64 - 1;
    assert!(dry_runs_a_look * 60_000_u64.div_ceil(Oracle::USUAL_INTERVAL_MS) <= 6);
}
