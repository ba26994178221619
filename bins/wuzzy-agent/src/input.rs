//! Files and URLs as people give them.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use url::Url;
use wuzzy_client::Evidence;
use wuzzy_crawl::{Fetcher, is_sitemap_url};
pub use wuzzy_mcp::typed::{distinct, given, url, wanted};

const LARGEST_FILE: u64 = 256 << 20;
/// How many sitemap entries are looked through.
const MOST_SITEMAP_URLS: usize = 200_000;

/// The text of a file, or of stdin for `-`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let mut read_all = |from: &mut dyn Read| from.take(LARGEST_FILE + 1).read_to_end(&mut bytes);
    let read = match path.to_str() {
        Some("-") => read_all(&mut io::stdin()),
        _ => File::open(path).and_then(|mut file| read_all(&mut file)),
    };
    let size = read.map_err(|error| anyhow!("it cannot be read ({error}); check the path"))?;
    ensure!(size as u64 <= LARGEST_FILE, "it is over {} MiB; split it", LARGEST_FILE >> 20);
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!damaged, "it is not UTF-8 text; save it as UTF-8");
    ensure!(!text.trim().is_empty(), "it is empty; check the command that wrote it");
    Ok(text.into_owned())
}

/// The results that are saved in these files.
pub fn evidence(files: &[PathBuf]) -> anyhow::Result<Vec<Evidence>> {
    let mut all = Vec::new();
    for file in files {
        let results = read(file).and_then(|saved| Ok(Evidence::all_in(&saved)?));
        all.extend(results.with_context(|| file.display().to_string())?);
    }
    Ok(all)
}

/// The pages in the sitemap that `site` names, or else those of its site's sitemaps that lie under its path.
pub fn sitemap(fetcher: &Fetcher, site: &Url) -> anyhow::Result<Vec<Url>> {
    let listed = fetcher.sitemap_urls(site, MOST_SITEMAP_URLS);
    let mut pages = listed.map_err(|miss| anyhow!("{site} gave no pages ({miss})"))?;
    pages.retain(|page| is_sitemap_url(site) || is_under(page, site));
    ensure!(!pages.is_empty(), "the sitemap lists no page under {site}; give a shorter URL");
    Ok(pages)
}

/// `/docs`, `/docs/` and `/docs/index.html` all mean the section `/docs/`.
fn is_under(page: &Url, section: &Url) -> bool {
    let section = section.path().trim_end_matches("index.html").trim_end_matches('/');
    page.path().strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_holds_its_own_pages_only() {
        let at = |path| url(&format!("a.test{path}")).unwrap();
        for section in ["/docs", "/docs/", "/docs/index.html"] {
            let held =
                ["/docs", "/docs/a/b", "/docs-old/a", "/"].map(|page| is_under(&at(page), &at(section)));
            assert_eq!(held, [true, true, false, false], "{section}");
        }
        assert!(is_under(&at("/a"), &at("")));
    }
}
