use std::borrow::Cow;

use crate::{Error, Hash, MAX_BODY_BYTES, Procedure, content_hash, js, normalize::normalize, raw_hash};

/// Canonical markdown shorter than this many UTF-16 units, before its final line feed, is thin.
const THIN_BELOW: usize = 80;

/// What a procedure makes of a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The procedure that ran.
    pub procedure: Procedure,
    /// SHA-256 of the body as it was received.
    pub raw_hash: Hash,
    /// `None` for a thin page, which has too little text to index.
    pub content: Option<Content>,
}

/// The canonical form of a page that is not thin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// The page's title, if it has one. It is not hashed.
    pub title: Option<String>,
    /// The canonical markdown, which ends in one line feed.
    pub markdown: String,
    /// The `contentHash`: SHA-256 of `markdown`.
    pub hash: Hash,
    /// In the order of the text. Markdown and text have none, and nor does an article.
    pub anchors: Vec<Anchor>,
}

/// A place in the markdown that the page's URL can point at. It is not hashed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// Where the line of a heading, a defined term or a PDF's page starts, in bytes.
    pub offset: usize,
    /// What follows the `#` in a link to it.
    pub name: String,
}

/// A page's text before the last steps, with no final line feed.
#[derive(Debug)]
pub struct Draft {
    /// As in [`Content`].
    pub title: Option<String>,
    /// What a procedure's own steps give.
    pub markdown: String,
    /// As in [`Content`].
    pub anchors: Vec<Anchor>,
}

impl Draft {
    /// The article procedures normalise whatever they have converted, and find no anchors.
    pub(crate) fn normalized(title: Option<String>, text: &str) -> Self {
        Self { title, markdown: normalize(text), anchors: Vec::new() }
    }
}

impl Outcome {
    /// The last steps of every procedure: judge thinness, and hash.
    pub fn new(procedure: Procedure, body: &[u8], draft: Draft) -> Self {
        let Draft { title, mut markdown, anchors } = draft;
        // No character takes more than three bytes per UTF-16 unit, so long text needs no count.
        let thin = markdown.len() < 3 * THIN_BELOW && js::length(&markdown) < THIN_BELOW;
        let content = (!thin).then(|| {
            markdown.push('\n');
            Content { title, hash: content_hash(&markdown), markdown, anchors }
        });
        Self { procedure, raw_hash: raw_hash(body), content }
    }
}

/// Runs [`Procedure::V1`] on a markdown body. It is available without the `html` feature.
pub fn canonicalize_markdown(body: &[u8]) -> Result<Outcome, Error> {
    check_size(body)?;
    Ok(Outcome::new(Procedure::V1, body, Draft::normalized(None, &decode_utf8(body))))
}

pub(crate) fn check_size(body: &[u8]) -> Result<(), Error> {
    if body.len() > MAX_BODY_BYTES { Err(Error::TooLarge) } else { Ok(()) }
}

/// Drops one byte order mark and turns bad sequences into U+FFFD.
pub(crate) fn decode_utf8(body: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(body))
}
