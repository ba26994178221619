//! `wuzzy-eas` beside OpenZeppelin's tree and viem, on the same receipts and the same node.

use std::io::Write;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use wuzzy_eas::{
    Checker, Receipt,
    merkle::{Leaf, Tree},
    parse_address,
};
use wuzzy_testkit::{Chain, Running, tools};

use super::{store, url};
use crate::measure::{cost, percentile, rounded, table};

const PAGES: usize = 1_000;

pub fn compare(chain: &Chain, runs: usize) -> anyhow::Result<()> {
    let (alone, under_root) = (receipts(chain, &["attest"])?, receipts(chain, &["attest", "--merkle"])?);
    let attester = &chain.account("attester").address;
    let mut peer = Running::start(tools::node("chain").args(["receipts.mjs", &chain.rpc_url, attester]));
    let checker = Checker::new(chain.eas().rpc, parse_address(attester).map_err(anyhow::Error::msg)?);
    let check = |receipts: &[Receipt]| {
        json!(checker.check_all(receipts).iter().flatten().filter(|verdict| verdict.holds()).count())
    };
    let rows = [
        ("Tree and proofs, 50 pages", race(&mut peer, "tree", &alone[..50], runs, tree)?),
        ("Tree and proofs, 1,000 pages", race(&mut peer, "tree", &alone, runs, tree)?),
        ("Check 1 receipt", race(&mut peer, "check", &alone[..1], runs, check)?),
        ("Check 50 receipts", race(&mut peer, "check", &alone[..50], runs, check)?),
        ("Check 1,000 receipts", race(&mut peer, "check", &alone, runs, check)?),
        ("Check 1,000 under a root", race(&mut peer, "check", &under_root, runs, check)?),
    ];
    let row = |(job, [ours, ours_cpu, theirs, theirs_cpu]): (&str, [f64; 4])| {
        let both = |wall, cpu| format!("{} ({})", rounded(wall), rounded(cpu));
        vec![
            job.to_owned(),
            both(ours, ours_cpu),
            both(theirs, theirs_cpu),
            both(theirs / ours, theirs_cpu / ours_cpu),
        ]
    };
    table("Median ms, wall (CPU)", &["Job", "wuzzy-eas", "OpenZeppelin and viem", "Ratio"], &rows.map(row));
    Ok(())
}

fn receipts(chain: &Chain, command: &[&str]) -> anyhow::Result<Vec<Receipt>> {
    let wuzzy = store(chain, PAGES);
    wuzzy.cli(command).succeeds();
    Ok(serde_json::from_value(json!(wuzzy.api().contents("global", &Vec::from_iter((1..=PAGES).map(url)))))?)
}

/// The root, and the last page's proof.
fn tree(receipts: &[Receipt]) -> Value {
    let leaves =
        Vec::from_iter(receipts.iter().map(|receipt| Leaf { hash: receipt.claim().leaf(), salt: None }));
    json!(Tree::new(&leaves).map(|tree| (tree.root(), Vec::from_iter(tree.proofs()).pop())))
}

/// Runs one job on both sides in turn, which must agree. Gives our median wall and CPU time, then the peer's.
fn race(
    peer: &mut Running,
    job: &str,
    receipts: &[Receipt],
    runs: usize,
    ours: impl Fn(&[Receipt]) -> Value,
) -> anyhow::Result<[f64; 4]> {
    let mut samples = Vec::new();
    for _ in 0..=runs {
        let mut answer = Value::Null;
        let spent = cost(std::process::id(), || {
            answer = ours(receipts);
            Ok(())
        })?;
        writeln!(peer.stdin(), "{}", json!({"job": job, "results": receipts}))?;
        let theirs: Value = serde_json::from_str(&peer.line())?;
        ensure!(
            answer == theirs["answer"] && answer != 0,
            "{job}: we say {answer}, the peer {}",
            theirs["answer"]
        );
        let [wall, cpu] = [spent.wall, spent.cpu].map(|time| time.as_secs_f64() * 1e3);
        samples.push([
            wall,
            cpu,
            theirs["ms"].as_f64().context("ms")?,
            theirs["cpuMs"].as_f64().context("cpuMs")?,
        ]);
    }
    Ok([0, 1, 2, 3].map(|column| percentile(&Vec::from_iter(samples[1..].iter().map(|run| run[column])), 50)))
}
