//! Random histories, with lost and senseless messages.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::protocol::{CrawlerState, LEASE_MS, QueueInfo};
use wuzzy_ao_process::testing::{Network, with_action};

use crate::{CRAWLERS, NESTS, PROCESSES, TEXT, network};

#[derive(Clone, Debug)]
enum Step {
    Request(&'static str, u8),
    Poll(&'static str),
    Answer(&'static str, &'static str),
    ToggleDown(&'static str),
    Wait(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => (select(NESTS), 0..4_u8).prop_map(|(nest, page)| Step::Request(nest, page)),
        3 => select(CRAWLERS).prop_map(Step::Poll),
        3 => (select(CRAWLERS), select(&["Deliver-Content", "Content-Failed"][..])).prop_map(|(crawler, action)| Step::Answer(crawler, action)),
        2 => select(PROCESSES).prop_map(Step::ToggleDown),
        1 => (0..2 * LEASE_MS).prop_map(Step::Wait),
    ]
}

fn take(network: &mut Network, step: &Step) {
    match *step {
        Step::Request(nest, page) => drop(network.send(
            "owner",
            nest,
            Outgoing::new("Request-Crawl").data(format!("ar://docs/{page}")),
        )),
        Step::Poll(crawler) => drop(network.send("owner", crawler, Outgoing::new("Poll"))),
        Step::Answer(crawler, _) if network.down.contains(crawler) => {}
        Step::Answer(crawler, action) => {
            if let Some(task) = network.view::<CrawlerState>(crawler, "View-State").current_task {
                network.send(
                    "owner",
                    crawler,
                    task.message(action).data(format!("{TEXT} {}", task.canonical_id)),
                );
            }
        }
        Step::ToggleDown(process) if network.down.contains(process) => drop(network.down.remove(process)),
        Step::ToggleDown(process) => drop(network.down.insert(process.to_owned())),
        Step::Wait(time) => network.now += time,
    }
}

const ACTIONS: &str = "Update-Roles Export-State Import-State Configure Index-Document Remove-Document Get-Document Search \
    List-Documents Request-Crawl Crawl-Requested Crawl-Failed Register Unregister Register-Nest Update-Registration \
    Batch-Unregister List-Nests Approve-Nest Add-Crawler Remove-Crawler Notify-Nest-Registered Notify-Nest-Unregistered \
    Claim-Crawl-Request Complete-Crawl-Request Fail-Crawl-Request Discover-Crawl-Paths Confirm-Delivery Reclaim-Stale Poll \
    Crawl-Request-Claimed Crawl-Request-Revoked Deliver-Content Content-Failed Relay-Result View-State \
    Request-Crawlers Nest-Unregistered Nest-Info";
const TAGS: &str = "TX-Id Path Canonical-Id Attempt Error Limit Offset Cursor Timeout Crawler-Id Nest-Id Nest-Registry \
    Crawl-Request-Queue Content-Source Content-Type Document-Id Document-Url Document-Title Document-Content-Type \
    Document-Last-Crawled-At Registration-Code Reference";

/// Any action, with most tags present, and values that are often nearly right.
fn message() -> impl Strategy<Value = Outgoing> {
    let values = [
        "arns://docs/0",
        "arns://docs",
        "0",
        "1",
        "18446744073709551615",
        "n1",
        "c1",
        "queue",
        "relay",
        "text/markdown",
    ];
    let value = prop_oneof![8 => select(values.map(str::to_owned).to_vec()), 1 => r"\PC{0,9}", 1 => Just("é".repeat(1_500))];
    let task = json!({"canonical_id": "arns://docs/0", "tx_id": "arns://docs", "path": "0", "attempt": u64::MAX, "subscribers": [{"nest_id": "c1"}]});
    let discovery = json!({"tx_id": "arns://docs", "paths": [{"path": ""}, {"path": ".."}, {"path": "0"}], "subscribers": [{"nest_id": "n1"}]});
    let bodies = vec![
        TEXT.to_owned(),
        task.to_string(),
        discovery.to_string(),
        r#"["n1","c1"]"#.to_owned(),
        String::new(),
    ];
    let tags = prop::collection::vec(prop::option::weighted(0.7, value), TAGS.split(' ').count());
    (select(ACTIONS.split(' ').collect::<Vec<_>>()), tags, select(bodies)).prop_map(
        |(action, values, body)| {
            TAGS.split(' ')
                .zip(values)
                .fold(Outgoing::new(action).data(body), |message, (name, value)| message.maybe(name, value))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn whatever_is_lost_each_accepted_request_ends_in_a_page_or_a_notice(steps in prop::collection::vec(step(), 0..60)) {
        let mut network = network();
        steps.iter().for_each(|step| take(&mut network, step));
        network.down.clear();
        for _ in 0..10 {
            [Step::Wait(LEASE_MS), Step::Poll("c1"), Step::Answer("c1", "Deliver-Content")].iter().for_each(|step| take(&mut network, step));
        }
        let info: QueueInfo = network.view("queue", "Queue-Info");
        prop_assert_eq!(info.queued + info.leased, 0);

        let told = |action| -> BTreeSet<_> {
            with_action(&network.log, action).iter().map(|to| (to.target.clone(), to.tag("Canonical-Id").unwrap().to_owned())).collect()
        };
        for (nest, id) in &told("Crawl-Requested") - &told("Crawl-Failed") {
            let stored: Value = network.ok("reader", &nest, Outgoing::new("Get-Document").tag("Document-Id", &id)).json().unwrap();
            prop_assert_eq!(&stored["Markdown"], &json!(format!("{TEXT} {id}\n")));
        }
    }

    /// The network panics on a loop, and on a message that would not fit in a data item.
    #[test]
    fn no_message_panics_and_a_replay_gives_the_same_state(
        messages in prop::collection::vec((select([PROCESSES, &["owner"; 4]].concat()), message()), 0..12),
    ) {
        let run = || {
            let mut network = network();
            [Step::Request("n1", 0), Step::Request("n2", 1), Step::Poll("c1")].iter().for_each(|step| take(&mut network, step));
            for (sender, message) in &messages {
                PROCESSES.iter().for_each(|process| drop(network.send(sender, process, message.clone())));
            }
            (PROCESSES.iter().map(|process| network.export(process)).collect::<Vec<_>>(), network.log)
        };
        prop_assert_eq!(run(), run());
    }
}
