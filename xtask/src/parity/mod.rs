//! Comparing wuzzy-canonicalize with the JavaScript implementation of each procedure.

mod generate;
mod oracle;
pub mod vectors;
mod vocabulary;

use std::{fs, path::PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use wuzzy_canonicalize::{Extraction, Outcome, Page, Procedure};
use wuzzy_testkit::{SavedPage, repository, tools};

use self::oracle::Oracle;

const URL_PREFIX: &str = "https://example.test/pages/";
const SHOWN_CHARACTERS: usize = 120;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of .html, .htm, .xhtml and .md files, which may be gzipped
    #[arg(required_unless_present = "generate", conflicts_with = "generate")]
    folder: Option<PathBuf>,
    /// Compare this many generated pages of awkward HTML instead
    #[arg(long, value_name = "COUNT")]
    generate: Option<u64>,
    /// The seed of the first generated page; each later page takes the next
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Compare only this procedure: document or article
    #[arg(long)]
    procedure: Option<Extraction>,
}

pub const EXTRACTIONS: [Extraction; 2] = [Extraction::Document, Extraction::Article];

/// The folder in `dev/peers` that implements it.
fn peer(extraction: Extraction) -> &'static str {
    match extraction {
        Extraction::Document => "document",
        Extraction::Article => "reference",
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let wanted = EXTRACTIONS.into_iter().filter(|&it| arguments.procedure.is_none_or(|only| only == it));
    for extraction in wanted {
        match &arguments.folder {
            Some(folder) => compare(extraction, &saved_pages(folder, URL_PREFIX)?)?,
            None => generated(extraction, arguments.seed, arguments.generate.unwrap_or_default())?,
        }
    }
    Ok(())
}

fn saved_pages(folder: &std::path::Path, url_prefix: &str) -> anyhow::Result<Vec<SavedPage>> {
    let mut pages =
        SavedPage::all_in(folder, url_prefix).with_context(|| format!("cannot read {}", folder.display()))?;
    // These describe a folder of pages.
    pages.retain(|page| !["README.md", "SOURCE.md"].contains(&page.name.as_str()));
    ensure!(!pages.is_empty(), "{} holds no .html, .htm, .xhtml or .md file", folder.display());
    Ok(pages)
}

/// Compares generated pages. They stay in `target/parity` until the next run, to be looked at.
pub fn generated(extraction: Extraction, first_seed: u64, count: u64) -> anyhow::Result<()> {
    let folder = repository("target/parity").join(extraction.name());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    match extraction {
        Extraction::Document => crate::cargo::check(
            tools::node("document")
                .arg("generate.mjs")
                .arg(&folder)
                .args([first_seed, count].map(|it| it.to_string())),
        )?,
        Extraction::Article => (first_seed..first_seed + count)
            .try_for_each(|seed| fs::write(folder.join(format!("{seed}.html")), generate::page(seed)))?,
    }
    compare(extraction, &saved_pages(&folder, URL_PREFIX)?)
}

/// What both sides must agree on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    skipped: bool,
    title: Option<String>,
    raw_hash: String,
    content_hash: Option<String>,
    markdown: Option<String>,
    #[serde(default)]
    anchors: Vec<serde_json::Value>,
}

impl From<Outcome> for Answer {
    fn from(Outcome { raw_hash, content, .. }: Outcome) -> Self {
        Self {
            skipped: content.is_none(),
            raw_hash: raw_hash.to_string(),
            title: content.as_ref().and_then(|content| content.title.clone()),
            content_hash: content.as_ref().map(|content| content.hash.to_string()),
            anchors: (content.iter().flat_map(|content| &content.anchors))
                .map(|anchor| serde_json::json!({ "offset": anchor.offset, "name": anchor.name }))
                .collect(),
            markdown: content.map(|content| content.markdown),
        }
    }
}

fn ours(extraction: Extraction, page: &SavedPage, body: &[u8]) -> anyhow::Result<Answer> {
    let procedure = match extraction {
        Extraction::Document => Procedure::DocumentV1,
        Extraction::Article => Procedure::V1,
    };
    let page = Page { body, url: &page.url, format: page.format().parse()?, content_type: None };
    Ok(wuzzy_canonicalize::reproduce(procedure.protocol(), procedure.version(), &page)?.into())
}

fn compare(extraction: Extraction, pages: &[SavedPage]) -> anyhow::Result<()> {
    let mut oracle = Oracle::open(peer(extraction))?;
    let (mut identical, mut thin, mut different, mut unanswered) = (0, 0, 0, 0);
    for page in pages {
        let body = page.body().with_context(|| format!("cannot read {}", page.path.display()))?;
        match (oracle.answer(page, &body)?, ours(extraction, page, &body)) {
            (Err(error), _) => {
                unanswered += 1;
                println!("{}: the reference throws {}", page.name, excerpt(&error, 0));
            }
            (Ok(theirs), Ok(ours)) if theirs == ours => {
                identical += 1;
                thin += usize::from(ours.skipped);
            }
            (Ok(theirs), ours) => {
                different += 1;
                let why = ours
                    .map_or_else(|error| format!("we refuse it: {error}"), |ours| difference(&theirs, &ours));
                println!("{}: DIFFERENT: {why}", page.path.display());
            }
        }
    }
    println!(
        "{extraction} parity: {} pages: {identical} identical ({thin} of them thin), {different} different, {unanswered} that the reference cannot hash",
        pages.len()
    );
    ensure!(different == 0, "{different} page(s) differ from the reference");
    ensure!(identical > 0, "the reference hashed none of the pages");
    Ok(())
}

fn difference(theirs: &Answer, ours: &Answer) -> String {
    let show = |what: &str, theirs: String, ours: String| {
        format!("{what}\n  reference: {theirs}\n  ours:      {ours}")
    };
    match (&theirs.markdown, &ours.markdown) {
        (Some(theirs), Some(ours)) if theirs != ours => {
            let same = theirs.chars().zip(ours.chars()).take_while(|(one, other)| one == other);
            let (line, column) = same.fold((0, 0), |(line, column), (character, _)| match character {
                '\n' => (line + 1, 0),
                _ => (line, column + 1),
            });
            let near =
                |text: &str| text.split('\n').nth(line).map_or("(the end)".into(), |it| excerpt(it, column));
            show(&format!("line {}, column {}", line + 1, column + 1), near(theirs), near(ours))
        }
        _ if theirs.skipped != ours.skipped => {
            show("thin", theirs.skipped.to_string(), ours.skipped.to_string())
        }
        _ if theirs.title != ours.title => {
            show("title", format!("{:?}", theirs.title), format!("{:?}", ours.title))
        }
        _ if theirs.anchors != ours.anchors => {
            show("anchors", format!("{:?}", theirs.anchors), format!("{:?}", ours.anchors))
        }
        _ => {
            let hashes = |answer: &Answer| format!("{} {:?}", answer.raw_hash, answer.content_hash);
            show("hashes", hashes(theirs), hashes(ours))
        }
    }
}

/// The part of a line around a column, quoted so that invisible characters show.
fn excerpt(line: &str, column: usize) -> String {
    let part = line.chars().skip(column.saturating_sub(SHOWN_CHARACTERS / 2)).take(SHOWN_CHARACTERS);
    format!("{:?}", part.collect::<String>())
}
