//! Processes that leave or are replaced, by the steps that the manual gives.

use serde_json::Value;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::testing::Network;
use wuzzy_ao_queue::Queue;
use wuzzy_ao_registry::Registry;

use crate::{TEXT, network};

fn request(network: &mut Network) {
    network.ok("owner", "n1", Outgoing::new("Request-Crawl").data("ar://docs/a"));
}

/// Runs one task, and returns how many documents the nest then has.
fn crawl(network: &mut Network) -> Value {
    network.ok("owner", "c1", Outgoing::new("Poll"));
    network.ok("owner", "c1", Outgoing::new("Deliver-Content").data(TEXT));
    network.view::<Value>("n1", "Nest-Info")["total_documents"].take()
}

fn registration_status(network: &mut Network, nest: &str) -> Value {
    network.view::<Value>(nest, "Nest-Info")["registration"]["status"].take()
}

#[test]
fn a_new_queue_delivers_what_the_old_one_owed() {
    let mut network = network();
    request(&mut network);
    network.spawn::<Queue>("new", "owner", &[]);
    network.upgrade("owner", "queue", "new");
    for (process, action) in
        [("registry", "Set-Crawl-Request-Queue"), ("c1", "Configure"), ("n1", "Configure")]
    {
        network.ok("owner", process, Outgoing::new(action).tag("Crawl-Request-Queue", "new"));
    }
    assert_eq!(crawl(&mut network), 1);
}

#[test]
fn a_new_registry_takes_its_nests_back_without_codes() {
    let mut network = network();
    network.ok("owner", "registry", Outgoing::new("Toggle-Registration-Code").tag("Enabled", true));
    network.spawn::<Registry>("new", "owner", &[]);
    network.upgrade("owner", "registry", "new");
    for process in ["queue", "n1"] {
        network.ok("owner", process, Outgoing::new("Configure").tag("Nest-Registry", "new"));
    }
    network.ok("owner", "n1", Outgoing::new("Register"));
    request(&mut network);
    assert_eq!(
        (registration_status(&mut network, "n1"), crawl(&mut network)),
        ("registered".into(), 1.into())
    );
}

#[test]
fn a_nest_that_leaves_or_is_removed_knows_it_and_trusts_no_crawler() {
    let mut network = network();
    request(&mut network);
    network.ok("owner", "registry", Outgoing::new("Batch-Unregister").json(&["n1"]));
    network.ok("owner", "n2", Outgoing::new("Unregister"));
    assert_eq!(network.view::<Vec<Value>>("registry", "List-Nests").len(), 0);
    for nest in ["n1", "n2"] {
        network.ok("owner", nest, Outgoing::new("Configure"));
        assert_eq!(registration_status(&mut network, nest), "unregistered");
        assert_eq!(network.refused("c1", nest, Outgoing::new("Index-Document")), "Permission Denied");
    }
}
