//! Times contenders on the same queries, in a fresh random order for each query.

use std::time::Instant;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::stores::Workbench;
use crate::measure::{cpu_time_of_all, percentile, rounded, table};

/// Answers a query.
pub type Ask<'a> = Box<dyn FnMut(&str) -> anyhow::Result<()> + 'a>;

pub struct Contender<'a> {
    pub name: String,
    /// The processes that do its work, whose CPU time is counted.
    pub processes: Vec<u32>,
    pub ask: Ask<'a>,
    /// Too slow to warm up on every query.
    pub is_slow: bool,
}

/// The `keyword` or the `question` queries.
pub fn queries(bench: &Workbench, kind: &str) -> anyhow::Result<Vec<String>> {
    let given = bench.arguments.queries.as_ref().map(std::fs::read_to_string).transpose()?;
    let lines = given.as_deref().unwrap_or(include_str!("queries.tsv")).lines();
    Ok(lines.filter_map(|line| line.strip_prefix(kind)?.strip_prefix('\t')).map(str::to_owned).collect())
}

/// Prints each contender's p50 and p95 in milliseconds, for keywords and for questions.
pub fn race(bench: &Workbench, title: &str, contenders: &mut [Contender]) -> anyhow::Result<()> {
    let mut rows: Vec<_> = contenders.iter().map(|contender| vec![contender.name.clone()]).collect();
    let mut order: Vec<_> = (0..contenders.len()).collect();
    let mut random = StdRng::seed_from_u64(0);
    for kind in ["keyword", "question"] {
        let queries = queries(bench, kind)?;
        for Contender { ask, is_slow, .. } in &mut *contenders {
            queries.iter().take(if *is_slow { 3 } else { queries.len() }).try_for_each(|query| ask(query))?;
        }
        let mut samples = vec![[Vec::new(), Vec::new()]; contenders.len()];
        for query in &queries {
            order.shuffle(&mut random);
            for &place in &order {
                let (contender, [wall, cpu]) = (&mut contenders[place], &mut samples[place]);
                let (used, began) = (cpu_time_of_all(&contender.processes), Instant::now());
                (contender.ask)(query)?;
                wall.push(began.elapsed().as_secs_f64() * 1e3);
                // A thread's time is booked when it goes to sleep, which may be just after it has answered.
                std::thread::sleep(std::time::Duration::from_micros(300));
                cpu.push(cpu_time_of_all(&contender.processes).saturating_sub(used).as_secs_f64() * 1e3);
            }
        }
        for (row, clocks) in rows.iter_mut().zip(samples) {
            row.extend(clocks.map(|times| p50_and_p95(&times)));
        }
    }
    let header = ["", "Keywords, wall", "Keywords, CPU", "Questions, wall", "Questions, CPU"];
    table(&format!("{title}: ms, p50 / p95"), &header, &rows);
    Ok(())
}

pub fn p50_and_p95(times: &[f64]) -> String {
    format!("{} / {}", rounded(percentile(times, 50)), rounded(percentile(times, 95)))
}
