//! JavaScript's notions of white space, length and number, which the procedure inherits.

use std::ops::Range;

#[cfg(feature = "html")]
mod number;
#[cfg(feature = "html")]
pub use number::{number, number_to_string, parse_int};

/// Whether `\s` matches `c`. Unlike Rust's white space, this has U+FEFF and lacks U+0085.
pub fn is_space(c: char) -> bool {
    match c {
        '\t'..='\r' | ' ' => true,
        '\0'..='\u{9F}' => false,
        _ => c == '\u{FEFF}' || c.is_whitespace(),
    }
}

/// Whether multiline `^` and `$` match beside `c`, and `.` does not match it.
pub fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// Where each character that [`is_line_end`] lies.
pub fn line_ends(text: &str) -> impl Iterator<Item = Range<usize>> {
    // U+2028 and U+2029 begin with the byte E2.
    memchr::memchr3_iter(b'\n', b'\r', 0xE2, text.as_bytes()).filter_map(|at| {
        text[at..].chars().next().filter(|&c| is_line_end(c)).map(|end| at..at + end.len_utf8())
    })
}

/// `String.prototype.trim`.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// `String.prototype.length`, which counts UTF-16 units.
pub fn length(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.bytes().map(|byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}

/// Trims, and turns each run of two or more white space characters into one space.
#[cfg(feature = "html")]
pub fn squeeze(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), trim(text));
    while let Some(at) = rest.find(is_space) {
        let after = rest[at..].trim_start_matches(is_space);
        let run = &rest[at..rest.len() - after.len()];
        out.extend([&rest[..at], if run.chars().nth(1).is_some() { " " } else { run }]);
        rest = after;
    }
    out + rest
}
