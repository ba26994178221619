//! Gathers glyphs into words and lines, in the order in which they were drawn.

use super::direction::{is_right_to_left, logical};
use super::{Length, commonest, fonts::Style};

/// Accents that TeX draws as glyphs of their own, and the combining marks that they stand for.
const ACCENTS: [(&str, char); 11] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¯", '\u{304}'),
    ("˘", '\u{306}'),
    ("˙", '\u{307}'),
    ("¨", '\u{308}'),
    ("˚", '\u{30A}'),
    ("ˇ", '\u{30C}'),
    ("¸", '\u{327}'),
];

pub struct Glyph<'a> {
    pub text: &'a str,
    pub font: usize,
    pub size: Length,
    pub turns: u8,
    pub left: Length,
    pub right: Length,
    pub baseline: Length,
}

/// Glyphs of one font and size, with no space among them.
pub struct Word {
    pub text: String,
    pub font: usize,
    pub size: Length,
    pub left: Length,
    pub right: Length,
    pub baseline: Length,
    pub follows_space: bool,
}

/// One or more words, from left to right.
pub struct Line {
    pub words: Vec<Word>,
    pub turns: u8,
    /// That of most of its text.
    pub size: Length,
    /// That of its first word of that size.
    pub baseline: Length,
}

impl Line {
    pub fn new(words: Vec<Word>, turns: u8) -> Self {
        let size = commonest(words.iter().map(|word| (word.size, word.text.len()))).unwrap_or_default();
        let baseline = words.iter().find(|word| word.size == size).map_or(0, |word| word.baseline);
        Self { words, turns, size, baseline }
    }

    pub fn left(&self) -> Length {
        self.words[0].left
    }

    pub fn last(&self) -> &Word {
        &self.words[self.words.len() - 1]
    }

    pub fn right(&self) -> Length {
        self.last().right
    }

    pub fn text(&self) -> String {
        self.words.iter().flat_map(|word| [if word.follows_space { " " } else { "" }, &word.text]).collect()
    }

    /// Whether two of its words have a gap as wide as those between a table's cells.
    pub fn is_apart(&self, word: &Word, next: &Word) -> bool {
        next.left - word.right > 2 * self.size
    }

    /// The places of the words that follow such a gap.
    pub fn cell_starts(&self) -> impl Iterator<Item = usize> {
        (1..self.words.len()).filter(|&place| self.is_apart(&self.words[place - 1], &self.words[place]))
    }

    /// If it has text that runs from the right, makes it one word in reading order.
    pub fn turn_round(&mut self) {
        if let Some(place) = self.words.iter().position(|word| word.text.contains(is_right_to_left)) {
            let (text, left, right) = (logical(&self.text()), self.left(), self.right());
            self.words =
                vec![Word { text, left, right, follows_space: false, ..self.words.swap_remove(place) }];
        }
    }

    /// Puts back the ASCII that typesetters draw with other characters, so that code can be copied.
    pub fn restore_ascii(&mut self, styles: &[Style]) {
        let has_real_quotes = self.words.iter().any(|word| word.text.contains('‘'));
        for word in self.words.iter_mut().filter(|word| !word.text.is_ascii()) {
            word.text = word.text.replace('ˆ', "^").replace('˜', "~");
            if styles[word.font].is_code && !has_real_quotes {
                word.text = word.text.replace('’', "'");
            }
        }
    }

    pub fn is_all(&self, styles: &[Style], test: impl Fn(Style) -> bool) -> bool {
        self.words.iter().all(|word| test(styles[word.font]))
    }
}

#[derive(Default)]
pub struct Lines {
    done: Vec<Line>,
    words: Vec<Word>,
    turns: u8,
    /// Where the last glyph starts: on the page, and in its word's text.
    last_glyph: (Length, usize),
    saw_space: bool,
}

impl Lines {
    pub fn add(&mut self, glyph: Glyph) {
        let Glyph { text, font, size, turns, left, right, baseline } = glyph;
        if text.bytes().all(|byte| byte == b' ') {
            self.saw_space |= !text.is_empty();
            return;
        }
        let saw_space = std::mem::take(&mut self.saw_space);
        let (last_left, last_start) = self.last_glyph;
        let mut follows_space = false;
        if let Some(word) = self.words.last_mut() {
            let (em, gap, drop) = (size.max(word.size), left - word.right, (baseline - word.baseline).abs());
            let last = &word.text[last_start..];
            if turns != self.turns || 10 * drop > 6 * em || left < last_left - em {
                self.end_line();
            } else if text == last && 10 * (left - last_left).abs() < right - left && 10 * drop < em {
                // Printed twice, to look bold.
                return;
            } else if -2 * gap > (right - left).min(word.right - last_left)
                && let Some(accented) = accented(last, text).or_else(|| accented(text, last))
            {
                word.text.replace_range(last_start.., &accented);
                word.right = word.right.max(right);
                return;
            } else {
                let is_unspaced = last.ends_with(is_ideographic) && text.starts_with(is_ideographic);
                follows_space = 100 * gap
                    > em * if saw_space {
                        3
                    } else if is_unspaced {
                        50
                    } else {
                        15
                    };
                if !follows_space && (font, size) == (word.font, word.size) {
                    self.last_glyph = (left, word.text.len());
                    word.text.push_str(text);
                    word.right = right;
                    return;
                }
            }
        }
        (self.turns, self.last_glyph) = (turns, (left, 0));
        self.words.push(Word { text: text.to_owned(), font, size, left, right, baseline, follows_space });
    }

    /// Takes the opposite corners of a line or a box. TeX draws an underscore as one, except in code.
    pub fn add_rule(&mut self, from: (Length, Length), to: (Length, Length)) {
        // The bar of a root sign lies on that sign's baseline too.
        let word = self.words.last().filter(|word| !word.text.ends_with('√'));
        let Some(&Word { font, size, right: end, baseline, .. }) = word else { return };
        let (left, right) = (from.0.min(to.0), from.0.max(to.0));
        let is_within = |length: Length, least, most| (least * size..=most * size).contains(&(100 * length));
        if self.turns == 0
            && is_within(right - left, 20, 70)
            && is_within(left - end, -5, 100)
            && [from.1, to.1].into_iter().all(|y| is_within(y - baseline, -10, 20))
        {
            self.add(Glyph { text: "_", font, size, turns: 0, left, right, baseline });
        }
    }

    fn end_line(&mut self) {
        if !self.words.is_empty() {
            self.done.push(Line::new(self.words.drain(..).collect(), self.turns));
        }
    }

    pub fn finish(mut self) -> Vec<Line> {
        self.end_line();
        self.done
    }
}

fn accented(accent: &str, letter: &str) -> Option<String> {
    let (_, mark) = ACCENTS.iter().find(|(known, _)| *known == accent)?;
    letter
        .starts_with(|it: char| it.is_ascii_alphabetic() || it == 'ı')
        .then(|| format!("{}{mark}", letter.replace('ı', "i")))
}

/// Of Chinese and Japanese, which put no spaces between words.
pub fn is_ideographic(character: char) -> bool {
    matches!(character, '\u{3000}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}')
}
