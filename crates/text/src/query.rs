//! Turns what a person typed into weighted terms.

use rustc_hash::FxHashMap;

use crate::analyser::stem;
use crate::stop_words::{StopWord, stop_word};
use crate::words::{Kind, words};

/// Up to this many words are keywords rather than a sentence.
const MOST_KEYWORDS: usize = 3;
/// The weight of `getlog` in the query `get logs`, where the identifier is only a guess.
const GUESS_WEIGHT: f64 = 0.5;

/// One distinct term of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    /// The term as an [`Analyser`](crate::Analyser) gives it.
    pub text: String,
    /// What to multiply its BM25 score by: 1 for each time it was typed.
    pub weight: f64,
    /// Whether it only joins other terms of the query, so that a page without it lacks no word.
    pub is_joined: bool,
}

/// The terms to look for. Punctuation, quotation marks included, has no special meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    terms: Vec<QueryTerm>,
}

impl Query {
    /// Analyses `text`. Stop words are left out unless there is nothing else, or they are keywords in a
    /// short query such as `while loop`.
    pub fn parse(text: &str) -> Self {
        let mut typed = Vec::new();
        words(text, |word| {
            if word.kind != Kind::Character {
                typed.push((word.text.to_owned(), word.kind));
            }
        });
        let is_short = typed.iter().filter(|(_, kind)| *kind != Kind::Joined).count() <= MOST_KEYWORDS;
        let only_stop_words = typed.iter().all(|(word, _)| stop_word(word).is_some());
        let is_wanted = |word: &str| match stop_word(word) {
            None => true,
            Some(StopWord::Keyword) => is_short || only_stop_words,
            Some(StopWord::Filler) => only_stop_words,
        };

        let mut terms = Terms::default();
        for (word, kind) in typed.iter().filter(|(word, _)| is_wanted(word)) {
            terms.add(word, 1.0, *kind == Kind::Joined);
        }
        if is_short && typed.iter().all(|(_, kind)| *kind == Kind::Part) {
            for pair in typed.windows(2).filter(|pair| pair.iter().all(|(word, _)| is_wanted(word))) {
                let (first, second) = (&pair[0].0, &pair[1].0);
                if first.ends_with(char::is_alphabetic) {
                    terms.add(&format!("{first}{second}"), GUESS_WEIGHT, true);
                }
            }
        }
        Self { terms: terms.list }
    }

    /// The distinct terms, in the order they were typed. Empty if the text had no word.
    pub fn terms(&self) -> &[QueryTerm] {
        &self.terms
    }
}

#[derive(Default)]
struct Terms {
    list: Vec<QueryTerm>,
    places: FxHashMap<String, usize>,
}

impl Terms {
    fn add(&mut self, word: &str, weight: f64, is_joined: bool) {
        let place = *self.places.entry(stem(word).into_owned()).or_insert_with_key(|text| {
            self.list.push(QueryTerm { text: text.clone(), weight: 0.0, is_joined });
            self.list.len() - 1
        });
        self.list[place].weight += weight;
        self.list[place].is_joined &= is_joined;
    }
}

#[cfg(test)]
mod tests {
    use super::Query;

    #[test]
    fn queries_keep_what_was_meant() {
        for (text, expected) in [
            ("How do I read the logs of a log server?", "read:1 log:2 server:1"),
            ("getLogs", "get:1 log:1 getlog:1"),
            ("get logs", "get:1 log:1 getlog:0.5"),
            ("\"erc 4337\"", "erc:1 4337:1 erc4337:0.5"),
            ("while loop", "while:1 loop:1 whileloop:0.5"),
            ("what is git", "is:1 git:1 isgit:0.5"),
            ("to be or not to be", "to:2 be:2 or:1 not:1"),
            ("部署合约", "部署:1 署合:1 合约:1"),
            ("猫", "猫:1"),
            ("?!", ""),
        ] {
            let query = Query::parse(text);
            let terms: Vec<_> =
                query.terms().iter().map(|term| format!("{}:{}", term.text, term.weight)).collect();
            assert_eq!(terms.join(" "), expected, "{text}");
        }
    }
}
