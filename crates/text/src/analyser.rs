//! Turns a text into the terms that are indexed.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::stop_words::stop_word;
use crate::words::{Kind, words};

/// Rises whenever a text would give other terms or chunks. An index records it, and is rebuilt on a change.
pub const ANALYSER_VERSION: u32 = 2;

/// About 5 MB. The common words of a corpus are back within a few pages of a reset.
const MOST_REMEMBERED: usize = 50_000;

/// Splits, folds and stems text. Keep one for many texts: it remembers stems, which are most of the cost.
#[derive(Clone, Debug, Default)]
pub struct Analyser {
    known: FxHashMap<Box<str>, Known>,
}

#[derive(Clone, Debug)]
struct Known {
    stem: Box<str>,
    is_stop_word: bool,
}

impl Analyser {
    /// Calls `visit` with every occurrence of every term, and returns the text's length for BM25.
    ///
    /// Stop words, operators and whole identifiers are terms, but add nothing to the length. It may be zero.
    pub fn terms(&mut self, text: &str, mut visit: impl FnMut(&str)) -> u32 {
        self.terms_at(text, |term, _| visit(term))
    }

    /// [`terms`](Self::terms), each with the byte offset of the word that it comes from.
    pub fn terms_at(&mut self, text: &str, mut visit: impl FnMut(&str, usize)) -> u32 {
        let mut length = 0;
        words(text, |word| {
            let is_stop_word = match self.known.get(word.text) {
                Some(known) => {
                    visit(&known.stem, word.at);
                    known.is_stop_word
                }
                None => {
                    let known =
                        Known { stem: stem(word.text).into(), is_stop_word: stop_word(word.text).is_some() };
                    visit(&known.stem, word.at);
                    self.remember(word.text, known)
                }
            };
            length += u32::from(!is_stop_word && matches!(word.kind, Kind::Part | Kind::Character));
        });
        length
    }

    /// Keeps `known`, and returns whether it is a stop word.
    fn remember(&mut self, word: &str, known: Known) -> bool {
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.entry(word.into()).or_insert(known).is_stop_word
    }
}

/// Calls `visit` with a term for each two words of `text` that have only stop words between them.
///
/// Titles and headings are indexed with these, so that one that has the query's words in its order stands out.
pub(crate) fn word_pairs(text: &str, mut visit: impl FnMut(&str)) {
    let mut last: Option<String> = None;
    words(text, |word| {
        if word.kind == Kind::Part && stop_word(word.text).is_none() {
            let next = stem(word.text).into_owned();
            last.iter().for_each(|last| visit(&format!("{last}&{next}")));
            last = Some(next);
        }
    });
}

/// The English Snowball stem of a folded word. Anything but a word of ASCII letters is its own stem.
pub(crate) fn stem(word: &str) -> Cow<'_, str> {
    if word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(word)
    } else {
        Cow::Borrowed(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, stored indexes no longer agree with queries: raise `ANALYSER_VERSION` as you fix it.
    #[test]
    fn this_version_gives_these_terms() {
        let mut analyser = Analyser::default();
        for _with_and_without_remembered_stems in 0..2 {
            let mut terms = Vec::new();
            let text = "The cafés are running eth_getLogs for ERC-4337 in C++ 部署 ??= --now";
            let length = analyser.terms(text, |term| terms.push(term.to_owned()));
            assert_eq!(
                (ANALYSER_VERSION, length, terms.join(" ").as_str()),
                (
                    2,
                    11,
                    "the cafe are run eth get log getlog ethgetlog for erc 4337 erc4337 in c++ 部 署 部署 ??= now --now"
                )
            );
        }
    }
}
