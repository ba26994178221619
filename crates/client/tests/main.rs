//! The client against a scripted seller, which can misbehave as no real one does on demand.

mod buying {
    mod ahead;
    mod doubt;
    mod hostile;
    mod spending;
}

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;
use wuzzy_client::{Answer, Client, ClientConfig, Error, Key, Micros, Network, Query, Results};
use wuzzy_testkit::{PATIENCE, Reply, Seen, Site};
use wuzzy_x402::{Terms, Version};

const CENT: Micros = Micros(10_000);

/// A seller, and a buyer's key and folder.
struct Shop {
    site: Site,
    key: Key,
    home: TempDir,
}

impl Shop {
    /// Answers an unpaid request with `quote`, and a paid one with `paid`.
    fn new(quote: Value, paid: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let shop = Self { site: Site::start(), key: Key::random(), home: TempDir::new().unwrap() };
        shop.sell(quote, paid);
        shop
    }

    fn sell(&self, quote: Value, paid: impl Fn(&Seen) -> Reply + Send + Sync + 'static) {
        self.site
            .otherwise(move |seen| if payment(seen).is_some() { paid(seen) } else { reply(402, &quote) });
    }

    fn config(&self) -> ClientConfig {
        ClientConfig {
            url: self.site.url("/api/").parse().unwrap(),
            network: Network::BaseSepolia,
            key: Some(self.key.clone()),
            max_price: ClientConfig::MAX_PRICE,
            budget: ClientConfig::BUDGET,
            patience: PATIENCE,
            journal: self.home.path().to_owned(),
        }
    }

    fn client(&self) -> Client {
        Client::new(self.config())
    }

    /// A client that sends each payment once.
    fn impatient(&self) -> Client {
        Client::new(ClientConfig { patience: Duration::ZERO, ..self.config() })
    }

    /// How many distinct payments the seller holds.
    fn signatures(&self) -> usize {
        self.site.requests().iter().filter_map(payment).collect::<BTreeSet<_>>().len()
    }

    fn journal_entries(&self) -> usize {
        std::fs::read_dir(self.home.path()).unwrap().count()
    }
}

fn payment(seen: &Seen) -> Option<&String> {
    Version::ALL.iter().find_map(|version| seen.headers.get(version.payment_header()))
}

fn terms(price: Micros) -> Terms {
    Terms {
        network: Network::BaseSepolia,
        pay_to: format!("0x{}", "22".repeat(20)).parse().unwrap(),
        price,
        resource: "http://127.0.0.1/search".into(),
        description: "One query".into(),
        extensions: Default::default(),
    }
}

fn quote(price: Micros) -> Value {
    terms(price).challenge("pay first").body
}

fn reply(status: u16, body: &Value) -> Reply {
    Reply::status(status).header("content-type", "application/json").body(body.to_string())
}

fn no_results(_: &Seen) -> Reply {
    reply(200, &json!({"results": []}))
}

fn search(client: &Client) -> Result<Answer<Results>, Error> {
    client.search(&Query::new("gas"))
}
