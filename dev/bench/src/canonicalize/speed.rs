//! Throughput on saved pages, in megabytes of HTML per CPU second.

use std::{fs, hint::black_box, path::Path, process, time::Duration};

use anyhow::ensure;
use wuzzy_canonicalize::{Format, Page, Procedure};
use wuzzy_testkit::{Reference, SavedPage};

use super::Batch;
use crate::measure::{Cost, cost};

/// Each round gives the reference its next share of the pages, and then every other contender all of them.
const ROUNDS: usize = 5;

type Convert = fn(&SavedPage, &[u8]) -> anyhow::Result<Option<String>>;

struct Contender {
    name: &'static str,
    costs: Vec<Cost>,
}

pub fn compare(folder: &Path, at_most: usize, with_reference: bool) -> anyhow::Result<()> {
    // Unpacked copies, so that no contender is charged for gzip.
    let copies = tempfile::tempdir()?;
    let mut all = SavedPage::all_in(folder, "https://example.test/pages/")?;
    all.retain(|page| page.format() == "html");
    ensure!(!all.is_empty() && at_most > 0, "{} holds no HTML pages to measure", folder.display());
    let count = at_most.min(all.len());
    let mut pages = Vec::new();
    for index in 0..count {
        let page = &all[index * all.len() / count];
        let (body, path) = (page.body()?, copies.path().join(format!("{index}.html")));
        fs::write(&path, &body)?;
        pages.push((SavedPage { path, ..page.clone() }, body));
    }
    let megabytes = pages.iter().map(|(_, body)| body.len()).sum::<usize>() as f64 / 1e6;

    let in_process: [(&str, Convert); 4] = [
        ("Document procedure", |page, body| ours(Procedure::DocumentV1, page, body)),
        ("Article procedure", |page, body| ours(Procedure::V1, page, body)),
        // These only convert: they neither choose the content, resolve links nor hash.
        ("fast_html2md", |_, body| Ok(Some(html2md::rewrite_html(&String::from_utf8_lossy(body), false)))),
        ("htmd", |_, body| Ok(Some(htmd::convert(String::from_utf8_lossy(body))?))),
    ];
    let names = in_process.iter().map(|&(name, _)| name).chain(["wuzzy-cli canonicalize --batch"]);
    let mut contenders: Vec<_> = names.map(|name| Contender { name, costs: Vec::new() }).collect();
    let (mut batch, mut reference) = (Batch::start(), with_reference.then(|| Reference::start("reference")));
    let (mut reference_cost, mut identical) = (Cost::default(), 0);
    for round in 0..ROUNDS {
        for (page, body) in pages.iter().skip(round).step_by(ROUNDS) {
            let Some(reference) = &mut reference else { break };
            let answer = reference.ask(&page.request());
            let milliseconds =
                |name: &str| Duration::from_secs_f64(answer[name].as_f64().unwrap_or(0.0) / 1e3);
            reference_cost.wall += milliseconds("ms");
            reference_cost.cpu += milliseconds("cpuMs");
            identical +=
                usize::from(answer["contentHash"].as_str() == ours(Procedure::V1, page, body)?.as_deref());
        }
        for (contender, (_, convert)) in contenders.iter_mut().zip(in_process) {
            let convert_all =
                || pages.iter().try_for_each(|(page, body)| black_box(convert(page, body)).map(drop));
            contender.costs.push(cost(process::id(), convert_all)?);
        }
        let batch_cost = cost(batch.0.id(), || {
            pages.iter().try_for_each(|(page, _)| batch.ask(&page.request()).map(drop))
        })?;
        contenders[in_process.len()].costs.push(batch_cost);
    }

    println!("\n{}: {count} pages, {megabytes:.1} MB\n", folder.display());
    println!(
        "| Contender | CPU s | Wall s | MB per CPU s | The document procedure is |\n| --- | ---: | ---: | ---: | ---: |"
    );
    let reference = with_reference
        .then(|| Contender { name: "Article procedure in JavaScript", costs: vec![reference_cost] });
    let library = contenders[0].median().cpu;
    for contender in contenders.iter().chain(&reference) {
        let Cost { wall, cpu } = contender.median();
        let (speed, ratio) = (megabytes / cpu.as_secs_f64(), cpu.div_duration_f64(library));
        let (name, cpu, wall) = (contender.name, cpu.as_secs_f64(), wall.as_secs_f64());
        println!("| {name} | {cpu:.3} | {wall:.3} | {speed:.1} | {ratio:.1}× as fast |");
    }
    if with_reference {
        println!("\nThe article procedure's hash is that of JavaScript on {identical} of {count} pages.");
    }
    Ok(())
}

impl Contender {
    fn median(&self) -> Cost {
        let mut costs = self.costs.clone();
        costs.sort_by_key(|cost| cost.cpu);
        costs[costs.len() / 2]
    }
}

fn ours(procedure: Procedure, page: &SavedPage, body: &[u8]) -> anyhow::Result<Option<String>> {
    let page = Page { body, url: &page.url, format: Format::Html, content_type: None };
    let outcome = wuzzy_canonicalize::reproduce(procedure.protocol(), procedure.version(), &page)?;
    Ok(outcome.content.map(|content| content.hash.to_string()))
}
