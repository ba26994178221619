//! The lengths that Readability takes of a text, in a form that adds up over its pieces.

use crate::{bytes, js};

const COMMAS: [char; 8] =
    ['\u{60C}', '\u{FE50}', '\u{FE10}', '\u{FE11}', '\u{2E41}', '\u{2E34}', '\u{2E32}', '\u{FF0C}'];

/// Lengths of a text in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextMeasure {
    pub raw: u32,
    /// Trimmed, with each run of white space counted as one.
    pub collapsed: u32,
    /// White space at each end. For a blank text, both are all of it.
    leading: u32,
    trailing: u32,
    pub ascii_commas: u32,
    /// Commas of any script.
    pub commas: u32,
}

impl TextMeasure {
    pub fn of(text: &str) -> Self {
        let start_trimmed = text.trim_start_matches(js::is_space);
        let core = start_trimmed.trim_end_matches(js::is_space);
        let leading = js::length(&text[..text.len() - start_trimmed.len()]) as u32;
        if core.is_empty() {
            return Self { raw: leading, leading, trailing: leading, ..Self::default() };
        }
        let trailing = js::length(&start_trimmed[core.len()..]) as u32;
        let mut measure = Self { raw: leading + trailing, leading, trailing, ..Self::default() };
        let (mut rest, mut after_space) = (core, false);
        while !rest.is_empty() {
            let ascii = bytes::position(rest.as_bytes(), |byte| !byte.is_ascii()).unwrap_or(rest.len());
            after_space = measure.add_ascii(&rest.as_bytes()[..ascii], after_space);
            rest = &rest[ascii..];
            while let Some(character) = rest.chars().next().filter(|character| !character.is_ascii()) {
                let (units, space) = (character.len_utf16() as u32, js::is_space(character));
                measure.raw += units;
                measure.collapsed += if space && after_space { 0 } else { units };
                measure.commas += u32::from(COMMAS.contains(&character));
                (rest, after_space) = (&rest[character.len_utf8()..], space);
            }
        }
        measure
    }

    /// Counts ASCII text; returns whether the text so far ends in white space.
    fn add_ascii(&mut self, text: &[u8], after_space: bool) -> bool {
        let is_space = |byte: &u8| matches!(byte, b'\t'..=b'\r' | b' ');
        let Some((first, rest)) = text.split_first() else { return after_space };
        let repeated: u32 =
            text.iter().zip(rest).map(|(one, next)| u32::from(is_space(one) & is_space(next))).sum();
        let commas: u32 = text.iter().map(|&byte| u32::from(byte == b',')).sum();
        self.raw += text.len() as u32;
        self.collapsed += text.len() as u32 - repeated - u32::from(after_space && is_space(first));
        self.ascii_commas += commas;
        self.commas += commas;
        text.last().is_some_and(is_space)
    }

    pub fn append(&mut self, next: &Self) {
        if self.is_blank() {
            self.leading += next.leading;
        } else if !next.is_blank() && self.trailing + next.leading > 0 {
            self.collapsed += 1;
        }
        self.trailing = next.trailing + if next.is_blank() { self.trailing } else { 0 };
        self.raw += next.raw;
        self.collapsed += next.collapsed;
        self.ascii_commas += next.ascii_commas;
        self.commas += next.commas;
    }

    pub fn is_blank(&self) -> bool {
        self.collapsed == 0
    }

    pub fn ends_in_space(&self) -> bool {
        self.trailing > 0
    }

    pub fn trimmed(&self) -> u32 {
        if self.is_blank() { 0 } else { self.raw - self.leading - self.trailing }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "[a, \n\u{B}\u{A0}\u{85}\u{FEFF}\u{FF0C}😀]{0,40}";

    proptest! {
        #[test]
        fn measuring_parts_equals_measuring_the_whole(first in TEXT, second in TEXT) {
            let whole = format!("{first}{second}");
            let mut sum = TextMeasure::of(&first);
            sum.append(&TextMeasure::of(&second));
            prop_assert_eq!(sum, TextMeasure::of(&whole));
            let words: Vec<_> = whole.split(js::is_space).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(sum.collapsed as usize, js::length(&words.join(" ")));
            prop_assert_eq!(sum.trimmed() as usize, js::length(js::trim(&whole)));
        }
    }
}
