//! Wuzzy's public and admin sites, as static files.
//!
//! No page holds anything of one deployment: scripts ask the API under `/api` for results, prices and
//! contacts. So the same files serve `wuzzy-cli up` and nginx.

mod manual;
mod markdown;
mod pages;

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};

/// A site: each file's contents, by its path below the root, such as `manual/index.html`.
pub type Files = BTreeMap<String, Vec<u8>>;

static SHARED_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/shared");
static PUBLIC_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/public");
static ADMIN_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/admin");

/// The public site: search, the catalog, the pages for agents and site owners, and the manual.
pub fn public() -> Files {
    let robots = ("robots.txt".to_owned(), b"User-agent: *\nDisallow: /api/\nDisallow: /?\n".to_vec());
    let assets = assets("shared", &SHARED_ASSETS).chain(assets("public", &PUBLIC_ASSETS));
    assets.chain(pages::public()).chain(manual::files()).chain([robots]).collect()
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
