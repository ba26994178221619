//! The vector arm: whether it fills its window, its recall against an exact scan, and its speed.

use std::time::Instant;

use wuzzy_retrieval::{Filters, SearchConfig, SearchRequest, arms, vector_arm};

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
        ("A small host", GLOBAL, only(&["postgresql-doc-15"])?),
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
        let (mut wall, mut cpu, mut smallest, mut recalled, mut wanted) =
            (Vec::new(), Vec::new(), usize::MAX, 0, 0);
        for vector in &vectors {
            let exact = nearest(&scanning, vector)?;
            let (used, began) = (cpu_time_of_all(&[backend]), Instant::now());
            let found = nearest(&usual, vector)?;
            wall.push(began.elapsed().as_secs_f64() * 1e3);
            cpu.push((cpu_time_of_all(&[backend]) - used).as_secs_f64() * 1e3);
            smallest = smallest.min(found.len());
            recalled += exact
                .iter()
                .filter(|near| {
                    found.iter().any(|hit| (hit.document_id, hit.digest) == (near.document_id, near.digest))
                })
                .count();
            wanted += exact.len();
        }
        let recall = format!("{:.3}", recalled as f64 / wanted as f64);
        rows.push(vec![name.to_owned(), smallest.to_string(), recall, p50_and_p95(&wall), p50_and_p95(&cpu)]);
    }
    let header = ["Scope", "Fewest chunks", "Recall", "Wall", "CPU"];
    table(
        &format!("The vector arm on stand-in vectors, top {}: ms, p50 / p95", usual.candidates),
        &header,
        &rows,
    );
    Ok(())
}
