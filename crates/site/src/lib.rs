//! Wuzzy's public and admin sites, as static files.
//!
//! No page holds anything of one deployment: scripts ask the API under `/api` for results, prices and
//! contacts. So the same files serve `wuzzy-cli up` and nginx.

mod manual;
mod markdown;
mod pages;
mod verify;

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};

/// A site: each file's contents, by its path below the root, such as `manual/index.html`.
pub type Files = BTreeMap<String, Vec<u8>>;

static SHARED_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/shared");
static PUBLIC_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/public");
static ADMIN_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/admin");

/// The public site: search, the catalog, the pages for agents and site owners, and the manual.
pub fn public() -> Files {
    let robots = (
        "robots.txt".to_owned(),
        b"User-agent: *\nDisallow: /api/\nDisallow: /?\nDisallow: /read/\n".to_vec(),
    );
    let assets = assets("shared", &SHARED_ASSETS).chain(assets("public", &PUBLIC_ASSETS));
    assets.chain(pages::public()).chain(manual::files()).chain([robots, verify::file()]).collect()
}

/// The admin site.
pub fn admin() -> Files {
    let robots = ("robots.txt".to_owned(), b"User-agent: *\nDisallow: /\n".to_vec());
    let assets = assets("shared", &SHARED_ASSETS).chain(assets("admin", &ADMIN_ASSETS));
    assets.chain(pages::admin()).chain([robots]).collect()
}

/// Where the public site has the manual's pages, such as `/manual/verify/`.
pub fn manual_paths() -> Vec<String> {
    manual::paths()
}

fn assets(name: &str, folder: &Dir) -> impl Iterator<Item = (String, Vec<u8>)> {
    folder
        .files()
        .map(move |file| (format!("assets/{name}/{}", file.path().display()), file.contents().to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts<'a>(files: &'a Files, extension: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let matching = files.iter().filter(move |(path, _)| path.ends_with(extension));
        matching.map(|(path, body)| (path.as_str(), str::from_utf8(body).unwrap()))
    }

    /// The values of an attribute. Inside text, a page's own `<` is escaped, so only tags are read.
    fn attributes<'a>(html: &'a str, name: &str) -> Vec<&'a str> {
        let tags = html.split('<').filter_map(|rest| Some(rest.split_once('>')?.0));
        tags.filter_map(|tag| tag.split_once(&format!(" {name}=\""))?.1.split('"').next()).collect()
    }

    #[test]
    fn the_public_site_holds_no_admin_page_or_script() {
        let (public, admin) = (public(), admin());
        let only_admin: Vec<_> =
            admin.iter().filter(|(path, _)| !path.starts_with("assets/shared/")).collect();
        assert!(only_admin.len() > 10);
        for (path, body) in only_admin {
            assert!(public.values().all(|other| other != body), "{path}");
        }
        let scripts = texts(&public, ".js").chain(texts(&public, ".css"));
        for (path, text) in
            scripts.chain(texts(&public, ".html").filter(|(path, _)| !path.starts_with("manual/")))
        {
            assert!(!path.contains("admin") && !text.to_lowercase().contains("admin"), "{path}");
        }
    }

    #[test]
    fn every_link_within_a_site_leads_somewhere() {
        const OF_THE_API: [&str; 3] = ["/api/indexes", "/llms.txt", "/openapi.json"];
        let mut broken = Vec::new();
        for site in [public(), admin()] {
            for (page, html) in texts(&site, ".html") {
                let links = [attributes(html, "href"), attributes(html, "src")].concat();
                for link in links.into_iter().filter(|link| !link.contains(':') && !OF_THE_API.contains(link))
                {
                    let (path, id) = link.split_once('#').unwrap_or((link, "main"));
                    let file = if path.is_empty() { page.to_owned() } else { pages::file_at(path) };
                    let has_id = |body| attributes(&String::from_utf8_lossy(body), "id").contains(&id);
                    if !site.get(&file).is_some_and(|body| !file.ends_with(".html") || has_id(body)) {
                        broken.push(format!("{page} links to {link}"));
                    }
                }
            }
        }
        assert!(broken.is_empty(), "{broken:#?}");
    }

    #[test]
    fn pages_keep_to_the_content_policy() {
        for site in [public(), admin()] {
            for (page, html) in texts(&site, ".html").filter(|(page, _)| *page != verify::FILE) {
                assert!(attributes(html, "style").is_empty() && !html.contains("<style"), "{page}");
                assert_eq!(
                    html.matches("<script").count(),
                    html.matches(".js\"></script>").count(),
                    "{page}"
                );
                assert!(attributes(html, "src").iter().all(|source| source.starts_with('/')), "{page}");
            }
        }
    }

    #[test]
    fn the_manual_has_its_pages() {
        let (site, paths) = (public(), manual_paths());
        for path in ["/manual/", "/manual/verify/", "/manual/architecture/", "/manual/docs/sites/"] {
            assert!(paths.iter().any(|found| found == path), "{path} is not among {paths:?}");
        }
        assert!(paths.iter().all(|path| site.contains_key(&pages::file_at(path))));
    }
}
