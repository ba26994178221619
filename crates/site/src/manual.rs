//! Wuzzy's own documentation, as pages under `/manual/`.

use askama::Template;
use include_dir::{Dir, include_dir};

use crate::{markdown, pages};

/// Laid out as in the repository.
static SOURCES: Dir = include_dir!("$OUT_DIR/manual");

const FRONT_PAGE: &str = "README.md";
/// What the table of contents begins with, in this order.
const FIRST_PAGES: [&str; 6] = [
    FRONT_PAGE,
    "docs/agent.md",
    "docs/own-docs.md",
    "docs/selling.md",
    "docs/quotation.md",
    "docs/verifier.md",
];

/// A group of pages in the table of contents.
struct Section {
    name: String,
    /// URL paths and titles.
    pages: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "public/manual.html")]
struct Page<'a> {
    here: &'a str,
    title: &'a str,
    html: &'a str,
    contents: &'a [Section],
}

pub(crate) fn paths() -> Vec<String> {
    sources_in(&SOURCES)
        .into_iter()
        .filter(|(source, _)| source.ends_with(".md"))
        .map(|(source, _)| path_of(source))
        .collect()
}

pub(crate) fn files() -> Vec<(String, Vec<u8>)> {
    let (images, texts): (Vec<_>, Vec<_>) =
        sources_in(&SOURCES).into_iter().partition(|(source, _)| is_image(source));
    let mut rendered: Vec<_> =
        texts.into_iter().map(|(source, text)| (source, render(source, text))).collect();
    rendered.sort_by_key(|(source, (title, _))| (section_of(source), title.to_lowercase()));

    let mut contents = Vec::<Section>::new();
    for (source, (title, _)) in rendered.iter().filter(|(source, _)| source.ends_with(".md")) {
        let (_, name) = section_of(source);
        let title = if *source == FRONT_PAGE { "Overview" } else { title };
        let page = (path_of(source), title.to_owned());
        match contents.last_mut() {
            Some(section) if section.name == name => section.pages.push(page),
            _ => contents.push(Section { name: name.to_owned(), pages: vec![page] }),
        }
    }

    let pages = rendered.iter().map(|(source, (title, html))| {
        let here = path_of(source);
        pages::file(&here, &Page { here: &here, title, html, contents: &contents })
    });
    let images = images.iter().map(|(source, image)| (format!("manual/{source}"), image.to_vec()));
    pages.chain(images).collect()
}

/// A source's rank in the table of contents, and the name of its section.
fn section_of(source: &str) -> (usize, &str) {
    match (FIRST_PAGES.iter().position(|first| *first == source), folder_of(source)) {
        (Some(rank), _) => (rank, "Start"),
        (None, "" | "docs") => (FIRST_PAGES.len(), "Reference"),
        (None, folder) => (FIRST_PAGES.len() + 1, folder.trim_start_matches("docs/")),
    }
}

/// Each source's path and contents.
fn sources_in(folder: &'static Dir) -> Vec<(&'static str, &'static [u8])> {
    let files = folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents())));
    files.chain(folder.dirs().flat_map(sources_in)).collect()
}

/// A source's title and HTML. An example program is shown as one block of code.
fn render(source: &str, text: &[u8]) -> (String, String) {
    let mut text = String::from_utf8_lossy(text);
    if !source.ends_with(".md") {
        text = format!("# `{source}`\n~~~~~~\n{}\n~~~~~~", text.trim_end()).into();
    }
    let page = markdown::render(&text, |link| resolve(source, link));
    (page.title.unwrap_or_else(|| source.to_owned()), page.html)
}

/// Where a link in `source` leads on the site. The repository's other files are not on it.
fn resolve(source: &str, link: &str) -> Option<String> {
    if link.starts_with('#') || link.contains(':') {
        return Some(link.to_owned());
    }
    let (path, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
    let target = target_of(source, path);
    let is_manual = target.ends_with(".md") && (target.starts_with("docs/") || target == "VERIFY.md");
    // A link to a page that should exist is kept, so that the test of links finds it.
    (is_manual || SOURCES.get_file(&target).is_some()).then(|| path_of(&target) + fragment)
}

/// The repository path that `path`, written in `source`, names.
fn target_of(source: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { folder_of(source) };
    let mut steps = Vec::new();
    for step in start.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn path_of(source: &str) -> String {
    match source {
        FRONT_PAGE => "/manual/".to_owned(),
        _ if is_image(source) => format!("/manual/{source}"),
        _ => format!("/manual/{}/", source.trim_end_matches(".md").replace('.', "-").to_lowercase()),
    }
}

fn folder_of(source: &str) -> &str {
    source.rsplit_once('/').unwrap_or_default().0
}

fn is_image(source: &str) -> bool {
    source.ends_with(".png") || source.ends_with(".svg")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contents_begin_with_the_tasks() {
        let (_, page) = files().into_iter().find(|(path, _)| path == "manual/index.html").unwrap();
        let page = String::from_utf8(page).unwrap();
        let contents = page.split_once(r#"id="contents""#).unwrap().1;
        let links = contents.split(r#"href=""#).skip(1).filter_map(|rest| rest.split('"').next());
        assert_eq!(Vec::from_iter(links.take(FIRST_PAGES.len())), FIRST_PAGES.map(path_of));
    }

    #[test]
    fn links_lead_where_they_do_in_the_repository() {
        for (source, link, expected) in [
            ("README.md", "docs/sites.md#headers", Some("/manual/docs/sites/#headers")),
            ("docs/benchmarks/admin.md", "./../sites.md", Some("/manual/docs/sites/")),
            ("docs/sites.md", "../VERIFY.md", Some("/manual/verify/")),
            ("docs/sites.md", "#headers", Some("#headers")),
            ("docs/sites.md", "https://x402.org/a.md", Some("https://x402.org/a.md")),
            ("docs/sites.md", "../crates/site/src/lib.rs", None),
        ] {
            assert_eq!(resolve(source, link).as_deref(), expected, "{link} in {source}");
        }
    }
}
