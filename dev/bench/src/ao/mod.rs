//! The gas that a nest spends on indexing and searching, on the official loader.

use std::path::PathBuf;

use anyhow::ensure;
use serde::Deserialize;
use wuzzy_canonicalize::{Page, canonicalize};
use wuzzy_testkit::{SavedPage, repository, run as run_program, tools};

use crate::measure::{rounded, table};

const DOCUMENT_BYTES: usize = 3_000;
/// A larger file is usually a whole manual on one page, which would repeat the others.
const LARGEST_PAGE_BYTES: usize = 500_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of saved HTML pages, whose markdown is cut into documents of 3,000 bytes, in this order
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// How many documents to index. Figures are taken at 1,000, and again at the end
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1_000..))]
    documents: u32,
}

/// One line of what `gas.mjs` prints.
#[derive(Deserialize)]
struct Row {
    documents: u32,
    work: String,
    gas: f64,
    milliseconds: f64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    ensure!(
        repository("target/ao/nest.wasm").exists(),
        "there is no nest module; run `cargo xtask ao-build` first"
    );
    let corpus = tempfile::NamedTempFile::new()?;
    std::fs::write(&corpus, serde_json::to_vec(&documents(&arguments)?)?)?;
    let measured = run_program(tools::node("ao").arg("gas.mjs").arg(corpus.path())).succeeds();
    let rows = serde_json::from_str::<Vec<Row>>(&measured.stdout)?.into_iter();
    let rows = rows.map(|row| {
        vec![row.documents.to_string(), row.work, format!("{:.2e}", row.gas), rounded(row.milliseconds)]
    });
    table("Nest", &["Documents", "Work", "Gas", "CPU ms, metered"], &rows.collect::<Vec<_>>());
    println!("{}", measured.stderr);
    Ok(())
}

fn documents(Arguments { folders, documents: wanted }: &Arguments) -> anyhow::Result<Vec<String>> {
    let (mut documents, mut pending) = (Vec::new(), String::new());
    for folder in folders {
        for saved in SavedPage::all_in(folder, "https://docs.test/")? {
            let body = saved.body()?;
            if body.len() > LARGEST_PAGE_BYTES {
                continue;
            }
            let page =
                Page { body: &body, url: &saved.url, format: saved.format().parse()?, content_type: None };
            pending.extend(
                canonicalize(&page).ok().and_then(|outcome| outcome.content).map(|content| content.markdown),
            );
            while pending.len() >= DOCUMENT_BYTES {
                documents.push(pending.drain(..pending.floor_char_boundary(DOCUMENT_BYTES)).collect());
                if documents.len() == *wanted as usize {
                    return Ok(documents);
                }
            }
        }
    }
    anyhow::bail!("the folders give only {} documents; add another, or lower --documents", documents.len())
}
