//! Suites that need more than Rust and a C compiler, or a build of their own. Each installs what it
//! needs, and fails by returning an error or by panicking.

mod ao;
pub mod attesting;
mod buyer;
mod canonicalize;
mod install;
pub mod payments;
mod rough_chain;
mod site;
pub mod soak;

use std::{panic::catch_unwind, time::Instant};

use anyhow::ensure;

type Suite = (&'static str, fn() -> anyhow::Result<()>);

const SUITES: &[Suite] = &[
    ("buyer-mcp", buyer::mcp),
    ("buyer-middleware", buyer::middleware),
    ("buyer-quickstarts", buyer::quickstarts),
    ("buyer-bazaar", buyer::bazaar),
    ("buyer-schemathesis", buyer::schemathesis),
    ("ao-loader", ao::loader),
    ("ao-units", ao::units),
    ("attesting", attesting::suite),
    ("demo", crate::demo::run),
    ("canonicalize-package", canonicalize::package),
    ("canonicalize-parity", canonicalize::parity),
    ("payments", payments::short),
    ("soak", soak::short),
    ("site-files", site::deployment_files),
    ("site-nginx", site::through_nginx),
    ("install", install::suite),
];

pub fn run(name: &str) -> anyhow::Result<()> {
    crate::cargo::build_programs()?;
    let (mut passed, mut failed) = (0, 0);
    for (suite, run) in SUITES.iter().filter(|(suite, _)| suite.contains(name)) {
        let began = Instant::now();
        match catch_unwind(run).unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked"))) {
            Ok(()) => {
                passed += 1;
                println!("e2e {suite}: ok in {:.0?}", began.elapsed());
            }
            Err(error) => {
                failed += 1;
                println!("e2e {suite}: FAILED: {error:#}");
            }
        }
    }
    println!("e2e: {passed} passed, {failed} failed");
    ensure!(passed + failed > 0, "no suite has {name:?} in its name");
    ensure!(failed == 0, "{failed} suite(s) failed");
    Ok(())
}
