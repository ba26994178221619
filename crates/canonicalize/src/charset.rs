//! From a body to text: UTF-8, or the legacy charset that the page declares. Nothing is guessed.

use std::borrow::Cow;

use encoding_rs::{Encoding, REPLACEMENT, UTF_8, WINDOWS_1252, X_USER_DEFINED};

use crate::html::parse;
use crate::outcome::decode_utf8;
use crate::{Format, Page, Procedure};

pub fn decode<'a>(page: &Page<'a>, procedure: Procedure) -> Cow<'a, str> {
    match utf8(page.body, procedure) {
        Some(text) => Cow::Borrowed(text.strip_prefix('\u{FEFF}').unwrap_or(text)),
        None if let Some(encoding) = legacy(page, procedure) => encoding.decode_with_bom_removal(page.body).0,
        None => decode_utf8(page.body),
    }
}

/// The charset other than UTF-8 in which a procedure reads a page.
pub fn legacy(page: &Page, procedure: Procedure) -> Option<&'static Encoding> {
    let is_always_utf8 = matches!(procedure, Procedure::V1 | Procedure::RenderedV1);
    (!is_always_utf8 && utf8(page.body, procedure).is_none()).then(|| declared(page))?
}

/// Many pages declare a legacy charset and are UTF-8, so valid UTF-8 is believed before any declaration.
fn utf8(body: &[u8], procedure: Procedure) -> Option<&str> {
    // UTF-16 and ISO-2022-JP can be valid UTF-8 by accident, but then they have a NUL or an escape.
    let may_be_other = procedure == Procedure::DocumentV1 && memchr::memchr2(0, 0x1B, body).is_some();
    str::from_utf8(body).ok().filter(|_| !may_be_other)
}

/// The charset that a page declares, unless that is UTF-8 or one that the Encoding standard bars.
/// The first of these with a known label decides: byte order mark, header, `<meta>`.
fn declared(page: &Page) -> Option<&'static Encoding> {
    let encoding = Encoding::for_bom(page.body)
        .map(|(encoding, _)| encoding)
        .or_else(|| parameter(page.content_type?))
        .or_else(|| (page.format == Format::Html).then(|| in_meta(page.body))?)?;
    (encoding != UTF_8 && encoding != REPLACEMENT).then_some(encoding)
}

/// The first `<meta>` that names a known charset, wherever it is: browsers act on a late one too.
fn in_meta(body: &[u8]) -> Option<&'static Encoding> {
    // Markup is ASCII in every charset that a `<meta>` can declare, and this decoding keeps it so.
    let html = WINDOWS_1252.decode_without_bom_handling(body).0;
    let encoding = parse::find_meta(&html, |dom, attributes| {
        let attribute = |name| dom.find_in(attributes, name);
        let pragma = || {
            attribute("http-equiv").filter(|name| name.eq_ignore_ascii_case("content-type"))?;
            parameter(attribute("content")?)
        };
        attribute("charset").and_then(|label| Encoding::for_label(label.as_bytes())).or_else(pragma)
    })?;
    // A page that could be read as ASCII is not UTF-16, whatever it says; browsers take UTF-8.
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() })
}

/// The charset named by the first `charset=` in a content type.
fn parameter(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let value =
        lower.split("charset").skip(1).find_map(|after| after.trim_ascii_start().strip_prefix('='))?;
    let value = value.trim_ascii_start();
    let label = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote)?.0,
        _ => value.split(|c: char| c == ';' || c.is_ascii_whitespace()).next()?,
    };
    Encoding::for_label(label.as_bytes())
}
