//! nDCG@10 on judged collections, through the pipeline and the searcher with default settings.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::path::Path;

use anyhow::Context;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use wuzzy_retrieval::{SearchConfig, SearchRequest, Searcher, ValidSearch};
use wuzzy_store::indexes;

use super::corpus::{Document, read_lines};
use super::stores::{GLOBAL, Workbench};
use crate::measure::table;

/// A document or a query.
#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "_id")]
    id: String,
    title: Option<String>,
    text: String,
}

/// The grade of each judged page, by URL.
type Grades = HashMap<String, f64>;

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let judged = bench.arguments.judged.as_ref().context("the quality section needs --judged FOLDER")?;
    let mut folders =
        fs::read_dir(judged)?.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    folders.sort();
    let rows = folders.iter().filter(|folder| folder.is_dir()).map(|folder| judge(bench, folder));
    let header = ["Collection", "Queries", "Lexical", "Vector", "Hybrid"];
    table(
        "nDCG@10, and the queries whose answer was marked weak",
        &header,
        &rows.collect::<Result<Vec<_>, _>>()?,
    );
    Ok(())
}

fn judge(bench: &Workbench, folder: &Path) -> anyhow::Result<Vec<String>> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let store = bench.store(&format!(
        "judged_{}",
        name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_lowercase()
    ))?;
    store.once("loaded", || store.load(GLOBAL, &documents(folder)?))?;
    let modes: &[_] = if bench.arguments.quick { &["lexical"] } else { &["lexical", "vector", "hybrid"] };
    if !bench.arguments.quick {
        bench.runtime.block_on(store.stage().run(&|_, _, _| {}))?;
    }

    let mut judgments: BTreeMap<String, Grades> = BTreeMap::new();
    for line in fs::read_to_string(folder.join("qrels.tsv"))?.lines().skip(1) {
        if let [query, document, grade] = line.split('\t').collect::<Vec<_>>()[..] {
            judgments.entry(query.to_owned()).or_default().insert(url(document), grade.trim().parse()?);
        }
    }
    let queries: Vec<Entry> = read_lines(File::open(folder.join("queries.jsonl"))?)?;
    let queries: Vec<_> =
        queries.iter().filter_map(|query| Some((&query.text, judgments.get(&query.id)?))).collect();

    bench.runtime.block_on(async {
        let searcher = Searcher::new(store.db.clone(), SearchConfig::default(), bench.embedder.clone());
        let index = [indexes::global(&mut *store.db.conn().await?).await?];
        let mut row = vec![name.into_owned(), queries.len().to_string()];
        for &mode in modes {
            let (mut sum, mut weak) = (0.0, 0);
            for &(query, grades) in &queries {
                let request = SearchRequest {
                    query: query.clone(),
                    mode: Some(mode.to_owned()),
                    ..SearchRequest::default()
                };
                let response = searcher.search(&index, &ValidSearch::of(&request)?).await?;
                sum += ndcg(response.results.iter().map(|result| result.url.as_str()), grades);
                weak += usize::from(response.weak);
            }
            row.push(format!("{:.4} ({weak})", sum / queries.len() as f64));
        }
        Ok(row)
    })
}

/// Each document as a page whose title is its title and whose markdown is its text.
fn documents(folder: &Path) -> anyhow::Result<Vec<Document>> {
    let entries: Vec<Entry> = match File::open(folder.join("corpus.jsonl.gz")) {
        Ok(packed) => read_lines(MultiGzDecoder::new(packed))?,
        Err(_) => read_lines(File::open(folder.join("corpus.jsonl"))?)?,
    };
    Ok(entries
        .into_iter()
        .map(|Entry { id, title, text }| Document { url: url(&id), title, markdown: text })
        .collect())
}

fn url(document_id: &str) -> String {
    format!(
        "https://judged.test/{}",
        url::form_urlencoded::byte_serialize(document_id.as_bytes()).collect::<String>()
    )
}

/// As trec_eval's `ndcg_cut.10` defines it.
fn ndcg<'a>(ranked: impl Iterator<Item = &'a str>, grades: &Grades) -> f64 {
    let gain = |grades: Vec<f64>| {
        (2..12).zip(grades).map(|(place, grade)| grade.max(0.0) / f64::from(place).log2()).sum::<f64>()
    };
    let mut ideal: Vec<_> = grades.values().copied().collect();
    ideal.sort_by(|a, b| b.total_cmp(a));
    gain(ranked.map(|url| grades.get(url).copied().unwrap_or_default()).collect())
        / gain(ideal).max(f64::MIN_POSITIVE)
}
