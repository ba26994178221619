//! What the benchmarks share. CPU time and memory are read from Linux's `/proc`.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::Context;

/// How long something took.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

/// Runs `work`, and counts the CPU time that the process `pid` spends meanwhile.
pub fn cost(pid: u32, work: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<Cost> {
    let (cpu, began) = (cpu_time(pid)?, Instant::now());
    work()?;
    Ok(Cost { wall: began.elapsed(), cpu: cpu_time(pid)?.saturating_sub(cpu) })
}

/// The wall time of `work`.
pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

/// The CPU time so far of a process's live threads.
pub fn cpu_time(pid: u32) -> anyhow::Result<Duration> {
    // The kernel brings a running thread's count up to date when it yields.
    std::thread::yield_now();
    let mut nanoseconds = 0;
    for thread in fs::read_dir(format!("/proc/{pid}/task")).context("benchmarks need Linux's /proc")? {
        let counts = fs::read_to_string(thread?.path().join("schedstat")).unwrap_or_default();
        nanoseconds += counts.split(' ').next().and_then(|count| count.parse().ok()).unwrap_or(0);
    }
    Ok(Duration::from_nanos(nanoseconds))
}

/// The most memory that a process has had resident, in bytes.
pub fn peak_memory(pid: u32) -> anyhow::Result<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}

/// The [`cpu_time`] of several processes together. One that has ended counts for nothing.
pub fn cpu_time_of_all(pids: &[u32]) -> Duration {
    pids.iter().filter_map(|&pid| cpu_time(pid).ok()).sum()
}

/// The CPU time of this process, threads that have ended included, to a hundredth of a second.
pub fn own_cpu_time() -> anyhow::Result<Duration> {
    ticks("self", OWN)
}

/// Places in `/proc/PID/stat`, counted from the field after the name. Each time is user, then system.
pub const PARENT: usize = 1;
pub const OWN: usize = 11;
pub const REAPED: usize = 13;

/// The fields of `/proc/PID/stat` that follow the name.
pub fn stat(pid: &str) -> anyhow::Result<Vec<String>> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    Ok(stat.rsplit(") ").next().unwrap_or_default().split(' ').map(str::to_owned).collect())
}

/// The CPU time at `place` there.
pub fn ticks(pid: &str, place: usize) -> anyhow::Result<Duration> {
    let fields = stat(pid)?;
    Ok(Duration::from_millis((fields[place].parse::<u64>()? + fields[place + 1].parse::<u64>()?) * 10))
}

/// The sample that `percent` of them do not exceed.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1]
}

/// A number with about three significant digits.
pub fn rounded(number: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

/// Prints a markdown table.
pub fn table(title: &str, header: &[&str], rows: &[Vec<String>]) {
    println!("\n{title}\n\n| {} |\n|{}", header.join(" | "), " --- |".repeat(header.len()));
    rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
}
