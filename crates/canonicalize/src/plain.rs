//! The document procedure's steps for markdown and plain text, which are kept as they were written.

use crate::outcome::Draft;

const BLANK: [char; 3] = [' ', '\t', '\n'];

pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{FFFD}")
}

/// `text` has line feeds only.
pub fn convert(text: &str) -> Draft {
    let blank_start = &text[..text.len() - text.trim_start_matches(BLANK).len()];
    let text = text[blank_start.rfind('\n').map_or(0, |at| at + 1)..].trim_end_matches(BLANK);
    Draft { title: title(text), markdown: text.to_owned(), anchors: Vec::new() }
}

fn title(text: &str) -> Option<String> {
    let (front_matter, body) = split_front_matter(text).unwrap_or(("", text));
    let title = front_matter.split('\n').find_map(declared_title).or_else(|| first_heading(body))?;
    Some(title.replace('`', ""))
}

/// YAML between `---` lines, or TOML between `+++` lines, and the text after it.
fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let (fence, rest) = text.split_once('\n')?;
    let fence = Some(fence.trim_end_matches(BLANK)).filter(|fence| matches!(*fence, "---" | "+++"))?;
    let mut start = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end_matches(BLANK) == fence {
            return Some((&rest[..start], &rest[start + line.len()..]));
        }
        start += line.len();
    }
    None
}

fn declared_title(line: &str) -> Option<&str> {
    let value =
        line.strip_prefix("title")?.trim_start_matches(BLANK).strip_prefix([':', '='])?.trim_matches(BLANK);
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    // A value that starts with `>` or `|` is on the following lines.
    unquoted.or(Some(value).filter(|value| !value.starts_with(['>', '|']))).filter(|title| !title.is_empty())
}

fn first_heading(text: &str) -> Option<&str> {
    let (mut open_fence, mut previous) = (None, "");
    for line in text.split('\n').map(|line| line.trim_end_matches(BLANK)) {
        let fence =
            ["```", "~~~"].into_iter().find(|fence| line.trim_start_matches(BLANK).starts_with(fence));
        if fence.is_some() || open_fence.is_some() {
            (open_fence, previous) = (if fence == open_fence { None } else { open_fence.or(fence) }, "");
            continue;
        }
        let words = line.trim_start_matches('#');
        if (1..=6).contains(&(line.len() - words.len())) && words.starts_with(BLANK) {
            return Some(without_closing(words).trim_matches(BLANK)).filter(|title| !title.is_empty());
        }
        let is_underline =
            line.len() >= 3 && ['=', '-'].into_iter().any(|mark| line.chars().all(|it| it == mark));
        if is_underline && !previous.is_empty() {
            return Some(previous.trim_matches(BLANK));
        }
        previous = if is_underline { "" } else { line };
    }
    None
}

/// A heading may end in number signs, or in an id such as `{#setup}`.
fn without_closing(heading: &str) -> &str {
    match heading.rsplit_once(' ') {
        Some((words, end))
            if end.bytes().all(|byte| byte == b'#') || (end.starts_with("{#") && end.ends_with('}')) =>
        {
            words
        }
        _ => heading,
    }
}
