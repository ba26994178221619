//! A million chunks: indexing, searching and backing them up, and whether a small index is slower for sharing their database.

use std::fs;
use std::process::Command;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wuzzy_localdb::LocalDb;
use wuzzy_testkit::tools;

use super::corpus::{self, Document};
use super::lexical::arm;
use super::race::{queries, race};
use super::stores::{GLOBAL, SMALL, Store, Workbench, small_sample, start_server};
use super::{http, stand_in};
use crate::measure::{peak_memory, rounded, table};
use crate::timed;

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let (documentation, million) = (stand_in::documentation(bench)?, million(bench)?);
    searches(&documentation, &million)?;

    let alone = bench.store("alone")?;
    alone.once("loaded", || alone.load(SMALL, &small_sample(&corpus::documents(bench)?)))?;
    let mut contenders = [arm(&alone, SMALL, "Alone")?, arm(&million, SMALL, "Beside the million")?];
    race(bench, &format!("The lexical arm on {} chunks", alone.chunks_in(SMALL)?), &mut contenders)?;

    sizes(&million)?;
    let backup = bench.work.join("million.sql.gz");
    time_command(&million, &["backup", &backup.to_string_lossy()])?;
    println!("The backup has {} MB.", fs::metadata(&backup)?.len() >> 20);
    Ok(fs::remove_file(backup)?)
}

/// The speed corpus ten times over. The run that builds it prints what indexing took.
fn million<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
    let store = bench.store("million")?;
    for copy in 0..10 {
        store
            .once(&format!("copy {copy}"), || store.save(GLOBAL, &varied(corpus::documents(bench)?, copy)))?;
    }
    store.once("indexed", || time_command(&store, &["embed"]))?;
    store.once("small index", || store.load(SMALL, &small_sample(&corpus::documents(bench)?)))?;
    stand_in::give_vectors(&store)?;
    Ok(store)
}

/// The pages on other hosts, with one word in ten changed for its neighbour, so that copies neither collapse nor tie.
/// Copy 0 is the pages as they are.
fn varied(documents: Vec<Document>, copy: u64) -> Vec<Document> {
    if copy == 0 {
        return documents;
    }
    let mut random = StdRng::seed_from_u64(copy);
    let vary = |Document { url, title, markdown }| {
        let mut words: Vec<_> = markdown.split(' ').collect();
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        for place in 1..words.len() {
            if is_word(words[place]) && is_word(words[place - 1]) && random.random_ratio(1, 10) {
                words[place] = words[place - 1];
            }
        }
        Document { url: url.replacen("://", &format!("://copy{copy}."), 1), title, markdown: words.join(" ") }
    };
    documents.into_iter().map(vary).collect()
}

fn searches(documentation: &Store, million: &Store) -> anyhow::Result<()> {
    let bench = million.bench;
    let questions = queries(bench, "question")?;
    let replica = replica(bench)?;
    let replicated = bench.store_on(&replica, "million")?;
    let mut through_replica = million.programs();
    through_replica.set("DATABASE_READ_URL", replica.url("million"));

    let (mut endpoints, mut apis) = (Vec::new(), Vec::new());
    for (stores, mut programs, modes, how) in [
        (&[documentation][..], documentation.programs(), &http::MODES[..], ""),
        (&[million], million.programs(), &http::MODES, ""),
        (&[million, &replicated], through_replica, &["hybrid"], " on a replica"),
    ] {
        let name = format!("{} chunks{how}", stores[0].chunks_in(GLOBAL)?);
        let api = programs.set("RUST_LOG", "warn").api();
        endpoints.extend(http::wuzzy(&name, stores, &api, modes, &questions)?);
        apis.push((name, api, programs));
    }
    http::compare(bench, &endpoints)?;
    for (name, api, _) in &apis {
        println!("The API of {name} has needed {} MB.", peak_memory(api.process.id())? >> 20);
    }
    Ok(())
}

/// A streaming replica of the benchmark's server.
fn replica(bench: &Workbench) -> anyhow::Result<LocalDb> {
    let (home, primary) = (bench.work.join("replica"), bench.work.join("home/postgres/data"));
    let data = home.join("postgres/data");
    if !data.exists() {
        let programs = wuzzy_localdb::postgres_programs(&tools::cache(), &|_, _, _| {})?;
        let mut copy = Command::new(programs.join("pg_basebackup"));
        copy.args(["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname"]);
        wuzzy_testkit::run(copy.arg(bench.server.url("postgres")).arg("--pgdata").arg(&data)).succeeds();
        // Under root, the built-in server runs as another user.
        wuzzy_testkit::run(Command::new("chown").args(["-R", "--reference"]).args([primary, data]))
            .succeeds();
    }
    start_server(home)
}

/// Runs `wuzzy-cli` without the model, and prints what it and the database spent.
fn time_command(store: &Store, arguments: &[&str]) -> anyhow::Result<()> {
    let mut programs = store.programs();
    let mut command = programs.set("SEARCH_MODE", "lexical").command("wuzzy-cli");
    let (spent, run) = timed::with_database(&store.bench.work.join("home"), command.args(arguments))?;
    run.succeeds();
    let seconds = [spent.wall, spent.cpu, spent.database_cpu].map(|time| rounded(time.as_secs_f64()));
    table(
        &format!("wuzzy-cli {} on a million chunks", arguments[0]),
        &["Wall s", "Its CPU s", "Postgres's CPU s", "Its peak MB"],
        &[[&seconds[..], &[(spent.peak_bytes >> 20).to_string()]].concat()],
    );
    Ok(())
}

fn sizes(store: &Store) -> anyhow::Result<()> {
    let chunks = store.chunks_in(GLOBAL)?;
    let row = |name: &str| {
        let bytes = store.number(&format!("SELECT pg_total_relation_size('{name}')"))?;
        anyhow::Ok(vec![name.to_owned(), (bytes / chunks).to_string()])
    };
    let rows = ["postings", "chunk_terms", "chunks", "chunked_pages", "snapshots", "chunk_vectors"].map(row);
    table("Disk", &["Table", "Bytes per chunk"], &rows.into_iter().collect::<Result<Vec<_>, _>>()?);
    Ok(())
}
