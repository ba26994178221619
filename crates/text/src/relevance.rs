//! The terms by which a chunk is found, and a ranking of one page's chunks that needs no index.

use rustc_hash::FxHashMap;

use crate::analyser::{Analyser, word_pairs};
use crate::chunker::Chunk;
use crate::markup::plain;
use crate::query::Query;

/// The customary constants of BM25.
const K1: f64 = 1.2;
const B: f64 = 0.75;
/// A table's header is repeated for each of its chunks, so a runaway one is cut.
const LONGEST_HEADER: usize = 400;

impl Chunk {
    /// Calls `visit` with every occurrence of every term, and returns the chunk's length for BM25.
    ///
    /// Besides its own words, a chunk has those of its page's title, its headings and its table's header.
    pub fn terms(
        &self,
        markdown: &str,
        title: Option<&str>,
        analyser: &mut Analyser,
        mut visit: impl FnMut(&str),
    ) -> u32 {
        let text = &markdown[self.start..self.end];
        let headings = self.headings.iter().map(String::as_str).filter(|heading| Some(*heading) != title);
        let header = self.table_header.clone().map(|header| &markdown[header]);
        let header = header.map(|header| &header[..header.floor_char_boundary(LONGEST_HEADER)]);
        self.definitions.iter().for_each(|term| visit(term));
        // The rest of a title, after a dash or a bar, is the site's name.
        let names = title.map(name_of).into_iter().chain(self.headings.last().map(String::as_str));
        names.for_each(|name| word_pairs(name, &mut visit));
        // A word of the title counts twice, as it says more about a page than any other.
        let texts = [title, title, header, Some(text)].into_iter().flatten().chain(headings);
        let length: u32 = texts.map(|text| analyser.terms(text, &mut visit)).sum();
        // BM25 marks long chunks down, and a list of links names many topics without explaining any.
        if is_mostly_links(text) { 4 * length } else { length }
    }
}

const TITLE_SEPARATORS: [&str; 7] = [" - ", " – ", " — ", " | ", " · ", " • ", " :: "];

/// The `Logs` of the title `Logs - Acme Docs`.
pub fn name_of(title: &str) -> &str {
    let end = TITLE_SEPARATORS.iter().filter_map(|separator| title.find(separator)).min();
    &title[..end.unwrap_or(title.len())]
}

/// The `Acme Docs` of the title `Logs - Guide - Acme Docs`.
pub fn site_of(title: &str) -> Option<&str> {
    let endings = TITLE_SEPARATORS.iter().filter_map(|separator| title.rsplit_once(separator));
    endings.map(|(_, ending)| ending).min_by_key(|ending| ending.len())
}

/// Whether links make up nearly all of a text, as in a table of contents.
fn is_mostly_links(markdown: &str) -> bool {
    let mut pieces = markdown.split("](");
    let (mut unlinked, mut links) = (String::new(), 0);
    let mut before = pieces.next().unwrap_or_default();
    for piece in pieces {
        unlinked += before.rsplit_once('[').map_or(before, |(outside, _label)| outside);
        before = piece.split_once(')').map_or(piece, |(_target, after)| after);
        links += 1;
    }
    unlinked += before;
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphabetic()).count();
    links >= 3 && 3 * letters(&unlinked) < letters(&plain(markdown))
}

/// The places in `chunks` of those that hold a term of the query, best first by BM25 within the page.
pub fn best_chunks(markdown: &str, chunks: &[Chunk], query: &Query) -> Vec<usize> {
    let places: FxHashMap<_, _> = query.terms().iter().map(|term| term.text.as_str()).zip(0..).collect();
    let (mut analyser, mut holding) = (Analyser::default(), vec![0.0; places.len()]);
    let count_terms = |chunk: &Chunk| {
        let mut counts: FxHashMap<usize, f64> = FxHashMap::default();
        let length = chunk.terms(markdown, None, &mut analyser, |term| {
            if let Some(&place) = places.get(term) {
                *counts.entry(place).or_default() += 1.0;
            }
        });
        counts.keys().for_each(|&place| holding[place] += 1.0);
        (f64::from(length), counts)
    };
    let counted: Vec<_> = chunks.iter().map(count_terms).collect();
    let total = chunks.len() as f64;
    let average = (counted.iter().map(|(length, _)| length).sum::<f64>() / total).max(1.0);
    let score = |(length, counts): &(f64, FxHashMap<usize, f64>)| {
        let term_score = |(&place, count): (&usize, &f64)| {
            let weight = query.terms()[place].weight * idf(total, holding[place]);
            weight * count / (count + K1 * (1.0 - B + B * length / average))
        };
        counts.iter().map(term_score).sum::<f64>()
    };
    let scores: Vec<_> = counted.iter().map(score).collect();
    let mut best: Vec<_> = (0..chunks.len()).filter(|&place| scores[place] > 0.0).collect();
    best.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    best
}

/// BM25's weight for a term that `holding` of all `chunks` hold.
pub fn idf(chunks: f64, holding: f64) -> f64 {
    (1.0 + (chunks - holding + 0.5) / (holding + 0.5)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chunk;

    fn best<'a>(markdown: &'a str, query: &str) -> Vec<&'a str> {
        let chunks = chunk(markdown, &[], 100);
        let best = best_chunks(markdown, &chunks, &Query::parse(query));
        best.into_iter().filter_map(|place| markdown[chunks[place].start..].lines().next()).collect()
    }

    #[test]
    fn a_definition_comes_before_a_mention() {
        let markdown = "# Notes\n\nSet max_age; max_age matters.\n\n# max_age\n\nHow long it is kept.\n\n# Other\n\nText";
        assert_eq!(best(markdown, "max_age"), ["# max_age", "# Notes"]);
    }

    #[test]
    fn a_definition_comes_before_a_tutorial() {
        let markdown = "# A shortcut: `save_all()`\n\nUse it.\n\n# `save_all()`\n\nUse it.";
        let query = Query::parse("save_all");
        let rank_of =
            |chunk: &Chunk| query.terms().iter().position(|term| chunk.definitions.contains(&term.text));
        let chunks = chunk(markdown, &[], 100);
        assert!(rank_of(&chunks[1]).unwrap() < rank_of(&chunks[0]).unwrap());
    }

    #[test]
    fn a_heading_with_the_words_in_their_order_comes_first() {
        let markdown = "# Timeouts on request\n\nSome text\n\n# Request timeouts\n\nSome more text";
        assert_eq!(best(markdown, "set a request timeout"), ["# Request timeouts", "# Timeouts on request"]);
    }

    #[test]
    fn an_explanation_comes_before_a_list_of_links() {
        let markdown = "# A\n\n- [Caching](/a)\n- [Views](/b)\n- [Forms](/c)\n\n# B\n\nCaching keeps pages ready for later requests.";
        assert_eq!(best(markdown, "caching"), ["# B", "# A"]);
    }
}
