//! llms.txt: a site's list of its pages, in markdown.

use url::Url;

use crate::sitemap::{MAX_ENTRIES, Sitemap};
use crate::urls::resolve;
use crate::{SitemapEntry, markdown, plain_text};

const NAME: &str = "llms.txt";
/// All of a site's pages in one file.
pub(crate) const FULL_TEXT_NAME: &str = "llms-full.txt";

pub(crate) fn is_named(url: &Url) -> bool {
    url.path().rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(NAME))
}

/// Where a site may keep it: beside the seed, and at the root. `/docs` may be a folder.
pub(crate) fn places(seed: &Url) -> Vec<Url> {
    let last = seed.path().rsplit('/').next().unwrap_or_default();
    let below = (!last.is_empty() && !last.contains('.')).then(|| format!("./{last}/{NAME}"));
    let paths = below.into_iter().chain([NAME.to_owned(), format!("/{NAME}")]);
    let mut places: Vec<Url> = paths.filter_map(|path| resolve(seed, &path).ok()).collect();
    places.dedup();
    places
}

/// The pages that it links to, and the site's further lists. HTML, which an app serves at any path, lists nothing.
pub(crate) fn read(file: &[u8], url: &Url) -> Sitemap {
    let mut listed = Sitemap::default();
    let start = file.trim_ascii_start().get(..5).unwrap_or_default().to_ascii_lowercase();
    if start == b"<!doc" || start == b"<html" {
        return listed;
    }
    for link in
        markdown::links(file).iter().filter_map(|link| resolve(url, &link.href).ok()).take(MAX_ENTRIES)
    {
        if is_named(&link) {
            listed.children.extend(Some(link).filter(|child| child.authority() == url.authority()));
        } else if link != *url && (!link.path().ends_with(".txt") || plain_text::is_prose(&link)) {
            listed.pages.push(SitemapEntry { url: link, lastmod: None });
        }
    }
    listed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_looked_for_beside_the_seed_and_at_the_root() {
        for (seed, expected) in [
            ("/?q=1", "/llms.txt"),
            ("/docs", "/docs/llms.txt /llms.txt"),
            ("/en/v2/", "/en/v2/llms.txt /llms.txt"),
            ("/docs/intro.html", "/docs/llms.txt /llms.txt"),
            ("/docs/intro", "/docs/intro/llms.txt /docs/llms.txt /llms.txt"),
        ] {
            let found = places(&format!("http://a.test{seed}").parse().unwrap());
            assert_eq!(found.iter().map(Url::path).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
