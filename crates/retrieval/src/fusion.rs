//! Reciprocal rank fusion of the two arms' chunks.

use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_text::TermKind;

use crate::lexical::Match;
use crate::question::Question;
use crate::vector_arm::Hit;
use crate::{Ranks, SearchConfig};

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
    /// The share of the query's words that it holds, by their rarity.
    pub coverage: f64,
    /// Its cosine with the query, or 0 if the vector arm did not find it.
    pub similarity: f64,
}

/// Orders the chunks of both arms. The order depends on nothing else, so paging through it is stable.
pub(crate) fn fuse(
    question: &Question,
    lexical: &[Match],
    vector: &[Hit],
    config: &SearchConfig,
) -> Vec<Fused> {
    // Of pages with one content, the one that was stored first stands for all.
    let mut originals: FxHashMap<i64, i64> = FxHashMap::default();
    let pages = lexical.iter().map(|chunk| (chunk.content_key, chunk.document_id));
    for (content, page) in pages.chain(vector.iter().map(|chunk| (chunk.content_key, chunk.document_id))) {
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
    let vector = vector.iter().filter(|it| is_new_hit(it.content_key, it.document_id, it.digest));

    let share = |rank: usize| 1.0 / (config.rrf_k + rank as f64);
    let mut chunks: FxHashMap<(i64, i64), Fused> = FxHashMap::default();
    // The chunks that hold the query's rarest identifier are a third ranking. Neither arm tells a namesake from it.
    let identifier = rarest_identifier(question);
    let mut holding_identifier = 0;
    for (rank, chunk) in (1..).zip(&lexical) {
        let mut score = share(rank);
        if identifier.is_some_and(|identifier| chunk.held.contains(&identifier)) {
            holding_identifier += 1;
            score += share(holding_identifier);
        }
        let fused = Fused {
            document_id: chunk.document_id,
            digest: chunk.digest,
            ranks: Ranks { lexical: Some(rank), vector: None },
            score,
            precedence: definition_precedence(question, chunk),
            coverage: coverage(question, chunk),
            similarity: 0.0,
        };
        chunks.insert((chunk.document_id, chunk.digest), fused);
    }
    for (rank, &Hit { document_id, digest, similarity, .. }) in (1..).zip(vector) {
        let chunk =
            chunks.entry((document_id, digest)).or_insert(Fused { document_id, digest, ..Fused::default() });
        (chunk.ranks.vector, chunk.similarity) = (Some(rank), similarity);
        chunk.score += share(rank);
    }
    let mut chunks: Vec<_> = chunks.into_values().collect();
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

fn coverage(question: &Question, chunk: &Match) -> f64 {
    let (mut held, mut all) = (0.0, 0.0);
    for (_, key) in question.terms().filter(|(term, _)| term.kind == TermKind::Word) {
        let idf = question.frequencies.idf(key);
        all += idf;
        held += if chunk.held.contains(&key) { idf } else { 0.0 };
    }
    if all > 0.0 { held / all } else { 1.0 }
}
