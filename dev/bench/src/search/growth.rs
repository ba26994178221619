//! A million chunks, and whether a small index is slower for sharing their database.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::corpus::{self, Document};
use super::lexical::arm;
use super::race::race;
use super::stores::{GLOBAL, SMALL, Store, Workbench, small_sample};
use crate::measure::table;

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let documentation = bench.documentation()?;
    let (million, alone) = (bench.store("million")?, bench.store("alone")?);
    alone.once("loaded", || alone.load(SMALL, &small_sample(&corpus::documents(bench)?)))?;
    million.once("loaded", || {
        let documents = corpus::documents(bench)?;
        million.load(SMALL, &small_sample(&documents))?;
        million.load(GLOBAL, &documents)
    })?;
    for copy in 1..10 {
        million.once(&format!("copy {copy}"), || {
            million.load(GLOBAL, &varied(corpus::documents(bench)?, copy))
        })?;
    }

    let mut contenders = Vec::new();
    for (store, index, company) in [
        (&documentation, GLOBAL, ""),
        (&million, GLOBAL, ""),
        (&alone, SMALL, ", alone in their database"),
        (&million, SMALL, ", beside the million"),
    ] {
        contenders.push(arm(store, index, &format!("{} chunks{company}", store.chunks_in(index)?))?);
    }
    race(bench, "The lexical arm, top 200", &mut contenders)?;
    sizes(&million)
}

/// The pages on other hosts, with one word in ten changed for its neighbour, so that copies neither collapse nor tie.
fn varied(documents: Vec<Document>, copy: u64) -> Vec<Document> {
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

fn sizes(store: &Store) -> anyhow::Result<()> {
    let chunks = store.chunks_in(GLOBAL)?;
    let row = |name: &str| {
        let bytes = store.number(&format!("SELECT pg_total_relation_size('{name}')"))?;
        anyhow::Ok(vec![name.to_owned(), (bytes / chunks).to_string()])
    };
    let rows = ["postings", "chunk_terms", "chunks", "chunked_pages", "snapshots"].map(row);
    table("Disk", &["Table", "Bytes per chunk"], &rows.into_iter().collect::<Result<Vec<_>, _>>()?);
    Ok(())
}
