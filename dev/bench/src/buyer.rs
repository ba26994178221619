//! What paying costs the buyer's machine: `wuzzy-agent` beside the official TypeScript libraries.
//!
//! The seller answers at once and settles nothing, so that only the buyer's own work is timed.

use std::{process::Command, time::Instant};

use anyhow::ensure;
use serde_json::{Value, json};
use wuzzy_canonicalize::content_hash;
use wuzzy_eas::Provenance;
use wuzzy_testkit::{Mcp, Reply, Site, Wuzzy, run, tools};
use wuzzy_x402::{Key, Micros, Network, PAYMENT_REQUIRED, Terms, Version};

use crate::measure::{cost, peak_memory, percentile, rounded, table};

const ROUNDS: usize = 5;
const WORD: &str = "attested";

pub fn run_all() -> anyhow::Result<()> {
    let (seller, key, mut buyer) = (seller(), Key::random().reveal(), Wuzzy::as_installed());
    buyer.set("WUZZY_URL", seller.url("")).set("WUZZY_WALLET_KEY", &key).set("X402_NETWORK", "base-sepolia");
    let ours = |arguments: &[&str]| {
        let mut agent = buyer.command("wuzzy-agent");
        agent.args(arguments).args(["--budget", "1000"]);
        agent
    };
    let theirs = |peer, arguments: &[&str]| {
        let mut node = tools::node(peer);
        node.env("WUZZY_URL", seller.url("")).env("WUZZY_WALLET_KEY", &key).args(arguments);
        node
    };
    let paying =
        ["pay.mjs", "--version", "2", "--key", &key, "POST", &seller.url("/search"), r#"{"query": "gas"}"#];

    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        samples[0].push(round(ours(&["search", "gas", "--json"]), ours(&["mcp"]))?);
        samples[1].push(round(theirs("chain", &paying), theirs("buyer", &["mcp-server.mjs"]))?);
    }
    let row = |(line, (name, _)): (usize, &(String, f64))| {
        let median = |rounds: &Vec<Vec<(String, f64)>>| {
            percentile(&rounds.iter().map(|round| round[line].1).collect::<Vec<_>>(), 50)
        };
        let [ours, theirs] = samples.each_ref().map(median);
        vec![name.clone(), rounded(ours), rounded(theirs), rounded(theirs / ours)]
    };
    let rows: Vec<_> = samples[0][0].iter().enumerate().map(row).collect();
    table(
        &format!("Medians of {ROUNDS} interleaved rounds"),
        &["", "wuzzy-agent", "Official libraries", "Ratio"],
        &rows,
    );
    Ok(())
}

/// One contender's figures, by name.
fn round(mut search: Command, mut server: Command) -> anyhow::Result<Vec<(String, f64)>> {
    let milliseconds = |began: Instant| began.elapsed().as_secs_f64() * 1e3;
    let began = Instant::now();
    ensure!(run(&mut search).succeeds().stdout.contains(WORD), "the search gave no results");
    let mut figures = vec![("A paid search as a command, ms".to_owned(), milliseconds(began))];

    let began = Instant::now();
    let mut mcp = Mcp::start(&mut server);
    figures.push(("MCP start, ms".to_owned(), milliseconds(began)));
    let pid = mcp.0.id();
    for (name, tool, arguments, calls) in [
        ("search", "search", json!({"query": "gas"}), 200),
        ("read of 10 kB", "read", json!({"url": "https://a.test/small"}), 100),
        ("read of 1 MB", "read", json!({"url": "https://a.test/large"}), 20),
    ] {
        let mut call_all = || {
            (0..calls).try_for_each(|_| {
                let reply = mcp.call(tool, arguments.clone());
                ensure!(reply.as_ref().is_ok_and(|text| text.contains(WORD)), "{reply:?}");
                Ok(())
            })
        };
        // Once untimed, so that Node has compiled what it runs.
        call_all()?;
        let spent = cost(pid, call_all)?;
        for (clock, time) in [("ms", spent.wall), ("CPU ms", spent.cpu)] {
            figures.push((format!("MCP {name}, {clock}"), time.as_secs_f64() * 1e3 / f64::from(calls)));
        }
    }
    figures.push(("MCP peak memory, MB".to_owned(), peak_memory(pid)? as f64 / 1e6));
    Ok(figures)
}

fn seller() -> Site {
    let result = |bytes: usize, field: &str| -> Value {
        let line = format!("This line of \"{WORD}\" text stands for a line of a page of documentation.\n");
        let text = line.repeat(bytes / line.len());
        let provenance =
            Provenance::unattested("p".into(), 1, content_hash(&text).0, [0; 32], Default::default());
        let content = if field == "passage" {
            json!({"text": text, "start": 0, "end": text.len()})
        } else {
            json!(text)
        };
        json!({"url": "https://a.test/", "title": "A page", "snippet": line, field: content, "provenance": provenance})
    };
    let answer = |results: Vec<Value>| Reply::ok("application/json", json!({"results": results}).to_string());
    let found = answer(vec![result(1000, "passage"); 5]);
    let [small, large] = [10_000, 1_000_000].map(|bytes| answer(vec![result(bytes, "markdown")]));

    let site = Site::start();
    let terms = Terms {
        network: Network::BaseSepolia,
        pay_to: Key::random().wallet(),
        price: Micros(10_000),
        resource: site.url("/search"),
        description: "One query".into(),
        extensions: Default::default(),
    };
    let quote = terms.challenge("pay");
    let quote = Reply::status(402).header(PAYMENT_REQUIRED, &quote.header).body(quote.body.to_string());
    site.otherwise(move |seen| match &*seen.path {
        _ if !seen.headers.contains_key(Version::V2.payment_header()) => quote.clone(),
        "/search" => found.clone(),
        _ if String::from_utf8_lossy(&seen.body).contains("large") => large.clone(),
        _ => small.clone(),
    });
    site
}
