//! The page that checks a receipt in the browser. It is one file with its own content policy, so that a saved copy
//! works alone.

use askama::Template;
use base64::{Engine, prelude::BASE64_STANDARD};
use ring::digest::{SHA256, digest};

/// Where the public site has it. Its policy lets it ask any node, so a server must not add the site's to it.
pub(crate) const FILE: &str = "verify/index.html";

const STYLES: [&str; 2] =
    [include_str!("../assets/shared/base.css"), include_str!("../assets/verify/verify.css")];
/// Each imports only from those before it, on one line, and no two define the same name.
const MODULES: [&str; 8] = [
    include_str!("../assets/shared/dom.js"),
    include_str!("../assets/verify/bytes.js"),
    include_str!("../assets/verify/chain.js"),
    include_str!("../assets/verify/tree.js"),
    include_str!("../assets/verify/plain.js"),
    include_str!("../assets/verify/check.js"),
    include_str!("../assets/verify/verdict.js"),
    include_str!("../assets/verify/verify.js"),
];

#[derive(Template)]
#[template(path = "public/verify.html")]
struct Page {
    logo: &'static str,
    style: Inline,
    script: Inline,
}

/// The text of an element, and the hash by which the page's policy allows it.
struct Inline {
    text: String,
    digest: String,
}

impl Inline {
    fn of(files: &[&str]) -> Self {
        let lines = files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("import "));
        let text = Vec::from_iter(lines).join("\n");
        Self { digest: BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes())), text }
    }
}

pub(crate) fn file() -> (String, Vec<u8>) {
    let logo = include_str!("../assets/shared/logo.svg");
    crate::pages::file(FILE, &Page { logo, style: Inline::of(&STYLES), script: Inline::of(&MODULES) })
}
