//! What a misspelt word may have been meant as. Only an index can tell which of these are words.

use crate::analyser::stem;

/// A shorter word is one slip away from too many others, and is often the name of a product.
const SHORTEST: usize = 5;
/// A shorter word is corrected only for a common slip, or `gradle` would become `grade`.
const SHORTEST_FOR_ANY_SLIP: usize = 8;
const LONGEST: usize = 24;

/// A spelling that is one slip of the keys away from what was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Respelling {
    pub word: String,
    /// The word's search term.
    pub term: String,
    /// Whether the slip is a common one: letters swapped, doubled or left out, or a wrong vowel.
    pub is_likely: bool,
}

/// Every spelling with one letter of `word` left out, added, changed or swapped. The first letter is seldom wrong,
/// and is only swapped. There are none unless `word` is a lower-case English one of some length.
pub fn respellings(word: &str) -> Vec<Respelling> {
    if !(SHORTEST..=LONGEST).contains(&word.len()) || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let is_vowel = |letter: char| "aeiouy".contains(letter);
    let mut spellings = Vec::new();
    for at in 1..=word.len() {
        let (before, after) = word.split_at(at);
        spellings.extend(('a'..='z').map(|added| (format!("{before}{added}{after}"), true)));
        let Some(letter) = after.chars().next() else { break };
        let rest = &after[1..];
        spellings.push((format!("{before}{rest}"), before.ends_with(letter)));
        spellings.push((format!("{}{letter}{}{rest}", &before[..at - 1], &before[at - 1..]), true));
        let changed = |other| (format!("{before}{other}{rest}"), is_vowel(letter) && is_vowel(other));
        spellings.extend(('a'..='z').map(changed));
    }
    (spellings
        .into_iter()
        .filter(|(other, is_likely)| other != word && (*is_likely || word.len() >= SHORTEST_FOR_ANY_SLIP)))
    .map(|(word, is_likely)| Respelling { term: stem(&word).into_owned(), word, is_likely })
    .collect()
}

/// `text` with `right` wherever it has `wrong`. Both are lower-case ASCII, and capitals are kept.
pub fn respell(text: &str, wrong: &str, right: &str) -> String {
    let (mut respelt, mut copied) = (String::new(), 0);
    for (start, _) in text.to_ascii_lowercase().match_indices(wrong) {
        let (typed, after) = text[start..].split_at(wrong.len());
        let is_lower = |letter: char| letter.is_ascii_lowercase();
        if after.starts_with(is_lower)
            || typed.starts_with(is_lower) && text[..start].ends_with(char::is_alphabetic)
        {
            continue;
        }
        respelt += &text[copied..start];
        let capitals =
            if typed.contains(is_lower) { usize::from(!typed.starts_with(is_lower)) } else { right.len() };
        respelt += &right[..capitals].to_ascii_uppercase();
        respelt += &right[capitals..];
        copied = start + wrong.len();
    }
    respelt + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_is_undone() {
        for typed in ["midleware", "middlleware", "middelware", "middlewere", "imddleware", "middlewar"] {
            assert!(respellings(typed).iter().any(|other| other.word == "middleware"), "{typed}");
        }
        assert!(respellings("gradle").iter().all(|other| other.word != "grade"));
        assert_eq!([respellings("helm"), respellings("utf8file"), respellings("caféine")], [[], [], []]);
    }

    #[test]
    fn a_correction_keeps_the_capitals() {
        assert_eq!(
            respell("memroy: MAX_MEMROY_SIZE, maxMemroy, memroys", "memroy", "memory"),
            "memory: MAX_MEMORY_SIZE, maxMemory, memroys"
        );
    }
}
