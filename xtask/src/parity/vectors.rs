//! Conformance vectors: checking published ones, and writing the expected results of our own.

use std::{fs, path::PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};
use wuzzy_canonicalize::Extraction;
use wuzzy_testkit::{Reference, repository};

use super::{Answer, EXTRACTIONS, ours, peer, saved_pages};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of pages, each beside a NAME.hash with its contentHash by the article procedure; a page with none must be thin
    #[arg(required_unless_present = "write", conflicts_with = "write")]
    folder: Option<PathBuf>,
    /// What each file's name is appended to, to make its URL. Nothing is fetched
    #[arg(long, default_value = "https://docs.base.org/fixtures/")]
    url_prefix: String,
    /// Instead, have the JavaScript implementations write the expected results of our own vectors
    #[arg(long)]
    write: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Some(folder) = arguments.folder else {
        return expected_files()?.into_iter().try_for_each(|(path, text)| Ok(fs::write(path, text)?));
    };
    let (pages, mut wrong) = (saved_pages(&folder, &arguments.url_prefix)?, 0);
    for page in &pages {
        let hash_file = page.path.with_extension("hash");
        let published = hash_file.exists().then(|| fs::read_to_string(&hash_file)).transpose()?;
        let expected = published.as_deref().map_or("thin", str::trim);
        let found = ours(Extraction::Article, page, &page.body()?)?.content_hash.unwrap_or("thin".into());
        if found != expected {
            wrong += 1;
            println!("{}: expected {expected}, got {found}", page.name);
        }
    }
    println!("vectors: {} of {} reproduced", pages.len() - wrong, pages.len());
    ensure!(wrong == 0, "{wrong} vector(s) were not reproduced");
    Ok(())
}

/// Fails unless our vectors' expected results are what the reference gives now.
pub fn check_own() -> anyhow::Result<()> {
    for (path, text) in expected_files()? {
        let is_current = fs::read_to_string(&path).is_ok_and(|kept| kept == text);
        ensure!(
            is_current,
            "{} is not what the reference gives: run `cargo xtask vectors --write`",
            path.display()
        );
    }
    Ok(())
}

/// `vectors.json` with the reference's results filled in, and each vector's canonical markdown.
fn expected_files() -> anyhow::Result<Vec<(PathBuf, String)>> {
    Ok(EXTRACTIONS.into_iter().map(expected_files_of).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

fn expected_files_of(extraction: Extraction) -> anyhow::Result<Vec<(PathBuf, String)>> {
    let is_document = extraction == Extraction::Document;
    let folder = repository(if is_document { "fixtures/document-v1" } else { "fixtures/canonicalize-v1" });
    let manifest = folder.join("vectors.json");
    let mut vectors: Map<String, Value> = serde_json::from_slice(&fs::read(&manifest)?)?;
    let (mut reference, mut files) = (Reference::start(peer(extraction)), Vec::new());
    for (name, vector) in &mut vectors {
        let mut request = vector.clone();
        request["path"] = json!(folder.join("input").join(name));
        let reply = reference.ask(&request);
        let answer: Answer =
            serde_json::from_value(reply.clone()).with_context(|| format!("{name}: {reply}"))?;
        vector["title"] = json!(answer.title);
        vector["rawHash"] = json!(answer.raw_hash);
        vector["contentHash"] = json!(answer.content_hash);
        if is_document {
            vector["anchors"] = json!(answer.anchors);
        }
        let canonical = folder.join("canonical").join(name).with_extension("md");
        files.extend(answer.markdown.map(|markdown| (canonical, markdown)));
    }
    files.push((manifest, serde_json::to_string_pretty(&vectors)? + "\n"));
    Ok(files)
}
