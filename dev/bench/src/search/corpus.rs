//! The speed corpus: Debian's HTML documentation, through Wuzzy's canonicalizer.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wuzzy_canonicalize::{Format, canonicalize};
use wuzzy_retrieval::indexing::chunks_of;
use wuzzy_testkit::SavedPage;

use super::stores::Workbench;

const CHUNKS: usize = 100_000;

/// The folders below `/usr/share/doc`, each of which stands for a host.
const SITES: [&str; 13] = [
    "apache2-doc/manual/en",
    "cmake-data",
    "git-doc",
    "linux-doc-6.1",
    "nodejs",
    "postgresql-doc-15",
    "python-django-doc",
    "python-pandas-doc",
    "python-scipy-doc",
    "python-sqlalchemy-doc",
    "python3.11",
    "sqlite3",
    "erlang-doc",
];
/// Translations, source listings and lists of names.
const LEFT_OUT: [&str; 6] = ["translations/", "_modules/", "_sources/", "genindex", "modindex", "all.html"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    pub url: String,
    pub title: Option<String>,
    pub markdown: String,
}

/// The first distinct pages that come to 100,000 chunks.
pub fn documents(bench: &Workbench) -> anyhow::Result<Vec<Document>> {
    first(bench, CHUNKS)
}

/// The first that come to `wanted` chunks.
pub fn first(bench: &Workbench, wanted: usize) -> anyhow::Result<Vec<Document>> {
    let (mut documents, mut seen, mut chunks) = (Vec::new(), HashSet::new(), 0);
    for site in SITES {
        let host = site.split('/').next().unwrap_or(site);
        let cached = bench.work.join(format!("{host}.jsonl"));
        if !cached.exists() {
            eprintln!("Canonicalizing {site}");
            write_lines(&cached, &canonical_pages(&bench.arguments.docs.join(site), host)?)?;
        }
        for document in read_lines::<Document>(File::open(cached)?)? {
            if chunks >= wanted {
                return Ok(documents);
            }
            if seen.insert(document.markdown.clone()) {
                chunks += chunks_of(&document.markdown, &[]).len();
                documents.push(document);
            }
        }
    }
    ensure!(chunks >= wanted, "the documentation comes to only {chunks} chunks");
    Ok(documents)
}

fn canonical_pages(folder: &Path, host: &str) -> anyhow::Result<Vec<Document>> {
    let saved = SavedPage::all_in(folder, &format!("https://{host}.test/")).with_context(|| {
        format!("{} is missing; docs/benchmarks/search.md lists the packages", folder.display())
    })?;
    let mut documents = Vec::new();
    for saved in saved
        .iter()
        .filter(|page| page.format() == "html" && !LEFT_OUT.iter().any(|part| page.name.contains(part)))
    {
        let page = wuzzy_canonicalize::Page {
            body: &saved.body()?,
            url: &saved.url,
            format: Format::Html,
            content_type: None,
        };
        let content = canonicalize(&page).ok().and_then(|outcome| outcome.content);
        documents.extend(content.map(|content| Document {
            url: saved.url.clone(),
            title: content.title,
            markdown: content.markdown,
        }));
    }
    Ok(documents)
}

/// Writes JSON lines. The file appears only once it is whole.
pub fn write_lines(path: &Path, items: &[impl Serialize]) -> anyhow::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = BufWriter::new(File::create(&draft)?);
    for item in items {
        writeln!(file, "{}", serde_json::to_string(item)?)?;
    }
    file.flush()?;
    Ok(fs::rename(draft, path)?)
}

pub fn read_lines<T: DeserializeOwned>(file: impl Read) -> anyhow::Result<Vec<T>> {
    Ok(serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter().collect::<Result<_, _>>()?)
}
