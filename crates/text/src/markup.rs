//! Takes markdown's punctuation out of a passage.
//!
//! A passage may start inside a list or a code block, where a markdown parser would misread it, so this
//! looks at single marks and keeps whatever it is unsure of.

use std::ops::Range;

/// How a table's cell breaks a line.
pub(crate) const LINE_BREAK: &[u8] = b"<br>";

/// Returns the words of `markdown` on one line, without link targets, escapes, heading marks, backticks
/// or marks of emphasis. The site's `verify/plain.js` must do the same.
pub fn plain(markdown: &str) -> String {
    let bytes = markdown.as_bytes();
    let mut text = String::with_capacity(markdown.len());
    // Where in `text` the brackets are that may yet turn out to open a link.
    let mut brackets = Vec::new();
    // Where in `markdown` the open stretches of emphasis end, innermost last.
    let mut emphasis: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let ordinary = bytes[at..].iter().take_while(|&&byte| !is_mark(byte)).count();
        text.push_str(&markdown[at..at + ordinary]);
        at += ordinary;
        let rest = &bytes[at..];
        let starts_line = at == 0 || bytes[at - 1] == b'\n';
        at += match rest {
            [] => 0,
            [b'\\', escaped, ..] if escaped.is_ascii_punctuation() => {
                text.push(char::from(*escaped));
                2
            }
            [b'`', ..] => 1,
            [b'*' | b'_', ..] if let Some(closer) = emphasis.pop_if(|closer| closer.start == at) => {
                closer.len()
            }
            [b'*' | b'_', ..] if let Some(closer) = closing_emphasis(bytes, at) => {
                emphasis.push(closer.clone());
                closer.len()
            }
            [b'#', ..] if starts_line && heading_level(rest).is_some() => {
                rest.iter().take_while(|&&byte| byte == b'#').count()
            }
            [b'[', ..] => {
                brackets.push(text.len());
                text.push('[');
                1
            }
            [b']', ..] => close_bracket(rest, brackets.pop(), &mut text),
            [byte, ..] if *byte <= b' ' || rest.starts_with(LINE_BREAK) => {
                if !text.is_empty() && !text.ends_with(' ') {
                    text.push(' ');
                }
                if *byte == b'<' { LINE_BREAK.len() } else { 1 }
            }
            [byte, ..] => {
                text.push(char::from(*byte));
                1
            }
        };
    }
    text.truncate(text.trim_end().len());
    text
}

fn is_mark(byte: u8) -> bool {
    byte <= b' ' || matches!(byte, b'\\' | b'`' | b'*' | b'_' | b'#' | b'[' | b']' | b'<')
}

/// If `*`, `**` or `_` opens emphasis at `at`, finds its partner. `2**3`, `*args` and `__init__` have none.
fn closing_emphasis(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    const LONGEST_EMPHASIS: usize = 400;
    let mark = &bytes[at..at + if bytes[at..].starts_with(b"**") { 2 } else { 1 }];
    let is_outside =
        |byte: Option<&u8>| byte.is_none_or(|&byte| !byte.is_ascii_alphanumeric() && byte != mark[0]);
    let is_inside =
        |byte: Option<&u8>| byte.is_some_and(|&byte| byte > b' ' && byte != mark[0] && byte != b'\\');
    let inside = at + mark.len();
    if !is_outside(bytes[..at].last()) || !is_inside(bytes.get(inside)) {
        return None;
    }
    let mut line = bytes[inside..].iter().take(LONGEST_EMPHASIS).take_while(|&&byte| byte != b'\n');
    let end = inside + line.position(|&byte| byte == mark[0])?;
    let closes = bytes[end..].starts_with(mark)
        && is_inside(bytes.get(end - 1))
        && is_outside(bytes.get(end + mark.len()));
    closes.then_some(end..end + mark.len())
}

/// Handles the `]` that starts `rest`, and returns how many bytes that used up.
fn close_bracket(rest: &[u8], opened_at: Option<usize>, text: &mut String) -> usize {
    /// Removing a bracket moves the text after it, which must not make nested brackets quadratic.
    const LONGEST_LABEL: usize = 1024;
    let Some(length) = link_target(rest) else {
        text.push(']');
        return 1;
    };
    if let Some(bracket) = opened_at.filter(|bracket| text.len() - bracket <= LONGEST_LABEL) {
        let image = usize::from(text[..bracket].ends_with('!'));
        text.replace_range(bracket - image..=bracket, "");
    }
    length
}

/// If `rest` starts with the `](target)` of a link, returns its length. `calls[0](x)` is not one.
pub fn link_target(rest: &[u8]) -> Option<usize> {
    const STARTS: [&[u8]; 9] = [b"http", b"ar://", b"/", b"#", b"./", b"../", b"mailto:", b"data:", b"<http"];
    let target = rest.strip_prefix(b"](")?;
    if !STARTS.iter().any(|start| target.starts_with(start)) {
        return None;
    }
    let (mut depth, mut escaped) = (0, false);
    for (at, &byte) in target.iter().enumerate() {
        match byte {
            // Giving up where the next link could begin keeps a run of unclosed ones linear.
            b'\n' => return None,
            b']' if target.get(at + 1) == Some(&b'(') => return None,
            _ if escaped => {}
            b'(' => depth += 1,
            b')' if depth == 0 => return Some(at + 3),
            b')' => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    None
}

/// The level of the `## heading` that starts `line`, if one does.
pub(crate) fn heading_level(line: &[u8]) -> Option<usize> {
    let level = line.iter().take(7).take_while(|&&byte| byte == b'#').count();
    ((1..=6).contains(&level) && matches!(line.get(level), Some(b' ' | b'\t'))).then_some(level)
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn markup_goes_and_words_stay() {
        for (markdown, text) in [
            (
                "## Logs\n\nCall  **eth\\_getLogs** on `Vec<Address>`.\n",
                "Logs Call eth_getLogs on Vec<Address>.",
            ),
            ("See [the guide](https://example.com/a_(b) \"Title\").", "See the guide."),
            ("[![Build](/badge.svg)](/ci) passes", "Build passes"),
            ("calls[0](x) * 2 # twice", "calls[0](x) * 2 # twice"),
            ("#include <a>\nC#", "#include <a> C#"),
            ("a\0b", "a b"),
            ("| `a`<br>b < c |", "| a b < c |"),
            ("_Very_ *much* **_so_**", "Very much so"),
            ("2**3 f(*args, **kwargs) __init__ a_b_c", "2**3 f(*args, **kwargs) __init__ a_b_c"),
        ] {
            assert_eq!(plain(markdown), text);
        }
    }

    proptest::proptest! {
        #[test]
        fn any_mix_of_marks_is_read(markdown in r"(\[|\]|\]\(/|\)|!|\\|é|a| |#|\n|\*|_){0,40}") {
            proptest::prop_assert!(plain(&markdown).len() <= markdown.len());
        }
    }
}
