//! Suites that need more than Rust and a C compiler, or a build of their own. Each installs what it
//! needs, and fails by returning an error or by panicking.

mod ao;
pub mod attesting;
mod buyer;
mod canonicalize;
mod install;
mod manual;
pub mod payments;
mod quotations;
mod release;
mod rough_chain;
mod site;
pub mod soak;

use std::{panic::catch_unwind, sync::Mutex, time::Instant};

use anyhow::ensure;

type Suite = (&'static str, fn() -> anyhow::Result<()>);

/// Most suites spend their time waiting for a chain, a browser or a lease.
const SIDE_BY_SIDE: usize = 3;

/// The longest come first, so that none is left to run alone at the end.
const SUITES: &[Suite] = &[
    ("install", install::suite),
    ("soak", soak::short),
    ("payments", payments::short),
    ("site-nginx", site::through_nginx),
    ("quotations", quotations::suite),
    ("attesting", attesting::suite),
    ("manual", manual::suite),
    ("ao-loader", ao::loader),
    ("buyer-mcp", buyer::mcp),
    ("hosted-mcp", buyer::hosted_mcp),
    ("buyer-middleware", buyer::middleware),
    ("buyer-quickstarts", buyer::quickstarts),
    ("buyer-bazaar", buyer::bazaar),
    ("buyer-schemathesis", buyer::schemathesis),
    ("ao-units", ao::units),
    ("demo", crate::demo::run),
    ("canonicalize-package", canonicalize::package),
    ("canonicalize-parity", canonicalize::parity),
    ("release-archives", release::archives),
    ("site-files", site::deployment_files),
];

pub fn run(name: &str) -> anyhow::Result<()> {
    crate::cargo::build_programs()?;
    let queue = Mutex::new(SUITES.iter().filter(|(suite, _)| suite.contains(name)));
    let work = || -> Vec<bool> { std::iter::from_fn(|| queue.lock().unwrap().next()).map(passes).collect() };
    let outcomes: Vec<bool> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..SIDE_BY_SIDE).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a suite's panic is caught")).collect()
    });
    let failed = outcomes.iter().filter(|&&passed| !passed).count();
    println!("e2e: {} passed, {failed} failed", outcomes.len() - failed);
    ensure!(!outcomes.is_empty(), "no suite has {name:?} in its name");
    ensure!(failed == 0, "{failed} suite(s) failed");
    Ok(())
}

fn passes((suite, run): &Suite) -> bool {
    let began = Instant::now();
    let outcome = catch_unwind(run).unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked")));
    match &outcome {
        Ok(()) => println!("e2e {suite}: ok in {:.0?}", began.elapsed()),
        Err(error) => println!("e2e {suite}: FAILED: {error:#}"),
    }
    outcome.is_ok()
}
