//! What the benchmarks share. CPU time and memory are read from Linux.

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

/// The CPU time so far of a process. Threads that have ended count too: a query is embedded on one.
#[cfg(target_os = "linux")]
pub fn cpu_time(pid: u32) -> anyhow::Result<Duration> {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(pid.try_into()?))?;
    Ok(clock.now()?.into())
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_time(_pid: u32) -> anyhow::Result<Duration> {
    anyhow::bail!("benchmarks need Linux")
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

/// The [`cpu_time`] of this process.
pub fn own_cpu_time() -> anyhow::Result<Duration> {
    cpu_time(std::process::id())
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use nix::time::ClockId;

    use super::*;

    #[test]
    fn the_cpu_time_of_a_thread_that_has_ended_still_counts() {
        let spent = Duration::from_millis(30);
        let spin = move || while Duration::from(ClockId::CLOCK_THREAD_CPUTIME_ID.now().unwrap()) < spent {};
        let before = own_cpu_time().unwrap();
        std::thread::spawn(spin).join().unwrap();
        assert!(own_cpu_time().unwrap() >= before + spent);
    }
}
