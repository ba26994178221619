//! The names that a line defines or a query asks for: `ForeignKey.on_delete`, `--force`, `??=`.

use crate::fold::fold;
use crate::markup::plain;
use crate::words::is_operator_byte;

/// A line of more words than this, before any parenthesis, is a sentence that only mentions its identifiers.
const MOST_WORDS: usize = 3;
/// Names come at the start of a line.
const MOST_BYTES: usize = 600;
const LONGEST_NAME: usize = 120;

/// How fully a chunk describes a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prominence {
    /// In a section of its own.
    Section,
    /// In a row of a table, an item of a list, or a section that is about more than the name.
    Entry,
}

/// The search term that marks the chunks that define `name`. No word has a space in it, so none is the same.
pub(crate) fn definition_term(name: &str, prominence: Prominence) -> String {
    match prominence {
        Prominence::Section => format!("section {name}"),
        Prominence::Entry => format!("entry {name}"),
    }
}

/// One word of a line, without the quotes, arguments or punctuation around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    /// Whether a parenthesis follows it directly.
    pub is_called: bool,
}

impl<'a> Name<'a> {
    pub fn of(word: &'a str) -> Option<Self> {
        let word = word.trim_start_matches(['`', '"', '\'', '“', '‘', '(', '[']);
        let bare = word.trim_end_matches(['`', '"', '\'', '”', '’', ')', ']', ',']);
        let (text, rest) = if bare.bytes().all(is_operator_byte) {
            (bare, "")
        } else {
            let word = word.trim_start_matches(['*', '&', '.', '<', '@']);
            let is_inside = |letter: char| letter.is_alphanumeric() || "_-.:$%@+#".contains(letter);
            let (text, rest) = word.split_at(word.find(|letter| !is_inside(letter)).unwrap_or(word.len()));
            (text.trim_end_matches(['.', ':', '-']), rest)
        };
        (1..=LONGEST_NAME).contains(&text.len()).then(|| Self { text, is_called: rest.starts_with('(') })
    }

    pub fn is_operator(self) -> bool {
        self.text.bytes().all(is_operator_byte)
    }

    /// Whether it is written as code and not as a word. An abbreviation such as `JSON` is a word.
    pub fn is_identifier(self) -> bool {
        let bytes = self.text.as_bytes();
        if self.is_operator() {
            return bytes.len() > 1;
        }
        let has_hump = bytes.windows(3).any(|three| {
            three[0].is_ascii_lowercase() && three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase()
        });
        let is_path = bytes.len() > 3 && (self.text.contains('.') || self.text.contains("::"));
        bytes.iter().any(u8::is_ascii_alphabetic)
            && (self.is_called
                || has_hump
                || is_path
                || self.text.contains('_')
                || self.text.starts_with(['-', '$', '%'])
                || (self.is_capitals() && bytes.len() > 5))
    }

    pub fn is_capitals(self) -> bool {
        self.text.len() > 1 && self.text.bytes().all(|byte| byte.is_ascii_uppercase())
    }

    /// As written, and then in lower case. `-S` and `-s` are different flags, so those have only the first.
    pub fn spellings(self) -> Vec<String> {
        let written = self.text.replace("::", ".");
        let folded = fold(&written);
        if folded == written || written.len() <= 2 { vec![written] } else { vec![written, folded] }
    }

    /// `a.b.c`, `b.c` and `c`.
    pub fn with_shorter_paths(self) -> impl Iterator<Item = Self> {
        let dots = self.text.rmatch_indices(['.', ':']).filter(move |_| !self.is_operator());
        let tails = dots.map(move |(dot, _)| &self.text[dot + 1..]).filter(|tail| !tail.starts_with(':'));
        [self].into_iter().chain(tails.take(3).map(move |text| Self { text, ..self }))
    }
}

/// Whether a line is all code or all bold, as a defined term is.
pub(crate) fn is_set_apart(line: &str) -> bool {
    let line = line.trim_start_matches('[');
    ["`", "**"].iter().any(|mark| line.starts_with(mark)) && line.ends_with(['`', '*', ')'])
}

pub(crate) fn names_identifier(line: &str) -> bool {
    !identifiers(&start_of(line)).is_empty()
}

/// Adds the terms for the names that `line` defines. It is a heading, a term, or the start of a row or list item.
pub(crate) fn push_definitions(line: &str, prominence: Prominence, terms: &mut Vec<String>) {
    let line = start_of(line);
    let mut names = identifiers(&line);
    if names.is_empty() && !line.contains(' ') {
        names.extend(Name::of(&line));
    }
    let spellings = names.into_iter().flat_map(Name::with_shorter_paths).flat_map(Name::spellings);
    terms.extend(spellings.map(|name| definition_term(&name, prominence)));
}

/// How fully a section with this heading describes its names. `A shortcut: save()` is from a tutorial.
pub(crate) fn prominence_of(heading: &str) -> Prominence {
    let heading = start_of(heading);
    let head = heading.split('(').next().unwrap_or_default().trim_end();
    if head.starts_with('-') || !head.contains(' ') { Prominence::Section } else { Prominence::Entry }
}

/// The start of a line as plain text. `--[no-]verify` stands for two flags.
fn start_of(line: &str) -> String {
    let line = plain(&line[..line.floor_char_boundary(MOST_BYTES)]);
    match line.split_once("[no-]") {
        Some((before, after)) => format!("{before}{after} {before}no-{after}"),
        None => line,
    }
}

fn identifiers(line: &str) -> Vec<Name<'_>> {
    // Arguments and types come after the name.
    let head = line.find('(').map_or(line, |open| &line[..=open]);
    let words = || head.split(' ').filter_map(Name::of);
    let is_short = words().count() <= MOST_WORDS || head.starts_with('-');
    let is_shouted = |name: &Name| name.is_capitals() && head.len() <= name.text.len() + 2;
    words().filter(|name| name.is_called || is_short && (name.is_identifier() || is_shouted(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_defines_the_names_that_it_is_about() {
        for (line, expected) in [
            ("Static method: `Buffer.from(array)`", "Buffer.from buffer.from from"),
            ("`public static <T> List<T> of(E first_one)`", "of"),
            ("`work_mem` (`integer`)", "work_mem"),
            ("**-S, --gpg-sign[=<keyid>]**", "-S --gpg-sign"),
            ("**--[no-]verify**", "--verify --no-verify"),
            ("`std::vec::from_elem`", "std.vec.from_elem from_elem vec.from_elem"),
            ("The `??=` operator", "??="),
            ("Pagination", "Pagination pagination"),
            ("When to prefer select_related over a join", ""),
            ("3.11 Further reading", ""),
        ] {
            let mut terms = Vec::new();
            push_definitions(line, Prominence::Section, &mut terms);
            assert_eq!(terms.join(" ").replace("section ", ""), expected, "{line}");
        }
    }
}
