//! The four processes together.

mod changes;
mod histories;
mod published;

use wuzzy_ao_crawler::Crawler;
use wuzzy_ao_nest::Nest;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::testing::Network;
use wuzzy_ao_queue::Queue;
use wuzzy_ao_registry::Registry;

const NESTS: &[&str] = &["n1", "n2"];
const CRAWLERS: &[&str] = &["c1", "c2"];
const PROCESSES: &[&str] = &["registry", "queue", "n1", "n2", "c1", "c2"];
const TEXT: &str = "Bundlers gather many signed data items, and post them to the network as one transaction.";

fn network() -> Network {
    let mut network = Network::default();
    let links = [("Nest-Registry", "registry"), ("Crawl-Request-Queue", "queue")];
    network.spawn::<Registry>("registry", "owner", &links);
    network.spawn::<Queue>("queue", "owner", &links);
    network.ok("owner", "registry", Outgoing::new("Toggle-Registration-Code").tag("Enabled", false));
    for (nest, crawler) in NESTS.iter().zip(CRAWLERS) {
        network.spawn::<Nest>(nest, "owner", &links);
        network.spawn::<Crawler>(crawler, "owner", &links);
        network.ok("owner", "queue", Outgoing::new("Add-Crawler").tag("Crawler-Id", crawler));
    }
    network
}
