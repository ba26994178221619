//! Where a crawl's seeds come from.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use wuzzy_crawl::{Seed, parse_seed, parse_seeds};

use crate::place;

pub const DEFAULT_FILE: &str = "seeds.json";

/// Those of `seeds.json`, if there is one.
pub fn default() -> anyhow::Result<Vec<Seed>> {
    let file = Path::new(DEFAULT_FILE);
    if file.exists() { from_file(file) } else { Ok(Vec::new()) }
}

/// Those on the command line and in the file that it names.
pub fn named(typed: &[String], file: Option<&Path>) -> anyhow::Result<Vec<Seed>> {
    let mut seeds = file.map_or(Ok(Vec::new()), from_file)?;
    for text in typed {
        if is_list_name(text) {
            seeds.extend(from_file(Path::new(text))?);
        } else if let Some(path) = place::as_path(text)? {
            ensure!(path.exists(), "there is no folder or file {text:?}; check the path, or give a URL");
            seeds.push(place::parse(text)?.into());
        } else {
            seeds.push(parse_seed(text).map_err(|error| anyhow!("the seed {text:?} {error}"))?.into());
        }
    }
    Ok(seeds)
}

/// `crawl urls.txt` means the file. No host's name ends like that.
fn is_list_name(text: &str) -> bool {
    let named_like_one =
        [".json", ".txt", ".csv", ".list"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    named_like_one && (!text.contains('/') || Path::new(text).is_file())
}

fn from_file(file: &Path) -> anyhow::Result<Vec<Seed>> {
    let bytes =
        std::fs::read(file).with_context(|| format!("cannot read the seeds in {}", file.display()))?;
    parse_seeds(&bytes).map_err(|error| anyhow!("{}: {error}", file.display()))
}
