//! Where one docsify site keeps its files, by the settings in its shell.

use std::sync::LazyLock;

use regex::bytes::Regex;
use url::Url;
use wuzzy_canonicalize::{Format, canonicalize};

use crate::urls::resolve;
use crate::{Download, is_markdown_url, markdown};

const MAX_SHELL_BYTES: usize = 128 * 1024;
/// A shell says little more than "please wait". A longer page is about docsify.
const MAX_TEXT_BYTES: usize = 600;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern("docsify"));
static SCRIPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)<script[^>]*(docsify[^>]*>|>([^<]|<[^/]|</[^s])*\$docsify\s*=)"));
/// A comment, which is passed over, or a setting whose value is a string or `true`.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u)\s//.*|/\*[\s\S]*?\*/|(\w+)["']?\s*:\s*(?:["'`]([^"'`\n]*)["'`]|true)"#)
});
static ROUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)href=["']?(#/[^"'\s>]*)"#));

#[derive(Clone)]
pub(crate) struct Site {
    /// The folder of its files.
    pub root: Url,
    homepage: String,
    sidebar: String,
    navbar: String,
    cover: String,
    /// Whether a link starts from its page's folder. By default it starts from the root.
    has_relative_links: bool,
}

impl Site {
    /// The site that a download shows, if it is a shell. Some servers also send the shell for a missing file.
    pub fn of_shell(download: &Download) -> Option<Self> {
        let Download { url, body, format, .. } = download;
        let is_candidate = *format == Format::Html && body.len() <= MAX_SHELL_BYTES && !is_markdown_url(url);
        if !is_candidate || !NAME.is_match(body) || !SCRIPT.is_match(body) {
            return None;
        }
        let content = canonicalize(&download.as_page()).ok()?.content;
        if content.is_some_and(|text| text.markdown.len() > MAX_TEXT_BYTES) {
            return None;
        }
        // The text of a setting, which is empty for `true`.
        let setting = |name: &str| {
            let found = SETTING
                .captures_iter(body)
                .find(|it| it.get(1).is_some_and(|key| key.as_bytes() == name.as_bytes()))?;
            Some(String::from_utf8_lossy(found.get(2).map_or(&[], |value| value.as_bytes())).into_owned())
        };
        let text =
            |name, default: &str| setting(name).filter(|it| !it.is_empty()).unwrap_or(default.to_owned());
        let here = if text("routerMode", "hash") == "history" { "/" } else { "." };
        Some(Self {
            root: resolve(url, &format!("{}/", text("basePath", here).trim_end_matches('/'))).ok()?,
            homepage: text("homepage", "README.md"),
            sidebar: text("loadSidebar", "_sidebar.md"),
            navbar: text("loadNavbar", "_navbar.md"),
            cover: text("coverpage", "_coverpage.md"),
            has_relative_links: setting("relativePath").is_some(),
        })
    }

    /// The files that hold the site's navigation. All are tried, since the settings may be in a script of their own.
    pub fn menus(&self) -> Vec<Url> {
        [&self.sidebar, &self.navbar, &self.cover].into_iter().filter_map(|name| self.in_root(name)).collect()
    }

    /// A folder may have a sidebar of its own.
    pub fn menus_of(&self, file: &Url) -> Vec<Url> {
        resolve(file, &self.sidebar).into_iter().collect()
    }

    /// The home page, and the routes that the shell's own HTML links to.
    pub fn links_of_shell(&self, shell: &[u8]) -> Vec<Url> {
        let routes = ROUTE.captures_iter(shell).map(|found| String::from_utf8_lossy(&found[1]).into_owned());
        routes.chain(["/".to_owned()]).filter_map(|route| self.file_of(&route, &self.root)).collect()
    }

    /// The files that the links in the file at `url` lead to.
    pub fn links(&self, file: &[u8], url: &Url) -> Vec<Url> {
        let target = |link: markdown::Link| {
            let is_route = Url::parse(&link.href).is_err()
                && !link.href.starts_with("//")
                && !link.title.contains(":ignore")
                && !link.title.contains(":include");
            if is_route { self.file_of(&link.href, url) } else { resolve(url, &link.href).ok() }
        };
        markdown::links(file).into_iter().filter_map(target).collect()
    }

    fn file_of(&self, href: &str, from: &Url) -> Option<Url> {
        let route = href.strip_prefix('#').filter(|route| route.starts_with('/')).unwrap_or(href);
        let path = route.split(['#', '?']).next().filter(|path| !path.is_empty())?;
        let name = match path {
            _ if path.ends_with('/') => format!("{path}README.md"),
            _ if path.ends_with(".md") || path.ends_with(".html") => path.to_owned(),
            _ => format!("{path}.md"),
        };
        let is_relative = self.has_relative_links && !name.starts_with('/');
        let file = if is_relative { resolve(from, &name).ok()? } else { self.in_root(&name)? };
        if file == self.in_root("README.md")? { self.in_root(&self.homepage) } else { Some(file) }
    }

    fn in_root(&self, name: &str) -> Option<Url> {
        resolve(&self.root, name.trim_start_matches('/')).ok()
    }
}

#[cfg(test)]
mod tests {
    use wuzzy_canonicalize::Extraction;

    use super::*;

    fn site(html: &str) -> Option<Site> {
        let (url, now) = ("http://a.test/kit/index.html".parse().unwrap(), chrono::Utc::now());
        Site::of_shell(
            &Download::stored(url, now, "text/html".into(), html.into(), Extraction::Document).unwrap(),
        )
    }

    #[test]
    fn links_lead_to_the_files_that_docsify_would_load() {
        let page = b"[a](/) [b](b) [c](c/?id=x) [d](#/v1.2) [e](#part) [f](./f.md#part) [g](g.pdf ':ignore')";
        for (settings, expected) in [
            ("", "/kit/README.md /kit/b.md /kit/c/README.md /kit/v1.2.md /kit/f.md /kit/in/g.pdf"),
            (
                "\n // basePath: '/old/',\n relativePath: true, \"homepage\": \"home.md\"",
                "/kit/home.md /kit/in/b.md /kit/in/c/README.md /kit/v1.2.md /kit/in/f.md /kit/in/g.pdf",
            ),
            (
                "basePath: 'md'",
                "/kit/md/README.md /kit/md/b.md /kit/md/c/README.md /kit/md/v1.2.md /kit/md/f.md /kit/in/g.pdf",
            ),
            ("routerMode: 'history'", "/README.md /b.md /c/README.md /v1.2.md /f.md /kit/in/g.pdf"),
        ] {
            let site = site(&format!("<script>window.$docsify = {{ {settings} }}</script>")).unwrap();
            let links = site.links(page, &"http://a.test/kit/in/page.md".parse().unwrap());
            assert_eq!(links.iter().map(Url::path).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn a_page_about_docsify_is_no_shell() {
        assert!(site("<p>Please wait…</p><script src=//cdn.test/npm/docsify@4></script>").is_some());
        assert!(site("<script>count()</script><pre>&lt;script>window.$docsify = {}</pre>").is_none());
        assert!(site(&format!("<script src=docsify.js></script><p>{}", "Words. ".repeat(100))).is_none());
    }
}
