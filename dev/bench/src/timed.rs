//! Runs a program to its end, and counts what it and its database spent.

use std::{
    fs,
    path::Path,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::Context;
use serde_json::Value;
use wuzzy_testkit::{Run, Running, Wuzzy};

use crate::measure::{OWN, PARENT, REAPED, peak_memory, stat, ticks};

#[derive(Debug, Clone, Copy, Default)]
pub struct Spent {
    pub wall: Duration,
    pub cpu: Duration,
    pub database_cpu: Duration,
    pub peak_bytes: u64,
}

pub fn process(command: &mut Command) -> anyhow::Result<(Spent, Run)> {
    let (cpu_before, began) = (ticks("self", REAPED)?, Instant::now());
    let (mut running, mut peak_bytes) = (Running::start(command), 0);
    while running.is_running() {
        peak_bytes = peak_memory(running.id()).unwrap_or(peak_bytes);
        sleep(Duration::from_millis(5));
    }
    let spent = Spent {
        wall: began.elapsed(),
        cpu: ticks("self", REAPED)? - cpu_before,
        peak_bytes,
        ..Spent::default()
    };
    Ok((spent, running.finish()))
}

/// An installation with default settings, whose built-in database is up and empty.
pub fn installation() -> Wuzzy {
    let mut wuzzy = Wuzzy::as_installed();
    wuzzy.set("SEARCH_MODE", "lexical").set("WUZZY_DB_IDLE_SECONDS", "15");
    wuzzy.cli(&["migrate"]).succeeds();
    wuzzy
}

/// Runs `wuzzy-cli`, and returns its JSON report.
pub fn cli(wuzzy: &Wuzzy, arguments: &[&str]) -> anyhow::Result<(Spent, Value)> {
    let mut command = wuzzy.command("wuzzy-cli");
    let (spent, run) = with_database(&wuzzy.folder().join("home"), command.args(arguments).arg("--json"))?;
    Ok((spent, run.json()))
}

/// Runs a program that uses the built-in database of `home`.
pub fn with_database(home: &Path, command: &mut Command) -> anyhow::Result<(Spent, Run)> {
    let before = database_cpu(home)?;
    let (spent, run) = process(command)?;
    // Backends that are exiting are counted once the server has reaped them.
    sleep(Duration::from_millis(200));
    Ok((Spent { database_cpu: database_cpu(home)?.saturating_sub(before), ..spent }, run))
}

/// The server's, with that of its processes, live or ended.
fn database_cpu(home: &Path) -> anyhow::Result<Duration> {
    let file = fs::read_to_string(home.join("postgres/data/postmaster.pid"))?;
    let server = file.lines().next().context("postmaster.pid is empty")?;
    let mut total = ticks(server, OWN)? + ticks(server, REAPED)?;
    for process in fs::read_dir("/proc")? {
        let pid = process?.file_name().to_string_lossy().into_owned();
        if stat(&pid).is_ok_and(|fields| fields[PARENT] == server) {
            total += ticks(&pid, OWN).unwrap_or_default();
        }
    }
    Ok(total)
}
