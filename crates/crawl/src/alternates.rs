//! Telling that an HTML page and a markdown file are two forms of one page.

use url::Url;

const MARKUP_EXTENSIONS: [&str; 4] = [".md", ".markdown", ".mdx", ".rst"];

/// Whether the URL is named like a file of markdown or other light markup.
pub fn is_markdown_url(url: &Url) -> bool {
    MARKUP_EXTENSIONS.iter().any(|extension| url.path().ends_with(extension))
}

/// What a page and its markdown alternate have in common: `/x`, `/x/`, `/x.html`, `/x/index.html`, `/x.md` and
/// `/x.html.md` all give the same text.
pub fn page_stem(url: &Url) -> String {
    let path = (MARKUP_EXTENSIONS.iter().chain(&[".html", ".htm", "/index", "/"]))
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
        for path in [
            "/x/",
            "/x.html",
            "/x/index.html",
            "/x.md",
            "/x.html.md",
            "/x/index.md",
            "/x/index.html.md",
            "/x.mdx",
        ] {
            assert_eq!(page_stem(&url(path)), page_stem(&url("/x")), "{path}");
        }
        assert_ne!(page_stem(&url("/x.md?v=2")), page_stem(&url("/x")));
    }
}
