//! The entry points for a fetched page.

use std::borrow::Cow;

use crate::outcome::{check_size, decode_utf8};
use crate::{Error, Format, Outcome, Outline, Procedure, charset, html};

/// A fetched page: everything that its hashes depend on.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    /// The response body, after any gzip or deflate coding is undone.
    pub body: &'a [u8],
    /// The final URL, after redirects. Links in the markdown are resolved against it.
    pub url: &'a str,
    /// How to read the body; see [`Format::from_content_type`].
    pub format: Format,
    /// The `Content-Type` header. Only its `charset` is read, and only if the body is not valid UTF-8.
    pub content_type: Option<&'a str>,
}

/// Canonicalizes a page by the procedure that suits it: [`Procedure::CharsetV1`] if it is not valid
/// UTF-8 and declares another charset, otherwise [`Procedure::V1`].
pub fn canonicalize(page: &Page) -> Result<Outcome, Error> {
    run(page, None, None)
}

/// Like [`canonicalize`], and also gives what a crawler needs from the same parse, for thin pages too.
pub fn canonicalize_with_outline(page: &Page) -> Result<(Outcome, Outline), Error> {
    let mut outline = Outline::default();
    Ok((run(page, None, Some(&mut outline))?, outline))
}

/// Runs the procedure that a receipt names. An unknown pair is refused.
pub fn reproduce(protocol: &str, version: u8, page: &Page) -> Result<Outcome, Error> {
    run(page, Some(Procedure::from_pair(protocol, version)?), None)
}

fn run(page: &Page, named: Option<Procedure>, outline: Option<&mut Outline>) -> Result<Outcome, Error> {
    check_size(page.body)?;
    let (suited, text) = decode(page, named);
    let procedure = named.unwrap_or(suited);
    Ok(match page.format {
        Format::Markdown => Outcome::new(procedure, page.body, None, &text),
        Format::Html => {
            let (title, markdown) = html::convert(&text, page.url, outline)?;
            Outcome::new(procedure, page.body, title, &markdown)
        }
    })
}

fn decode<'a>(page: &Page<'a>, named: Option<Procedure>) -> (Procedure, Cow<'a, str>) {
    if let Ok(text) = str::from_utf8(page.body) {
        return (Procedure::V1, Cow::Borrowed(text.strip_prefix('\u{FEFF}').unwrap_or(text)));
    }
    match charset::declared(page).filter(|_| named != Some(Procedure::V1)) {
        Some(encoding) => (Procedure::CharsetV1, encoding.decode_with_bom_removal(page.body).0),
        None => (Procedure::V1, decode_utf8(page.body)),
    }
}
