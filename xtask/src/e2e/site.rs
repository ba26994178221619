//! Both sites as they are deployed: a real nginx in front of a metered API, a local chain, and Chromium.

mod files;
mod first_run;
mod nginx;
mod separation;
mod stack;

use std::{env, path::PathBuf};

use anyhow::Context;
pub use files::check as deployment_files;
use first_run::FirstRun;
pub use nginx::Nginx;
use serde_json::json;
use stack::Stack;
use wuzzy_testkit::tools;

pub fn through_nginx() -> anyhow::Result<()> {
    let chromium = chromium()?;
    let mut stack = Stack::start();
    separation::check(&stack);
    stack.pay_through_the_prefix();
    stack.show_no_address_or_query_is_logged();

    let first_run = FirstRun::start();
    let setting = json!({
        "chromium": chromium,
        "public": stack.nginx.public,
        "admin": stack.nginx.admin,
        "firstRun": first_run.nginx.public,
        "programs": stack.programs(),
        "attester": stack.chain.account("attester").address,
        "crawled": stack.site.url(""),
        "token": stack::TOKEN,
        "rateLimit": stack::RATE_LIMIT,
        "hostile": stack::HOSTILE,
        "payTo": stack.chain.account("payTo").address,
    });
    // The files run in the order of their names. Those that count pages come before those that add some.
    let tests = ["--test", "--test-concurrency=1", "--test-reporter=spec", "*.test.mjs"];
    crate::cargo::check(tools::node("site").env("WUZZY_STACK", setting.to_string()).args(tests))?;

    stack.show_an_outage_is_a_503();
    Ok(())
}

/// The program that `CHROMIUM` names, or else the first of the usual names on the PATH.
pub(super) fn chromium() -> anyhow::Result<PathBuf> {
    let usual = ["chromium", "chromium-browser", "google-chrome"].map(str::to_owned).to_vec();
    let names = env::var("CHROMIUM").ok().filter(|name| !name.is_empty()).map_or(usual, |name| vec![name]);
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut candidates = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    candidates
        .find(|path| path.is_file())
        .context("no Chromium found; install it, or set CHROMIUM to its path")
}
