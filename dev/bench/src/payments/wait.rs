//! A paid search as its buyer feels it, beside the official middleware around a handler that does nothing.

use std::{
    io::Write,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use rand::seq::SliceRandom;
use serde_json::{Value, json};
use wuzzy_client::{Client, ClientConfig, Network, Query};
use wuzzy_testkit::{Buyer, Chain, Running, Server, Wuzzy, repository, tools};

use super::link::Link;
use crate::measure::{milliseconds, percentile, table};

const TO_FACILITATOR: Duration = Duration::from_millis(100);
const TO_SELLER: Duration = Duration::from_millis(50);
const BLOCK: Duration = Duration::from_millis(200);
const ROUNDS: u32 = 16;
const QUERY: &str = "what happens when a settlement is in doubt";
const PAGES: [&str; 4] = ["payments", "indexes", "search", "buyer"];

/// In the order of a round, in which each wallet's first payment to Wuzzy comes before its later one.
const CONTENDERS: [[&str; 3]; 5] = [
    ["Official", "Official middleware", "Any"],
    ["Official", "Wuzzy", "First"],
    ["Official", "Wuzzy", "Later"],
    ["wuzzy-client", "Wuzzy", "First"],
    ["wuzzy-client", "Wuzzy", "Later"],
];

pub fn run() -> anyhow::Result<()> {
    let (chain, mut wuzzy) = (Chain::start_with(&["--timed-blocks", "--no-schemas"]), small_store());
    let facilitator = Link::to(&chain.facilitator_url, TO_FACILITATOR)?;
    let unmetered = wuzzy.set("X402_ENABLED", "false").api();
    wuzzy.use_chain(&chain).set("X402_ENABLED", "true").set("X402_FACILITATOR_URL", &facilitator.origin);
    let metered = wuzzy.api();
    let seller = ["seller.mjs", &facilitator.origin, &chain.account("payTo").address];
    let middleware = Server::announced_by(Running::start(tools::node("buyer").args(seller)));
    let (ours, theirs) = (Link::to(&metered.origin, TO_SELLER)?, Link::to(&middleware.origin, TO_SELLER)?);
    let mut official = Running::start(tools::node("buyer").arg("timed.mjs"));

    let (began, phases) = (Instant::now(), CONTENDERS.map(|_| phases()));
    let (mut samples, mut free) = (CONTENDERS.map(|_| (Vec::new(), Vec::new())), Vec::new());
    for round in 0..=ROUNDS as usize {
        let [one, other] = [(); 2].map(|()| Buyer::funded(&chain, 1_000_000));
        let client = client(&wuzzy, &ours, other)?;
        for (contender, (whole, unsettled)) in samples.iter_mut().enumerate() {
            let into_block = Duration::from_nanos_u128(began.elapsed().as_nanos() % BLOCK.as_nanos());
            let phase = phases[contender][round % ROUNDS as usize];
            sleep(phase.checked_sub(into_block).unwrap_or(BLOCK + phase - into_block));
            let took = match contender {
                0 => officially(&mut official, &theirs, &one)?,
                1 | 2 => officially(&mut official, &ours, &one)?,
                _ => with_client(&client)?,
            };
            // The first round warms up.
            if round > 0 {
                whole.push(took);
                unsettled.push(took - facilitator.last_service().as_secs_f64() * 1e3);
            }
        }
        free.push(milliseconds(|| unmetered.post("/search", &json!({ "query": QUERY })).expect(200)));
    }

    let baseline = percentile(&samples[0].1, 50);
    let row = |(names, (whole, unsettled)): (&[&str; 3], &(Vec<f64>, Vec<f64>))| {
        let (mean, rest) = (whole.iter().sum::<f64>() / f64::from(ROUNDS), percentile(unsettled, 50));
        let figures = [format!("{mean:.0}"), format!("{rest:.1}"), format!("{:+.1}", rest - baseline)];
        names.iter().map(ToString::to_string).chain(figures).collect()
    };
    let header = ["Client", "Server", "Call", "Whole, mean", "Less settling, median", "Over the middleware"];
    table("A paid search, in wall ms", &header, &Vec::from_iter(CONTENDERS.iter().zip(&samples).map(row)));
    println!("\nThe same search with the meter off and no delay takes {:.1} ms.", percentile(&free, 50));
    Ok(())
}

/// A few pages of the manual, searched by words and by meaning, on the built-in Postgres as it is installed.
fn small_store() -> Wuzzy {
    let mut wuzzy = Wuzzy::as_installed();
    wuzzy.set("RUST_LOG", "error");
    for page in PAGES {
        let file = repository(format!("docs/{page}.md")).display().to_string();
        wuzzy.cli(&["crawl", &file]).succeeds();
        wuzzy.cli(&["publish", &file]).succeeds();
    }
    wuzzy.cli(&["embed"]).succeeds();
    wuzzy
}

/// Moments that are spread evenly over a block, in random order, so that no contender is luckier than another.
fn phases() -> Vec<Duration> {
    let mut phases = Vec::from_iter((0..ROUNDS).map(|step| BLOCK * step / ROUNDS));
    phases.shuffle(&mut rand::rng());
    phases
}

fn client(wuzzy: &Wuzzy, seller: &Link, buyer: Buyer) -> anyhow::Result<Client> {
    Ok(Client::new(ClientConfig {
        url: seller.origin.parse()?,
        network: Network::BaseSepolia,
        key: Some(buyer.key),
        max_price: ClientConfig::MAX_PRICE,
        budget: ClientConfig::BUDGET,
        patience: Duration::ZERO,
        journal: wuzzy.folder().join("pending-payments"),
    }))
}

fn with_client(client: &Client) -> anyhow::Result<f64> {
    let began = Instant::now();
    let answer = client.search(&Query::new(QUERY))?;
    let took = began.elapsed().as_secs_f64() * 1e3;
    ensure!(answer.paid.is_some_and(|paid| paid.transaction.is_some()) && !answer.value.results.is_empty());
    Ok(took)
}

fn officially(node: &mut Running, seller: &Link, buyer: &Buyer) -> anyhow::Result<f64> {
    let url = format!("{}/search", seller.origin);
    writeln!(node.stdin(), "{}", json!({"key": buyer.key.reveal(), "url": url, "body": {"query": QUERY}}))?;
    let reply: Value = serde_json::from_str(&node.line())?;
    let has_results = reply["text"].as_str().is_some_and(|text| text.contains("snippet"));
    ensure!(reply["status"] == 200 && has_results, "{reply}");
    reply["milliseconds"].as_f64().context("no time")
}
