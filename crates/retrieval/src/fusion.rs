//! Reciprocal rank fusion of the two arms' pages.

use rustc_hash::FxHashMap;

use crate::arms::Hit;
use crate::{Ranks, SearchConfig};

/// A chunk of average length that holds half of the query's weight has this strength.
const STRONG_BM25: f64 = 0.5;

/// A page in the fused order.
#[derive(Clone, Debug)]
pub(crate) struct Fused {
    /// From the arm that placed the page higher; its chunk is the passage.
    pub hit: Hit,
    pub ranks: Ranks,
    pub score: f64,
    pub is_weak: bool,
}

/// Orders the pages of both arms. The order depends on nothing else, so paging through it is stable.
pub(crate) fn fuse(lexical: &[Hit], vector: &[Hit], config: &SearchConfig) -> Vec<Fused> {
    let share = |rank: usize| 1.0 / (config.rrf_k + rank as f64);
    let mut pages = FxHashMap::default();
    for (rank, &hit) in (1..).zip(lexical) {
        // A page whose title is the query goes first: each step of the match is worth topping both arms.
        let for_title = f64::from(hit.title_match) * 2.0 * share(1);
        let ranks = Ranks { lexical: Some(rank), vector: None };
        let is_weak = hit.strength < STRONG_BM25 && hit.title_match == 0;
        pages.insert(hit.content_key, Fused { hit, ranks, score: share(rank) + for_title, is_weak });
    }
    for (rank, &hit) in (1..).zip(vector) {
        let unranked = Fused { hit, ranks: Ranks::default(), score: 0.0, is_weak: true };
        let page = pages.entry(hit.content_key).or_insert(unranked);
        if page.hit.title_match == 0 && page.ranks.lexical.is_some_and(|lexical| rank < lexical) {
            page.hit = hit;
        }
        page.ranks.vector = Some(rank);
        page.score += share(rank);
        page.is_weak &= config.weak_similarity.is_some_and(|weak| hit.strength < weak);
    }
    let mut pages: Vec<_> = pages.into_values().collect();
    // Equal scores have their ranks swapped between the arms. The page with the query's own words wins.
    let lexical_rank = |page: &Fused| page.ranks.lexical.unwrap_or(usize::MAX);
    pages.sort_by(|a, b| b.score.total_cmp(&a.score).then(lexical_rank(a).cmp(&lexical_rank(b))));
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hit(page: i64, digest: i64, strength: f64) -> Hit {
        Hit { document_id: page, digest, content_key: page, score: strength, strength, title_match: 0 }
    }

    #[test]
    fn agreement_wins_and_the_better_arm_gives_the_passage() {
        let lexical = [hit(1, 10, 0.9), hit(2, 20, 0.1), hit(3, 30, 0.1)];
        let vector = [hit(4, 41, 0.7), hit(3, 31, 0.1)];
        let fused = fuse(&lexical, &vector, &SearchConfig::default());
        let order: Vec<_> = fused.iter().map(|page| (page.hit.digest, page.is_weak)).collect();
        assert_eq!(order, [(31, true), (10, false), (41, false), (20, true)]);
        assert_eq!(fused[0].ranks, Ranks { lexical: Some(3), vector: Some(2) });
        assert_eq!(fused[0].score, 1.0 / 63.0 + 1.0 / 62.0);
    }

    #[test]
    fn the_page_with_the_query_for_a_title_is_first() {
        let lexical = [
            hit(1, 10, 0.9),
            Hit { title_match: 1, ..hit(2, 20, 0.9) },
            Hit { title_match: 2, ..hit(3, 30, 0.9) },
        ];
        let fused = fuse(&lexical, &lexical[..2], &SearchConfig::default());
        assert_eq!(fused.iter().map(|page| page.hit.document_id).collect::<Vec<_>>(), [3, 2, 1]);
    }
}
