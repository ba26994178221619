//! Resolving links by the WHATWG URL rules.

use url::Url;

pub struct Resolver {
    base: Url,
    /// A `#fragment` is left alone only while no `<base>` points elsewhere.
    keeps_fragments: bool,
}

impl Resolver {
    pub fn new(page: &Url, base_href: Option<&str>) -> Self {
        let base = base_href.and_then(|href| page.join(href).ok()).unwrap_or_else(|| page.clone());
        Self { keeps_fragments: base == *page, base }
    }

    /// The absolute form of a link, or `None` if it stays as written.
    pub fn resolve(&self, link: &str) -> Option<String> {
        if self.keeps_fragments && link.starts_with('#') {
            return None;
        }
        self.base.join(link).ok().map(String::from)
    }
}
