//! Files, folders and URLs, as people type them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, anyhow, bail};
use url::Url;
use wuzzy_crawl::{parse_file_url, parse_seed};

/// The URL of a page or a site, or the `file:` URL of a path, which need not exist any more.
pub fn parse(typed: &str) -> anyhow::Result<Url> {
    let Some(path) = as_path(typed)? else {
        return parse_seed(typed).map_err(|error| anyhow!("{typed:?} {error}"));
    };
    let path = resolved(&path).with_context(|| format!("cannot find {}", path.display()))?;
    Url::from_file_path(&path).map_err(|()| anyhow!("{} cannot be written as a URL", path.display()))
}

/// `None` if what was typed is not meant as a path.
pub fn as_path(typed: &str) -> anyhow::Result<Option<PathBuf>> {
    if let Some(url) = parse_file_url(typed) {
        let path = url.to_file_path().map_err(|()| anyhow!("{typed:?} is not a path on this machine"))?;
        return Ok(Some(path));
    }
    let path = Path::new(typed);
    Ok(match (parse_seed(typed), path.exists()) {
        (Ok(url), true) if !path.is_absolute() => {
            bail!("{typed:?} could be a site or a path; write {url} or ./{typed}")
        }
        (_, true) => Some(path.into()),
        (Err(_), false) if typed.starts_with(['/', '.']) => Some(path.into()),
        _ => None,
    })
}

/// The path with the links in it followed, as far as it exists.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.components().next_back()) {
        (Err(_), Some(parent), Some(Component::Normal(name))) => Ok(resolved(parent)?.join(name)),
        (outcome, ..) => outcome,
    }
}
