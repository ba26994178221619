//! What proofs add to a search, on one store whose attestations are switched off and on.

use std::{path::PathBuf, time::Duration};

use anyhow::ensure;
use serde_json::json;
use wuzzy_testkit::{Chain, SavedPage, Site, Wuzzy};

use crate::measure::{cpu_time_of_all, rounded, table};

const QUERIES: usize = 100;
/// The two sides take turns, so that a busy spell of the machine falls on both.
const TURNS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of real HTML pages, such as /usr/share/doc/postgresql-doc-15/html
    site: PathBuf,
    /// `lexical`, which is the cheapest search and so the hardest case, or `hybrid`
    #[arg(long, default_value = "lexical")]
    mode: String,
}

pub fn run(Arguments { site: folder, mode }: Arguments) -> anyhow::Result<()> {
    let (chain, site, mut wuzzy) = (Chain::start(), Site::of_folder(&folder), Wuzzy::new());
    wuzzy.use_chain(&chain).set("EAS_CONFIRMATIONS", "0").set("SEARCH_MODE", mode);
    let seeds = SavedPage::all_in(&folder, &site.url("/"))?.into_iter().map(|page| page.url);
    wuzzy_testkit::run(wuzzy.command("wuzzy-cli").arg("crawl").args(seeds));
    wuzzy.cli(&["embed"]).succeeds();
    wuzzy.cli(&["attest"]).succeeds();
    let (db, api) = (wuzzy.db(), wuzzy.api());
    db.execute("VACUUM ANALYZE");
    let titles = db.execute(&format!(
        "SELECT title FROM snapshots WHERE title <> '' ORDER BY content_hash LIMIT {QUERIES}"
    ));
    let search_all = || -> (usize, usize) {
        let answers =
            titles.lines().map(|title| api.post("/search", &json!({"query": title})).expect(200).text);
        answers.fold((0, 0), |(bytes, proofs), text| {
            (bytes + text.len(), proofs + text.matches("\"proof\":").count())
        })
    };
    search_all();
    let backends = db.execute("SELECT pid FROM pg_stat_activity WHERE datname = current_database()");
    let postgres = Vec::from_iter(backends.lines().flat_map(str::parse));
    let clocks = || [&[api.process.id()][..], &postgres].map(cpu_time_of_all);

    // A revoked page has neither attestation nor proofs, so the difference is a little more than what proofs cost.
    let mut sides =
        [("Without", "revoked"), ("With", "confirmed")].map(|side| (side, [Duration::ZERO; 2], (0, 0)));
    for _ in 0..TURNS {
        for ((_, state), cpu, answered) in &mut sides {
            db.execute(&format!("UPDATE attestations SET state = '{state}'"));
            db.execute("VACUUM attestations");
            let before = clocks();
            *answered = search_all();
            for ((sum, before), after) in cpu.iter_mut().zip(before).zip(clocks()) {
                *sum += after.saturating_sub(before);
            }
        }
    }
    ensure!(sides.map(|(.., (_, proofs))| proofs > 0) == [false, true], "only one side should have proofs");
    let searches = titles.lines().count() as f64;
    let rows = sides.map(|((name, _), cpu, (bytes, proofs))| {
        let [api, postgres] = cpu.map(|sum| sum.as_secs_f64() * 1e3 / TURNS as f64);
        let each =
            [api + postgres, postgres, bytes as f64 / 1e3, proofs as f64].map(|sum| rounded(sum / searches));
        [&[name.to_owned()], &each[..]].concat()
    });
    let title = format!("Searches of {} pages for their titles", db.count("snapshots"));
    table(&title, &["Proofs", "CPU ms", "Of that, Postgres", "Answer, kB", "Proofs in it"], &rows);
    let sizes = "SELECT pg_size_pretty(pg_total_relation_size('text_trees') + pg_total_relation_size('text_segments'))
                        || ' of trees for ' || pg_size_pretty(sum(page_bytes)) || ' of markdown' FROM text_trees";
    println!("\n{}", db.execute(sizes));
    Ok(())
}
