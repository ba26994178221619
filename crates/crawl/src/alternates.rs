//! Telling that an HTML page and a markdown file are two forms of one page.

use url::Url;

/// Whether the URL is named like a markdown file.
pub fn is_markdown_url(url: &Url) -> bool {
    url.path().ends_with(".md") || url.path().ends_with(".markdown")
}

/// What a page and its markdown alternate have in common: `/x`, `/x/`, `/x.html`, `/x/index.html`, `/x.md` and
/// `/x.html.md` all give the same text.
pub fn page_stem(url: &Url) -> String {
    let path = [".md", ".markdown", ".html", ".htm", "/index", "/"]
        .iter()
        .fold(url.path(), |path, suffix| path.strip_suffix(suffix).unwrap_or(path));
    format!("{}{path}?{}", url.authority(), url.query().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("http://a.test{path}").parse().unwrap()
    }

    #[test]
    fn the_forms_of_a_page_share_a_stem() {
        for path in ["/x/", "/x.html", "/x/index.html", "/x.md", "/x.html.md", "/x/index.md"] {
            assert_eq!(page_stem(&url(path)), page_stem(&url("/x")), "{path}");
        }
        assert_ne!(page_stem(&url("/x.md?v=2")), page_stem(&url("/x")));
    }
}
