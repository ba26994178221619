//! Escaping text and attributes for markdown.

use crate::{bytes, js};

/// Escapes one text node. The patterns for block markers apply at its start only, wherever that is.
pub fn text(mut text: &str, out: &mut String) {
    let after_run = |wanted: fn(char) -> bool| text.trim_start_matches(wanted);
    match text.as_bytes() {
        [b'-' | b'=' | b'>', ..] | [b'+', b' ', ..] | [b'~', b'~', b'~', ..] => out.push('\\'),
        [b'#', ..] => {
            let rest = after_run(|c| c == '#');
            if text.len() - rest.len() <= 6 && rest.starts_with(' ') {
                out.push('\\');
            }
        }
        [b'0'..=b'9', ..] => {
            let rest = after_run(|c| c.is_ascii_digit());
            if rest.starts_with(". ") {
                out.extend([&text[..text.len() - rest.len()], "\\"]);
                text = rest;
            }
        }
        _ => {}
    }
    backslash(text, |byte| matches!(byte, b'*' | b'[' | b'\\' | b']' | b'_' | b'`'), out);
}

/// The `(address "title")` of a link or image.
pub fn target(address: &str, title: Option<&str>, out: &mut String) {
    let (open, close) = if address.contains(' ') { ("(<", ">") } else { ("(", "") };
    out.push_str(open);
    backslash(address, |byte| matches!(byte, b'<' | b'>' | b'(' | b')'), out);
    out.push_str(close);
    if let Some(title) = title {
        out.push_str(" \"");
        backslash(&without_indents(title), |byte| byte == b'"', out);
        out.push('"');
    }
    out.push(')');
}

/// An attribute without the white space that follows each line feed.
pub fn without_indents(attribute: &str) -> String {
    let (mut out, mut rest) = (String::new(), attribute);
    while let Some((line, after)) = rest.split_once('\n') {
        out.extend([line, "\n"]);
        rest = after.trim_start_matches(js::is_space);
    }
    out + rest
}

fn backslash(mut text: &str, special: impl Fn(u8) -> bool + Copy, out: &mut String) {
    while let Some(at) = bytes::position(text.as_bytes(), special) {
        out.extend([&text[..at], "\\", &text[at..=at]]);
        text = &text[at + 1..];
    }
    out.push_str(text);
}
