//! The vector arm: whether it fills its window, its recall against an exact scan, and its speed.

use std::time::Instant;

use wuzzy_retrieval::vector_arm::{self, Hit};
use wuzzy_retrieval::{Filters, SearchConfig, SearchRequest, arms};

use super::lexical::connect;
use super::race::{p50_and_p95, queries};
use super::stand_in;
use super::stores::{GLOBAL, SMALL, Workbench};
use crate::measure::{cpu_time_of_all, table};

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let store = stand_in::documentation(bench)?;
    let (mut conn, backend) = connect(&store, &arms::tuned(&store.db))?;
    let texts = [queries(bench, "keyword")?, queries(bench, "question")?].concat();
    let vectors = bench.embedder.embed(&texts.iter().step_by(2).map(String::as_str).collect::<Vec<_>>())?;
    let only = |hosts: &[&str]| {
        let include_hosts = hosts.iter().map(|host| format!("{host}.test")).collect();
        Filters::of(&SearchRequest { include_hosts, ..SearchRequest::default() })
    };
    let usual = SearchConfig::default();
    let scanning = SearchConfig { exact_scan_chunks: i32::MAX, ..usual.clone() };

    let mut rows = Vec::new();
    for (name, index_number, filters) in [
        ("The whole index", GLOBAL, Filters::default()),
        ("Its largest host", GLOBAL, only(&["linux-doc-6.1"])?),
        ("A small host", GLOBAL, only(&["git-doc"])?),
        ("The small index", SMALL, Filters::default()),
    ] {
        let mut nearest = |config, vector| {
            let indexes = [index_number];
            bench.runtime.block_on(vector_arm::nearest(
                &mut conn,
                config,
                &indexes,
                &filters,
                vector,
                usual.candidates,
            ))
        };
        let (mut wall, mut cpu, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        for vector in &vectors {
            let exact = nearest(&scanning, vector)?;
            let (used, began) = (cpu_time_of_all(&[backend]), Instant::now());
            let found = nearest(&usual, vector)?;
            wall.push(began.elapsed().as_secs_f64() * 1e3);
            cpu.push((cpu_time_of_all(&[backend]) - used).as_secs_f64() * 1e3);
            answers.push((exact, found));
        }
        let fewest = answers.iter().map(|(_, found)| found.len()).min().unwrap_or_default();
        let recalls = [20, usual.candidates].map(|best| format!("{:.3}", recall(&answers, best)));
        let times = [p50_and_p95(&wall), p50_and_p95(&cpu)];
        rows.push([[name.to_owned(), fewest.to_string()], recalls, times].concat());
    }
    let header = ["Scope", "Fewest chunks", "Recall of the best 20", "Of all", "Wall", "CPU"];
    table(&format!("The vector arm, top {}: ms, p50 / p95", usual.candidates), &header, &rows);
    Ok(())
}

/// The share of each exact answer's `best` chunks that the other answer has.
fn recall(answers: &[(Vec<Hit>, Vec<Hit>)], best: usize) -> f64 {
    let name = |hit: &Hit| (hit.document_id, hit.digest);
    let is_found = answers.iter().flat_map(|(exact, found)| {
        exact.iter().take(best).map(move |near| found.iter().any(|hit| name(hit) == name(near)))
    });
    is_found.clone().filter(|is_found| *is_found).count() as f64 / is_found.count() as f64
}
