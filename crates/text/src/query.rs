//! Turns what a person typed into weighted terms.

use rustc_hash::FxHashMap;

use crate::analyser::{stem, word_pairs};
use crate::names::{Name, Prominence, definition_term};
use crate::stop_words::{StopWord, stop_word};
use crate::words::{Kind, words};

/// Up to this many words are keywords rather than a sentence.
const MOST_KEYWORDS: usize = 3;
/// The weight of a term that was not typed, such as `getlog` in the query `get logs`.
const GUESS_WEIGHT: f64 = 0.5;
/// A stack trace is full of identifiers, and its first few say what it is about.
const MOST_IDENTIFIERS: usize = 4;

/// One distinct term of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    /// The term as an [`Analyser`](crate::Analyser) gives it.
    pub text: String,
    /// The word that it first came from, in lower case.
    pub word: String,
    /// What to multiply its BM25 score by: 1 for each time it was typed.
    pub weight: f64,
    pub kind: TermKind,
    /// Whether it stands for the whole of an identifier, flag or operator.
    pub is_identifier: bool,
}

/// What it says about a chunk that it holds a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TermKind {
    /// It has a word of the query.
    Word,
    /// It joins words as the query does. A chunk without it lacks no word.
    Joined,
    /// Its title or heading has two words of the query, in their order.
    Pair,
    /// It defines a name in the query. A lower rank is a closer match.
    Definition { rank: u8 },
}

/// The terms to look for. Quotation marks have no special meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    terms: Vec<QueryTerm>,
    is_keywords: bool,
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
            let is_joined = matches!(kind, Kind::Joined | Kind::Operator);
            terms.entry(word, if is_joined { TermKind::Joined } else { TermKind::Word }).weight += 1.0;
        }
        if is_short && typed.iter().all(|(_, kind)| *kind == Kind::Part) {
            for pair in typed.windows(2).filter(|pair| pair.iter().all(|(word, _)| is_wanted(word))) {
                let (first, second) = (&pair[0].0, &pair[1].0);
                if first.ends_with(char::is_alphabetic) {
                    terms.entry(&format!("{first}{second}"), TermKind::Joined).weight += GUESS_WEIGHT;
                }
            }
        }
        word_pairs(text, |pair| terms.entry(pair, TermKind::Pair).weight = GUESS_WEIGHT);
        let count = text.split_whitespace().filter(|word| stop_word(&word.to_lowercase()).is_none()).count();
        let is_keywords = count <= MOST_KEYWORDS;
        for name in identifiers(text).take(MOST_IDENTIFIERS) {
            // A sentence mostly asks about something else than what its names are, and BM25 finds those well enough.
            if is_keywords || name.is_operator() || name.text.starts_with("--") {
                terms.add_identifier(name);
            }
        }
        Self { terms: terms.list, is_keywords }
    }

    /// The distinct terms, in the order they were typed. Empty if the text had no word.
    pub fn terms(&self) -> &[QueryTerm] {
        &self.terms
    }

    /// Whether it has so few words, stop words aside, that it names a thing rather than describes a need.
    pub fn is_keywords(&self) -> bool {
        self.is_keywords
    }
}

/// The words of a query that are meant as code. The fewer words it has, the likelier each one is.
fn identifiers(text: &str) -> impl Iterator<Item = Name<'_>> {
    let word_count = text.split_whitespace().count();
    let is_alone = word_count == 1;
    // The question mark in `what is ->>?` is not part of the operator.
    let text = text.strip_suffix('?').filter(|rest| !is_alone && !rest.ends_with([' ', '?'])).unwrap_or(text);
    text.split_whitespace().filter_map(move |word| {
        Name::of(word).filter(|name| {
            let may_be_code = name.is_capitals() || name.is_operator();
            name.is_identifier()
                || is_alone
                || word.starts_with('`')
                || may_be_code && word_count <= MOST_KEYWORDS
        })
    })
}

#[derive(Default)]
struct Terms {
    list: Vec<QueryTerm>,
    places: FxHashMap<String, usize>,
}

impl Terms {
    /// The term for `word`, which is added without weight if it is new.
    fn entry(&mut self, word: &str, kind: TermKind) -> &mut QueryTerm {
        let place = *self.places.entry(stem(word).into_owned()).or_insert_with_key(|text| {
            let (text, word) = (text.clone(), word.to_owned());
            self.list.push(QueryTerm { text, word, weight: 0.0, kind, is_identifier: false });
            self.list.len() - 1
        });
        let term = &mut self.list[place];
        term.kind = term.kind.min(kind);
        term
    }

    fn add_identifier(&mut self, name: Name) {
        // The last word of an identifier is the one that joins all its parts.
        let mut whole = None;
        words(&format!("`{}`", name.text), |word| whole = Some((word.text.to_owned(), word.kind)));
        let Some((whole, kind)) = whole.filter(|(_, kind)| !matches!(kind, Kind::Character | Kind::Pair))
        else {
            return;
        };
        let term = self.entry(&whole, if kind == Kind::Joined { TermKind::Joined } else { TermKind::Word });
        (term.weight, term.is_identifier) = (term.weight.max(1.0), true);

        // `app.run_server` is probably defined as `Flask.run_server`.
        let last_part = name.with_shorter_paths().nth(1).filter(|last| last.is_identifier());
        let spellings: Vec<_> = [name].into_iter().chain(last_part).flat_map(Name::spellings).collect();
        let definitions = [Prominence::Section, Prominence::Entry]
            .into_iter()
            .flat_map(|prominence| spellings.iter().map(move |name| definition_term(name, prominence)));
        for (rank, term) in (0..).zip(definitions) {
            self.entry(&term, TermKind::Definition { rank }).weight = GUESS_WEIGHT;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            ("\"(),", ""),
            ("what does ??= do?", "??=:1"),
            ("%", "%:1"),
            ("push --force", "push:1 forc:1 --force:1"),
        ] {
            let query = Query::parse(text);
            let terms = query.terms().iter().filter(|term| term.kind <= TermKind::Joined);
            let terms: Vec<_> = terms.map(|term| format!("{}:{}", term.text, term.weight)).collect();
            assert_eq!(terms.join(" "), expected, "{text}");
        }
    }

    #[test]
    fn identifiers_are_looked_for_whole_and_by_their_definitions() {
        for (text, wholes, sections) in [
            ("how do I read JSON from a file", "", ""),
            ("DEBUG", "debug", "DEBUG debug"),
            ("why does bulk_create skip my signal handlers", "", ""),
            ("does bulk_create call save()", "save bulkcreat", "bulk_create save"),
            ("what is ->>?", "->>", "->>"),
            ("app.run_server flat=True", "app.runserver", "app.run_server run_server"),
        ] {
            let query = Query::parse(text);
            let terms = query.terms().iter();
            let mut found: Vec<_> =
                terms.clone().filter(|term| term.is_identifier).map(|term| &*term.text).collect();
            found.sort_by_key(|term| term.len());
            assert_eq!(found.join(" "), wholes);
            let found: Vec<_> = terms.filter_map(|term| term.text.strip_prefix("section ")).collect();
            assert_eq!(found.join(" "), sections);
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_a_query(text in r"(\PC|[aZ_.:` (?*-]){0,40}") {
            assert!(Query::parse(&text).terms().iter().all(|term| term.weight > 0.0 && !term.text.is_empty()));
        }
    }
}
