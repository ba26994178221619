//! Which legacy charset a page declares. Nothing is guessed.

use encoding_rs::{Encoding, REPLACEMENT, UTF_8};

use crate::Page;

/// The first declaration among the byte order mark and the header, unless it is UTF-8.
pub fn declared(page: &Page) -> Option<&'static Encoding> {
    let header = || {
        let header = page.content_type?.to_ascii_lowercase();
        let label = header.split_once("charset=")?.1.split(';').next()?;
        Encoding::for_label(label.trim_matches('"').as_bytes())
    };
    let encoding = Encoding::for_bom(page.body).map(|(encoding, _)| encoding).or_else(header)?;
    (encoding != UTF_8 && encoding != REPLACEMENT).then_some(encoding)
}
