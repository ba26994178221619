//! Saved pages, and the JavaScript implementations that they are compared with.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{Running, tools};

/// A saved page, which may be gzipped.
#[derive(Debug, Clone)]
pub struct SavedPage {
    pub path: PathBuf,
    /// Its path within its folder, without `.gz`.
    pub name: String,
    pub url: String,
}

impl SavedPage {
    /// The `.html`, `.htm`, `.xhtml` and `.md` files below `folder`, by name, each at `url_prefix` + name.
    pub fn all_in(folder: &Path, url_prefix: &str) -> io::Result<Vec<Self>> {
        let root = fs::canonicalize(folder)?;
        let (mut pages, mut folders) = (Vec::new(), vec![root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let path = entry.path();
                let relative = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy();
                let name = relative.strip_suffix(".gz").unwrap_or(&relative).to_owned();
                if entry.file_type()?.is_dir() {
                    folders.push(path);
                } else if path.is_file()
                    && [".html", ".htm", ".xhtml", ".md"].iter().any(|it| name.ends_with(it))
                {
                    pages.push(Self { url: format!("{url_prefix}{name}"), name, path });
                }
            }
        }
        pages.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(pages)
    }

    /// `"markdown"` or `"html"`.
    pub fn format(&self) -> &'static str {
        if self.name.ends_with(".md") { "markdown" } else { "html" }
    }

    /// Its bytes, unpacked.
    pub fn body(&self) -> io::Result<Vec<u8>> {
        let stored = fs::read(&self.path)?;
        if self.path.extension().is_none_or(|extension| extension != "gz") {
            return Ok(stored);
        }
        let mut body = Vec::new();
        flate2::read::MultiGzDecoder::new(&stored[..]).read_to_end(&mut body)?;
        Ok(body)
    }

    /// The line that asks the reference, or `wuzzy-cli canonicalize --batch`, for it.
    pub fn request(&self) -> Value {
        json!({ "path": self.path, "url": self.url, "format": self.format() })
    }
}

/// A procedure in JavaScript, running.
pub struct Reference(Running);

impl Reference {
    /// `peer` is `reference` for the article procedure, or `document`.
    pub fn start(peer: &str) -> Self {
        Self(Running::start(tools::node(peer).args([&format!("{peer}.mjs"), "--cpu"])))
    }

    /// Its answer to one request; the head of its script describes both.
    pub fn ask(&mut self, request: &Value) -> Value {
        writeln!(self.0.stdin(), "{request}").expect("the reference is running");
        serde_json::from_str(&self.0.line()).expect("the reference answers in JSON")
    }
}
