//! Tells what each line of a markdown page is: a heading, code, a table row or prose.

use crate::markup::heading_level;

/// What a line is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Blank,
    /// A heading of this level, from 1 to 6.
    Heading(usize),
    /// The `===` or `---` under a heading.
    Underline,
    /// The opening fence of a code block.
    Fence,
    /// Any later line of a code block, its closing fence included.
    Code,
    TableHeader,
    /// Any later line of a table.
    Row,
    Prose,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub start: usize,
    /// The offset just past its last visible byte.
    pub end: usize,
    /// Without indentation, `>` marks or the marks of a heading.
    pub text: &'a str,
    pub role: Role,
}

impl<'a> Line<'a> {
    pub fn without_bullet(&self) -> &'a str {
        list_item(self.text).filter(|_| self.role == Role::Prose).unwrap_or(self.text)
    }
}

pub(crate) fn lines(markdown: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    // The open code block's fence, and whether that stands in a block quote.
    let mut fence: Option<(&str, bool)> = None;
    let mut start = 0;
    for whole in markdown.split_inclusive('\n') {
        let is_quoted = whole.trim_start().starts_with('>');
        let mut text =
            whole.trim_start_matches(|letter: char| letter == '>' || letter.is_whitespace()).trim_end();
        fence.take_if(|(_, was_quoted)| *was_quoted && !is_quoted);
        let starts_block = lines.len() < 2 || lines[lines.len() - 2].role != Role::Prose;
        let previous = lines.last_mut();
        let role = if let Some((opening, was_quoted)) = fence {
            if was_quoted == is_quoted && text.starts_with(opening) && fence_mark(text) == Some(text) {
                fence = None;
            }
            Role::Code
        } else if text.is_empty() {
            Role::Blank
        } else if let Some(level) = heading_level(whole.as_bytes()) {
            text = without_closing_marks(&text[level..]).trim();
            Role::Heading(level)
        } else if let Some(mark) = fence_mark(list_item(text).unwrap_or(text)) {
            fence = Some((mark, is_quoted));
            Role::Fence
        } else {
            match previous {
                Some(above) if matches!(above.role, Role::TableHeader | Role::Row) => Role::Row,
                Some(above) if above.role == Role::Prose && is_delimiter_row(text) => {
                    above.role = Role::TableHeader;
                    Role::Row
                }
                Some(above) if above.role == Role::Prose && starts_block => match underline(whole) {
                    Some(level) => {
                        above.role = Role::Heading(level);
                        Role::Underline
                    }
                    None => Role::Prose,
                },
                _ => Role::Prose,
            }
        };
        lines.push(Line { start, end: start + whole.trim_end().len(), text, role });
        start += whole.len();
    }
    lines
}

/// What follows the bullet or number, if `text` starts an item of a list.
pub(crate) fn list_item(text: &str) -> Option<&str> {
    let after_digits = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let marks: &[char] = if after_digits.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_digits.strip_prefix(marks)?.strip_prefix(' ').map(str::trim_start)
}

/// The backticks or tildes with which `line` opens or closes a code block.
fn fence_mark(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let length = line.len() - info.len();
    (length >= 3 && !info.contains('`')).then(|| &line[..length])
}

/// The `| --- | --- |` under a table's header.
fn is_delimiter_row(text: &str) -> bool {
    text.bytes().all(|byte| b"|-: ".contains(&byte)) && text.contains('|') && text.contains('-')
}

/// The level of the heading that `line` underlines, if it is a row of `=` or `-`.
fn underline(line: &str) -> Option<usize> {
    let line = line.trim_end().as_bytes();
    let level = [b"===", b"---"].iter().position(|start| line.starts_with(*start))? + 1;
    line.iter().all(|&byte| byte == line[0]).then_some(level)
}

/// `Title ##` is `Title`, but `C#` is `C#`.
fn without_closing_marks(heading: &str) -> &str {
    heading.trim_end_matches('#').strip_suffix(' ').unwrap_or(heading)
}
