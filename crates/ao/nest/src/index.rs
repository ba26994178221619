//! The inverted index, and BM25 over it.
//!
//! A posting and its document's entry for the term point at each other. So postings need no order, and adding
//! or removing a document touches only its own terms, however long their lists are.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wuzzy_ao_page::Page;
use wuzzy_text::{Analyser, Query};

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// How many words of the body a word of the title counts as.
const TITLE_WEIGHT: u32 = 2;
/// Memory, with the slack of growing tables: for a posting and its entry, and for a term beside its text.
const POSTING_BYTES: usize = 36;
const TERM_BYTES: usize = 160;

/// A document's place in the nest's tables. It is used again once the document is gone.
pub(crate) type Slot = usize;

#[derive(Default)]
pub(crate) struct Index {
    analyser: Analyser,
    terms: Terms,
    /// Each slot's distinct terms.
    entries: Vec<Vec<Entry>>,
    /// Each slot's length, as BM25 counts it.
    lengths: Vec<u32>,
    documents: usize,
    postings: usize,
    total_length: u64,
}

#[derive(Default)]
struct Terms {
    numbers: FxHashMap<Arc<str>, usize>,
    by_number: Vec<Term>,
    vacant: Vec<usize>,
    bytes: usize,
}

#[derive(Default)]
struct Term {
    text: Arc<str>,
    postings: Vec<Posting>,
}

struct Posting {
    slot: Slot,
    frequency: u32,
    /// Where this term is among the document's entries.
    entry: usize,
}

struct Entry {
    term: usize,
    /// Where this document is among the term's postings.
    posting: usize,
    /// The offset of its first use in the markdown, or [`NOT_IN_BODY`].
    first_at: usize,
}

const NOT_IN_BODY: usize = usize::MAX;

/// A term of a query that some document has.
pub(crate) struct Wanted {
    term: usize,
    weight: f64,
}

impl Index {
    pub(crate) fn total_length(&self) -> u64 {
        self.total_length
    }

    pub(crate) fn average_length(&self) -> f64 {
        self.total_length as f64 / self.documents.max(1) as f64
    }

    pub(crate) fn bytes(&self) -> usize {
        self.postings * POSTING_BYTES + self.terms.bytes
    }

    /// Indexes a page in an empty slot.
    pub(crate) fn add(&mut self, slot: Slot, page: &Page) {
        let (mut entries, mut length) = (Vec::with_capacity(page.markdown.len() / 12), 0);
        let fields = [
            (Some(&page.markdown), 1, true),
            (page.title.as_ref(), TITLE_WEIGHT, false),
            (page.description.as_ref(), 1, false),
        ];
        for (text, weight, is_body) in fields {
            let words = self.analyser.terms_at(text.map_or("", String::as_str), |text, at| {
                let term = self.terms.number(text);
                let postings = &mut self.terms.by_number[term].postings;
                match postings.last_mut() {
                    Some(last) if last.slot == slot => last.frequency += weight,
                    _ => {
                        entries.push(Entry {
                            term,
                            posting: postings.len(),
                            first_at: if is_body { at } else { NOT_IN_BODY },
                        });
                        postings.push(Posting { slot, frequency: weight, entry: entries.len() - 1 });
                    }
                }
            });
            length += words * weight;
        }
        entries.shrink_to_fit();
        self.documents += 1;
        self.postings += entries.len();
        self.total_length += u64::from(length);
        if slot >= self.entries.len() {
            self.entries.resize_with(slot + 1, Vec::new);
            self.lengths.resize(slot + 1, 0);
        }
        (self.entries[slot], self.lengths[slot]) = (entries, length);
    }

    /// Empties a slot that is in use.
    pub(crate) fn remove(&mut self, slot: Slot) {
        let entries = std::mem::take(&mut self.entries[slot]);
        for entry in &entries {
            let postings = &mut self.terms.by_number[entry.term].postings;
            postings.swap_remove(entry.posting);
            if let Some(moved) = postings.get(entry.posting) {
                self.entries[moved.slot][moved.entry].posting = entry.posting;
            }
            if postings.is_empty() {
                self.terms.forget(entry.term);
            } else if postings.len() < postings.capacity() / 4 {
                postings.shrink_to_fit();
            }
        }
        self.documents -= 1;
        self.postings -= entries.len();
        self.total_length -= u64::from(self.lengths[slot]);
    }

    /// The query's terms that are in the index, each weighted by its rarity. A repeated one counts once.
    pub(crate) fn look_up(&self, query: &Query) -> Vec<Wanted> {
        let found = query.terms().iter().filter_map(|wanted| {
            let term = *self.terms.numbers.get(wanted.text.as_str())?;
            let holders = self.terms.by_number[term].postings.len() as f64;
            let rarity = (1.0 + (self.documents as f64 - holders + 0.5) / (holders + 0.5)).ln();
            Some(Wanted { term, weight: wanted.weight.min(1.0) * rarity })
        });
        found.collect()
    }

    /// The score of every document that has any of the terms, in no order.
    pub(crate) fn score(&self, wanted: &[Wanted]) -> Vec<(Slot, f64)> {
        let per_word = K1 * B / self.average_length().max(f64::EPSILON);
        let (mut scores, mut matched) = (vec![0.0; self.lengths.len()], Vec::new());
        for Wanted { term, weight } in wanted {
            for posting in &self.terms.by_number[*term].postings {
                let (score, frequency) = (&mut scores[posting.slot], f64::from(posting.frequency));
                if *score == 0.0 {
                    matched.push(posting.slot);
                }
                let damping = K1 * (1.0 - B) + per_word * f64::from(self.lengths[posting.slot]);
                *score += weight * (K1 + 1.0) * frequency / (frequency + damping);
            }
        }
        matched.into_iter().map(|slot| (slot, scores[slot])).collect()
    }

    /// Where in a document's markdown the weightiest terms first come within `reach` bytes of one another.
    pub(crate) fn best_offset(&self, slot: Slot, wanted: &[Wanted], reach: usize) -> usize {
        let entries = &self.entries[slot];
        let uses: Vec<_> = (wanted.iter())
            .filter_map(|wanted| {
                Some((entries.iter().find(|entry| entry.term == wanted.term)?.first_at, wanted.weight))
            })
            .filter(|(at, _)| *at != NOT_IN_BODY)
            .collect();
        let weight_near = |at: usize| {
            uses.iter()
                .filter(|(other, _)| at.abs_diff(*other) <= reach)
                .map(|(_, weight)| weight)
                .sum::<f64>()
        };
        let merits = uses.iter().map(|&(at, weight)| (at, weight_near(at) + weight));
        merits.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }
}

impl Terms {
    fn number(&mut self, text: &str) -> usize {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.by_number.push(Term::default());
            self.by_number.len() - 1
        });
        let text = Arc::<str>::from(text);
        self.bytes += TERM_BYTES + text.len();
        self.numbers.insert(Arc::clone(&text), number);
        self.by_number[number].text = text;
        number
    }

    fn forget(&mut self, number: usize) {
        let term = std::mem::take(&mut self.by_number[number]);
        self.bytes -= TERM_BYTES + term.text.len();
        self.numbers.remove(&term.text);
        self.vacant.push(number);
    }
}
