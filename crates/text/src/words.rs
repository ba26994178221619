//! Finds the words of a text, taking identifiers apart.
//!
//! An identifier is read at four levels. Each level that joins several things is also a word:
//!
//! | Level | Split at | In `os.read_utf8File` |
//! | --- | --- | --- |
//! | path | `.` and `::` | `os.readutf8file` |
//! | name | `_` and `-` | `readutf8file` |
//! | run | a change of case | `utf8file` |
//! | hump | the digits that end it | `utf8` |
//!
//! What is left are the parts: `os`, `read`, `utf`, `8` and `file`.
//!
//! An operator such as `??=` is a word too. So is a name with the marks that start it, as in `--force` or `__init__`.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::fold::push_folded;
use crate::markup::{LINE_BREAK, link_target};

/// Long enough for a transaction hash. A longer run is data, and only its start is kept.
const LONGEST_WORD: usize = 80;
/// A longer run of punctuation is a rule or a drawing.
const LONGEST_OPERATOR: usize = 4;

/// How a word relates to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An ordinary word, or the smallest piece of an identifier.
    Part,
    /// Several parts, which have been reported already.
    Joined,
    /// A few marks of punctuation.
    Operator,
    /// One of several characters in a script without spaces.
    Character,
    /// Two neighbouring characters in such a script.
    Pair,
}

/// A folded word that has not been stemmed.
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// The offset in the source of the identifier that holds it.
    pub at: usize,
}

/// Calls `visit` with each word of `source`. The targets of markdown links are not words.
pub(crate) fn words(source: &str, visit: impl FnMut(Word<'_>)) {
    Scanner { source, at: 0, began: 0, folded: String::new(), visit }.scan();
}

struct Scanner<'a, F> {
    source: &'a str,
    at: usize,
    /// Where the current identifier began.
    began: usize,
    /// The current identifier so far. Every word that it yields is a slice of this.
    folded: String,
    visit: F,
}

impl<F: FnMut(Word<'_>)> Scanner<'_, F> {
    fn scan(&mut self) {
        let bytes = self.source.as_bytes();
        while let Some(&byte) = bytes.get(self.at) {
            if byte.is_ascii_alphanumeric() {
                if !self.simple_word() {
                    self.path();
                }
            } else if byte == b']' {
                self.at += link_target(&bytes[self.at..]).unwrap_or(1);
            } else if bytes[self.at..].starts_with(LINE_BREAK) {
                self.at += LINE_BREAK.len();
            } else if is_operator_byte(byte) || byte == b'_' {
                self.marks();
            } else if byte.is_ascii() {
                self.at += 1;
            } else if let Some(letter) = self.char_at(self.at) {
                match letter {
                    _ if is_unspaced(letter) => self.unspaced_run(),
                    _ if letter.is_alphanumeric() => self.path(),
                    _ => self.at += letter.len_utf8(),
                }
            }
        }
    }

    /// Most words are lower-case ASCII before a space or comma, and need no copy.
    fn simple_word(&mut self) -> bool {
        let rest = &self.source.as_bytes()[self.at..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let simple = length <= LONGEST_WORD && matches!(rest.get(length), None | Some(b' ' | b',' | b'\n'));
        if simple {
            (self.visit)(Word {
                text: &self.source[self.at..self.at + length],
                kind: Kind::Part,
                at: self.at,
            });
            self.at += length;
        }
        simple
    }

    /// Reads a run of punctuation, and the name after it if the two belong together.
    fn marks(&mut self) {
        let (before, rest) = self.source.split_at(self.at);
        let is_mark = |byte: &u8| is_operator_byte(*byte) || matches!(byte, b'_' | b'\\');
        let length = rest.bytes().take_while(is_mark).count();
        let ends_line = rest.as_bytes()[length - 1..].starts_with(LINE_BREAK);
        let (run, after) = rest.split_at(length - usize::from(ends_line));
        self.began = self.at;
        self.at += run.len();
        let is_code = before.ends_with('`') && after.starts_with('`');
        if run.len() == 1 && run != "-" && !is_code {
            return;
        }
        let unescaped = run.replace('\\', "");
        // Outside code, stars at either end are emphasis.
        let marks =
            if is_code { &unescaped } else { unescaped.trim_start_matches("**").trim_end_matches("**") };
        let starts_name =
            !before.ends_with(is_word_char) && after.starts_with(|it: char| it.is_ascii_alphabetic());
        if starts_name && matches!(marks, "-" | "--" | "__") {
            self.path();
            // `-S` and `-s` are different flags.
            let name = if self.folded.len() == 1 { &after[..1] } else { &self.folded };
            self.folded = format!("{marks}{name}");
            return self.report(0..self.folded.len(), Kind::Joined);
        }
        let is_markup =
            marks.len() < 2 || marks.trim_matches(['*', '#']).is_empty() || matches!(marks, "---" | "~~~");
        if (is_code || !is_markup) && marks.len() <= LONGEST_OPERATOR && !marks.contains('_') {
            marks.clone_into(&mut self.folded);
            self.report(0..self.folded.len(), Kind::Operator);
        }
    }

    fn path(&mut self) {
        self.began = self.at;
        self.folded.clear();
        self.name();
        let first_name = self.folded.len();
        loop {
            let dot = match self.source.as_bytes()[self.at..] {
                [b'.', ..] => 1,
                [b':', b':', ..] => 2,
                _ => break,
            };
            if !self.skip_connector(dot) {
                break;
            }
            self.folded.push('.');
            self.name();
        }
        if self.folded.len() > first_name {
            self.report(0..self.folded.len(), Kind::Joined);
        }
    }

    fn name(&mut self) {
        let start = self.folded.len();
        self.run();
        let first_run = self.folded.len();
        while self.skip_connector(connector_length(&self.source[self.at..])) {
            // `1-2` is not twelve.
            if self.folded.ends_with(|last: char| last.is_ascii_digit())
                && self.source.as_bytes()[self.at].is_ascii_digit()
            {
                self.folded.push('-');
            }
            self.run();
        }
        if self.folded.len() > first_run {
            self.report(start..self.folded.len(), Kind::Joined);
        }
    }

    fn run(&mut self) {
        let rest = &self.source[self.at..];
        let (run, after) = rest.split_at(rest.find(|letter| !is_word_char(letter)).unwrap_or(rest.len()));
        let suffix = language_suffix(run, after);
        self.at += run.len() + suffix.len();
        let start = self.folded.len();
        if !suffix.is_empty() || is_data(run) {
            run.chars().for_each(|letter| push_folded(letter, &mut self.folded));
            self.folded.push_str(suffix);
            return self.report(start..self.folded.len(), Kind::Part);
        }
        let (mut hump, mut previous) = (start, ' ');
        for (at, letter) in run.char_indices() {
            if letter.is_uppercase() && at > 0 && starts_hump(previous, &run[at + letter.len_utf8()..]) {
                self.hump(hump);
                hump = self.folded.len();
            }
            push_folded(letter, &mut self.folded);
            previous = letter;
        }
        self.hump(hump);
        if hump > start {
            self.report(start..self.folded.len(), Kind::Joined);
        }
    }

    /// Reports the text from `start`. `erc4337` comes apart like `ERC-4337`; `p53` and `i18n` stay whole.
    fn hump(&mut self, start: usize) {
        let end = self.folded.len();
        let hump = &self.folded.as_bytes()[start..];
        let letters = hump.iter().take_while(|byte| !byte.is_ascii_digit()).count();
        if letters >= 2 && letters < hump.len() && hump[letters..].iter().all(u8::is_ascii_digit) {
            self.report(start..start + letters, Kind::Part);
            self.report(start + letters..end, Kind::Part);
            self.report(start..end, Kind::Joined);
        } else {
            self.report(start..end, Kind::Part);
        }
    }

    /// Without spaces there is no telling where words end, so every character and every pair is one.
    fn unspaced_run(&mut self) {
        let rest = &self.source[self.at..];
        let run = &rest[..rest.find(|letter| !is_unspaced(letter)).unwrap_or(rest.len())];
        self.folded.clear();
        self.folded.extend(run.nfkc());
        let (mut previous, mut start) = (None, 0);
        while let Some(letter) = self.folded[start..].chars().next() {
            let end = start + letter.len_utf8();
            let alone = end - start == self.folded.len();
            self.began = self.source.floor_char_boundary(self.at + start.min(run.len()));
            self.report(start..end, if alone { Kind::Part } else { Kind::Character });
            if let Some(previous) = previous {
                self.report(previous..end, Kind::Pair);
            }
            (previous, start) = (Some(start), end);
        }
        self.at += run.len();
    }

    /// Steps over `length` bytes of punctuation if a word goes on after them.
    fn skip_connector(&mut self, length: usize) -> bool {
        let connects = length > 0 && self.char_at(self.at + length).is_some_and(is_word_char);
        if connects {
            self.at += length;
        }
        connects
    }

    fn char_at(&self, at: usize) -> Option<char> {
        self.source[at..].chars().next()
    }

    fn report(&mut self, range: Range<usize>, kind: Kind) {
        let text = &self.folded[range];
        let text = &text[..text.floor_char_boundary(LONGEST_WORD)];
        if !text.is_empty() {
            (self.visit)(Word { text, kind, at: self.began });
        }
    }
}

/// The length of the hyphen or underscores that start `rest`. Markdown writes an underscore as `\_`.
fn connector_length(rest: &str) -> usize {
    let mut length = 0;
    loop {
        length += match rest.as_bytes()[length..] {
            [b'_', ..] => 1,
            [b'\\', b'_', ..] => 2,
            [b'-', ..] if length == 0 => return 1,
            // U+2010 and U+2011, the typographic hyphens.
            [0xe2, 0x80, 0x90 | 0x91, ..] if length == 0 => return 3,
            _ => return length,
        };
    }
}

/// The `++` of `C++` or the `#` of `C#`.
fn language_suffix(run: &str, after: &str) -> &'static str {
    match (run, after.as_bytes()) {
        ("C" | "c" | "G" | "g", [b'+', b'+', ..]) => "++",
        ("C" | "c" | "F" | "f", [b'#', next @ ..]) if !next.first().is_some_and(u8::is_ascii_alphabetic) => {
            "#"
        }
        _ => "",
    }
}

/// Whether a capital starts a new hump: in `getLogs` and `HTTPServer`, but not in `URLs`.
fn starts_hump(previous: char, after: &str) -> bool {
    let lower_case_follows = after.chars().take(2).filter(|letter| letter.is_lowercase()).count() == 2;
    previous.is_lowercase() || lower_case_follows
}

/// Addresses, hashes and encoded blobs change case and digits at random, so their pieces mean nothing.
fn is_data(run: &str) -> bool {
    run.len() > LONGEST_WORD
        || run.starts_with("0x")
        || (run.len() >= 16 && run.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

pub(crate) fn is_operator_byte(byte: u8) -> bool {
    b"!#$%&*+-./:<=>?@^|~".contains(&byte)
}

fn is_word_char(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    !is_unspaced(letter) && (letter.is_alphanumeric() || is_combining_mark(letter))
}

/// Thai, Lao, Burmese, Khmer, Japanese and Chinese; and Korean, whose particles attach to their word.
fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17d3}'
        | '\u{3005}' | '\u{3041}'..='\u{309a}' | '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}'
        | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_give_their_parts_and_their_wholes() {
        for (source, expected) in [
            ("os.read_utf8File", "os read utf 8 utf8 file utf8file readutf8file os.readutf8file"),
            ("eth\\_getLogs", "eth get logs getlogs ethgetlogs"),
            ("ERC-4337 erc4337", "erc 4337 erc4337 erc 4337 erc4337"),
            ("Vec<Address>", "vec address"),
            ("std::vec", "std vec std.vec"),
            ("C++17, C# and C.", "c++ 17 c# and c"),
            ("HTTPServer URLs", "http server httpserver urls"),
            ("__init__ **--dry-run** -S", "init __init dry run dryrun --dryrun s -S"),
            ("a ??= b?.c \\|\\> `%` x--", "a ??= b ?. c |> % x --"),
            ("## **Bold**: _a_ - b\n---\n`**`", "bold a b **"),
            ("One.<br>two<br>`->>`", "one two ->>"),
            ("v3.11 1-2", "v3 11 v3.11 1 2 1-2"),
            ("0xAbC123dEf p53", "0xabc123def p53"),
            ("Café cafe\u{301}", "cafe cafe"),
            ("[guide](https://example.com/page) next", "guide next"),
            ("用Rust部署。", "用 rust 部 署 部署"),
            ("हिन्दी", "हिन्दी"),
        ] {
            let mut found = Vec::new();
            words(source, |word| found.push(word.text.to_owned()));
            assert_eq!(found.join(" "), expected, "{source}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_gives_bounded_words(source in r"(\PC|[aZ9_.:\\ -]|部|ﾃﾞ|\u{301}|\]\(/){0,120}") {
            words(&source, |word| {
                assert!((1..=LONGEST_WORD).contains(&word.text.len()));
                assert!(source.is_char_boundary(word.at));
            });
        }
    }
}
