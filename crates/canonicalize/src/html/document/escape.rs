//! Backslashes, only where markdown would otherwise read text as markup.

/// The characters that are markup when a paragraph has them twice.
const PAIRED: [u8; 4] = *b"*_~`";

/// How many places in a paragraph could open or close each of [`PAIRED`].
#[derive(Default)]
pub struct Delimiters([usize; 4]);

impl Delimiters {
    pub fn count_in(&mut self, text: &str) {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while let Some(offset) = crate::bytes::position(&bytes[at..], is_paired) {
            let start = at + offset;
            at = run_end(bytes, start);
            if can_delimit(bytes, start, at) {
                self.add(bytes[start]);
            }
        }
    }

    pub fn add(&mut self, delimiter: u8) {
        self.0.iter_mut().zip(PAIRED).for_each(|(count, paired)| *count += usize::from(paired == delimiter));
    }

    fn could_pair(&self, delimiter: u8) -> bool {
        self.0.into_iter().zip(PAIRED).any(|(count, paired)| paired == delimiter && count > 1)
    }
}

fn is_paired(byte: u8) -> bool {
    (byte == b'*') | (byte == b'_') | (byte == b'~') | (byte == b'`')
}

fn run_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| byte == bytes[start]).count()
}

/// `a * b` and `snake_case` are never markup.
fn can_delimit(bytes: &[u8], start: usize, end: usize) -> bool {
    let around = [start.checked_sub(1).map(|at| bytes[at]), bytes.get(end).copied()];
    let is_between = |test: fn(&u8) -> bool| around.iter().all(|side| side.as_ref().is_some_and(test));
    match bytes[start] {
        b'`' => true,
        b'_' if is_between(u8::is_ascii_alphanumeric) => false,
        _ => !is_between(|&byte| byte == b' '),
    }
}

/// Appends `text` to a line.
pub fn text(text: &str, delimiters: &Delimiters, in_link: bool, line: &mut String) {
    let is_special = |byte| {
        is_paired(byte)
            | (byte == b'\\')
            | (byte == b'<')
            | (byte == b'&')
            | (byte == b'(')
            | (byte == b'[')
            | (byte == b']')
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(offset) = crate::bytes::position(&bytes[at..], is_special) {
        let start = at + offset;
        line.push_str(&text[at..start]);
        at = if is_paired(bytes[start]) { run_end(bytes, start) } else { start + 1 };
        let is_markup = match (bytes[start], bytes.get(at)) {
            (b'\\', next) => next.is_none_or(u8::is_ascii_punctuation),
            (b'<', next) => next.is_some_and(|next| next.is_ascii_alphabetic() || b"/!?".contains(next)),
            (b'&', _) => is_character_reference(&bytes[at..]),
            (b'(', _) => line.ends_with(']'),
            (b'[' | b']', _) => in_link,
            (delimiter, _) => delimiters.could_pair(delimiter) && can_delimit(bytes, start, at),
        };
        for &byte in &bytes[start..at] {
            line.extend(is_markup.then_some('\\'));
            line.push(char::from(byte));
        }
    }
    line.push_str(&text[at..]);
}

fn is_character_reference(after_ampersand: &[u8]) -> bool {
    let name = after_ampersand.strip_prefix(b"#").unwrap_or(after_ampersand);
    let length = name.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    length > 0 && name.get(length) == Some(&b';')
}

/// Keeps a line of a paragraph, which begins with plain text, from beginning a block of another kind.
pub fn line_start(line: &mut String) {
    let bytes = line.as_bytes();
    let ends_word = |at: usize| bytes.get(at).is_none_or(|&byte| byte == b' ');
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let at = match bytes {
        [b'0'..=b'9', ..]
            if digits <= 9 && matches!(bytes.get(digits), Some(b'.' | b')')) && ends_word(digits + 1) =>
        {
            digits
        }
        [b'#', ..] if run_end(bytes, 0) <= 6 && ends_word(run_end(bytes, 0)) => 0,
        [b'-' | b'+' | b'*', ..] if ends_word(1) => 0,
        [b'>', ..] | [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => 0,
        [b'[', ..] if line.contains("]:") => 0,
        // A rule, a heading's underline or a table's second line.
        [_, ..]
            if bytes.iter().all(|byte| b"-=_*|: ".contains(byte))
                && bytes.iter().any(|byte| !b"|: ".contains(byte)) =>
        {
            0
        }
        _ => return,
    };
    line.insert(at, '\\');
}

/// Markdown drops the number signs that end a heading.
pub fn heading_end(line: &mut String) {
    let kept = line.trim_end_matches('#');
    if kept.len() < line.len() && (kept.is_empty() || kept.ends_with(' ')) {
        line.insert(kept.len(), '\\');
    }
}

pub fn alt_text(alt: &str) -> String {
    let mut escaped = String::new();
    for character in alt.chars() {
        escaped.extend(matches!(character, '\\' | '[' | ']' | '`' | '<').then_some('\\'));
        escaped.push(character);
    }
    escaped
}
