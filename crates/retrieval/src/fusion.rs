//! Reciprocal rank fusion of the two arms' chunks, and the judgment of how well each matches.

use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_text::TermKind;

use crate::Ranks;
use crate::lexical::Match;
use crate::question::Question;
use crate::vector_arm::Nearest;

/// The vector arm's weight for a chunk that it finds near. The model ranks those better than BM25 does.
const NEAR_WEIGHT: f64 = 1.5;
/// The reranker weighs as much as both arms.
pub(crate) const RERANKER_WEIGHT: f64 = 1.0 + NEAR_WEIGHT;

/// No chunk has every word of a long query, so as much weight as this many of its rarest words counts as all.
const WORDS_TO_COVER: usize = 6;
/// A chunk with this share of the query's words is a strong match, however far its vector is.
const FULL_COVERAGE: f64 = 0.95;
/// And with this share, if there are no vectors to ask.
const ENOUGH_COVERAGE: f64 = 0.6;
/// How much of the way from the weak cosine to 1 the difference between none and all of the words is worth.
const COVERAGE_WORTH: f64 = 0.4;
/// The weak cosine is right for indexes of at least this many chunks.
const LARGE_INDEX_CHUNKS: f64 = 5000.0;

/// A chunk in the fused order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fused {
    pub document_id: i64,
    pub digest: i64,
    pub ranks: Ranks,
    /// The sum of its shares of the rankings.
    pub score: f64,
    /// Above 0 if it is the very thing that the query names. A higher one comes first, whatever the score.
    pub precedence: u8,
    /// Whether its words and its meaning are close enough to the query's for it to be a likely answer.
    is_close: bool,
}

impl Fused {
    pub fn is_weak(&self) -> bool {
        self.precedence == 0 && !self.is_close
    }
}

/// What a place in a ranking adds to a score.
pub(crate) fn share(rank: usize, rrf_k: f64) -> f64 {
    1.0 / (rrf_k + rank as f64)
}

/// Orders the chunks of both arms. The order depends on nothing else, so paging through it is stable.
pub(crate) fn fuse(question: &Question, lexical: &[Match], nearest: &Nearest, rrf_k: f64) -> Vec<Fused> {
    // Of pages with one content, the one that was stored first stands for all.
    let mut originals: FxHashMap<i64, i64> = FxHashMap::default();
    let pages = lexical.iter().map(|chunk| (chunk.content_key, chunk.document_id));
    for (content, page) in
        pages.chain(nearest.hits.iter().map(|chunk| (chunk.content_key, chunk.document_id)))
    {
        originals.entry(content).and_modify(|first| *first = page.min(*first)).or_insert(page);
    }
    // A chunk can come twice: from two indexes, or from a page that repeats itself.
    let first_sight = || {
        let (mut seen, originals) = (FxHashSet::default(), &originals);
        move |content: i64, page: i64, digest: i64| originals[&content] == page && seen.insert((page, digest))
    };
    let (mut is_new_match, mut is_new_hit) = (first_sight(), first_sight());
    let lexical: Vec<_> =
        lexical.iter().filter(|it| is_new_match(it.content_key, it.document_id, it.digest)).collect();
    let vector = nearest.hits.iter().filter(|it| is_new_hit(it.content_key, it.document_id, it.digest));

    // Each chunk, and the share of the query's words that it holds.
    let mut chunks: FxHashMap<(i64, i64), (Fused, f64)> = FxHashMap::default();
    // The chunks that hold the query's rarest identifier are a third ranking. Neither arm tells a namesake from it.
    let (identifier, mut holding_identifier) = (rarest_identifier(question), 0);
    let enough = if nearest.hits.is_empty() { ENOUGH_COVERAGE } else { FULL_COVERAGE };
    let coverage_of = coverage(question);
    for (rank, chunk) in (1..).zip(&lexical) {
        let (mut score, coverage) = (share(rank, rrf_k), coverage_of(chunk));
        if identifier.is_some_and(|identifier| chunk.held.contains(&identifier)) {
            holding_identifier += 1;
            score += share(holding_identifier, rrf_k);
        }
        let fused = Fused {
            document_id: chunk.document_id,
            digest: chunk.digest,
            ranks: Ranks { lexical: Some(rank), vector: None },
            score,
            precedence: definition_precedence(question, chunk),
            is_close: coverage >= enough,
        };
        chunks.insert((chunk.document_id, chunk.digest), (fused, coverage));
    }
    // Where words were not searched for, they count neither for a chunk nor against it.
    let unknown_coverage = if lexical.is_empty() { 0.5 } else { 0.0 };
    let leniency = leniency(question.frequencies.chunks);
    for (rank, hit) in (1..).zip(vector) {
        let unranked = Fused { document_id: hit.document_id, digest: hit.digest, ..Fused::default() };
        let (chunk, coverage) =
            chunks.entry((hit.document_id, hit.digest)).or_insert((unranked, unknown_coverage));
        let margin = (hit.similarity - nearest.weak_similarity) / (1.0 - nearest.weak_similarity);
        chunk.ranks.vector = Some(rank);
        chunk.score += share(rank, rrf_k) * if margin >= 0.0 { NEAR_WEIGHT } else { 1.0 };
        chunk.is_close |= margin + COVERAGE_WORTH * (*coverage - 0.5 + leniency) >= 0.0;
    }
    let mut chunks: Vec<_> = chunks.into_values().map(|(chunk, _)| chunk).collect();
    sort(&mut chunks);

    // A page whose title is the query goes first, with its best chunk.
    let mut titled: FxHashMap<_, _> = lexical
        .iter()
        .filter_map(|chunk| Some((chunk.document_id, title_precedence(question, chunk)?)))
        .collect();
    for chunk in &mut chunks {
        chunk.precedence += titled.remove(&chunk.document_id).unwrap_or_default();
    }
    sort(&mut chunks);
    chunks
}

/// From 1 for an index of one chunk to 0 for a large one. A small index lacks most words by chance, and has few
/// chunks that could be near by chance, so less is asked of its matches.
fn leniency(chunks: i64) -> f64 {
    (1.0 - (chunks.max(1) as f64).log(LARGE_INDEX_CHUNKS)).max(0.0)
}

pub(crate) fn sort(chunks: &mut [Fused]) {
    // Of equal scores, the chunk with the query's own words wins.
    let ranks = |chunk: &Fused| (chunk.ranks.lexical.unwrap_or(usize::MAX), chunk.ranks.vector);
    chunks.sort_by(|a, b| {
        b.precedence
            .cmp(&a.precedence)
            .then(b.score.total_cmp(&a.score))
            .then_with(|| ranks(a).cmp(&ranks(b)))
    });
}

/// Above the precedence of any definition.
const TITLE_PRECEDENCE: u8 = 10;

fn title_precedence(question: &Question, chunk: &Match) -> Option<u8> {
    match question.title_key? {
        typed if typed == chunk.title_key => Some(2 * TITLE_PRECEDENCE),
        typed if typed == chunk.name_key => Some(TITLE_PRECEDENCE),
        _ => None,
    }
}

/// Above 0 if the query is a few keywords, and the chunk defines one of them and holds all the rest.
fn definition_precedence(question: &Question, chunk: &Match) -> u8 {
    let (mut precedence, mut lacks_word) = (0, false);
    for (term, key) in question.terms().filter(|_| question.query.is_keywords()) {
        match (term.kind, chunk.held.contains(&key)) {
            (TermKind::Definition { rank }, true) => precedence = precedence.max(TITLE_PRECEDENCE - 1 - rank),
            (TermKind::Word, false) => lacks_word = true,
            _ => {}
        }
    }
    if lacks_word { 0 } else { precedence }
}

fn rarest_identifier(question: &Question) -> Option<i64> {
    let identifiers = question.terms().filter(|(term, _)| term.is_identifier).map(|(_, key)| key);
    identifiers
        .filter(|&key| question.frequencies.holding(key) > 0)
        .min_by_key(|&key| question.frequencies.holding(key))
}

/// Gives the share of the query's words and identifiers that a chunk holds, by their rarity.
fn coverage(question: &Question) -> impl Fn(&Match) -> f64 {
    let words = question.terms().filter(|(term, _)| term.kind == TermKind::Word || term.is_identifier);
    let mut idfs: Vec<_> = words.map(|(_, key)| (question.frequencies.idf(key), key)).collect();
    idfs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let full: f64 = idfs.iter().take(WORDS_TO_COVER).map(|(idf, _)| idf).sum();
    move |chunk| {
        let held: f64 = idfs.iter().filter(|(_, key)| chunk.held.contains(key)).map(|(idf, _)| idf).sum();
        if full > 0.0 { (held / full).min(1.0) } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector_arm::Hit;

    /// Pages of one chunk each. Every match holds the query's first `words` words.
    fn fused(query: &str, matches: &[(i64, usize)], hits: &[(i64, f64)]) -> Vec<(i64, bool)> {
        let mut question = Question::new(query);
        question.frequencies.chunks = 100_000;
        let found = |&(page, words): &(i64, usize)| Match {
            document_id: page,
            content_key: page % 100,
            held: question.keys[..words].to_vec(),
            ..Match::default()
        };
        let near = |&(page, similarity): &(i64, f64)| Hit {
            document_id: page,
            digest: 0,
            content_key: page % 100,
            similarity,
        };
        let nearest = Nearest { hits: hits.iter().map(near).collect(), weak_similarity: 0.5 };
        let chunks = fuse(&question, &matches.iter().map(found).collect::<Vec<_>>(), &nearest, 10.0);
        chunks.iter().map(|chunk| (chunk.document_id, chunk.is_weak())).collect()
    }

    #[test]
    fn agreement_wins_and_a_near_vector_outweighs_words() {
        let (query, matches) = ("red green blue pink", [(1, 4), (2, 1), (3, 1)]);
        assert_eq!(
            fused(query, &matches, &[(4, 0.7), (3, 0.1)]),
            [(3, true), (4, false), (1, false), (2, true)]
        );
        assert_eq!(fused(query, &matches, &[(4, 0.4)]), [(1, false), (4, true), (2, true), (3, true)]);
    }

    #[test]
    fn words_and_meaning_make_up_for_each_other() {
        let found = fused("red green blue pink", &[(1, 3), (2, 1)], &[(1, 0.47), (2, 0.53)]);
        assert_eq!(found, [(2, true), (1, false)]);
    }

    #[test]
    fn the_first_stored_copy_stands_for_the_others() {
        assert_eq!(fused("red green", &[(101, 2), (1, 2)], &[(201, 0.9)]), [(1, false)]);
    }
}
