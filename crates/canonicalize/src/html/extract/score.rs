//! The second stage of a pass: score the ancestors of paragraphs, and gather the best with its siblings.
//!
//! Ties and thresholds depend on rounding, so the arithmetic keeps Readability's order of operations.

use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::Tree;
use super::{Strictness, hints};
use crate::html::dom::Tag::*;
use crate::html::dom::{Dom, NodeId};
use crate::{Error, js};

const MIN_PARAGRAPH: u32 = 25;
const SCORED_ANCESTORS: usize = 5;
const RANKED: usize = 5;
/// An ancestor wins if it holds this many of the runners-up.
const MIN_RIVALS: usize = 3;

pub type Scores = FxHashMap<NodeId, f64>;

/// What a pass took from the body.
pub struct Selection {
    pub container: NodeId,
    /// The element made to hold the whole body, if no candidate stood out.
    whole_body: Option<NodeId>,
}

impl Selection {
    /// Puts the content in Readability's page element; returns the container.
    pub fn wrap(self, dom: &mut Dom) -> NodeId {
        let page = self.whole_body.unwrap_or_else(|| {
            let page = dom.create_element(Div);
            dom.move_children(self.container, page);
            dom.append(self.container, page);
            page
        });
        let id = dom.store("readability-page-1");
        dom.set_attribute(page, "id", id);
        self.container
    }
}

pub fn select(
    tree: &mut Tree,
    scores: &mut Scores,
    paragraphs: &[NodeId],
    body: NodeId,
    strictness: Strictness,
) -> Result<Selection, Error> {
    let mut scorer = Scorer { tree, scores, strictness };
    let candidates = scorer.score_ancestors(paragraphs);
    let ranking = scorer.rank(&candidates)?;
    let best = ranking.first().filter(|&&(best, _)| best != body).map(|_| scorer.widen(&ranking));
    let container = scorer.tree.create_element(Div);
    let Some(best) = best else {
        let whole_body = tree.create_element(Div);
        tree.move_children(body, whole_body);
        tree.append(container, whole_body);
        return Ok(Selection { container, whole_body: Some(whole_body) });
    };
    for sibling in scorer.with_related_siblings(best) {
        if !matches!(tree[sibling].html_tag(), Article | Div | Ol | P | Section | Ul) {
            tree.rename(sibling, Div);
        }
        tree.append(container, sibling);
    }
    Ok(Selection { container, whole_body: None })
}

struct Scorer<'a> {
    tree: &'a mut Tree,
    scores: &'a mut Scores,
    strictness: Strictness,
}

impl Scorer<'_> {
    /// An element's score, which starts from its tag, class and id.
    fn score(&mut self, element: NodeId) -> &mut f64 {
        self.scores.entry(element).or_insert_with(|| {
            let by_tag = match self.tree[element].html_tag() {
                Div => 5.0,
                Blockquote | Pre | Td => 3.0,
                Address | Dd | Dl | Dt | Form | Li | Ol | Ul => -3.0,
                H1 | H2 | H3 | H4 | H5 | H6 | Th => -5.0,
                _ => 0.0,
            };
            by_tag + self.strictness.weight(self.tree, element)
        })
    }

    /// Returns the elements that were scored for the first time, in that order.
    fn score_ancestors(&mut self, paragraphs: &[NodeId]) -> Vec<NodeId> {
        let mut candidates = Vec::new();
        for &paragraph in paragraphs {
            let text = self.tree.measure(paragraph).text;
            if text.collapsed < MIN_PARAGRAPH {
                continue;
            }
            let points = f64::from(2 + text.commas + (text.collapsed / 100).min(3));
            let mut node = paragraph;
            for level in 0..SCORED_ANCESTORS {
                let has_element_parent =
                    |&node: &NodeId| self.tree[node].parent.is_some_and(|it| it != NodeId::DOCUMENT);
                let Some(ancestor) = self.tree[node].parent.filter(has_element_parent) else { break };
                let known = self.scores.len();
                *self.score(ancestor) += points / if level < 2 { level + 1 } else { level * 3 } as f64;
                if self.scores.len() > known {
                    candidates.push(ancestor);
                }
                node = ancestor;
            }
        }
        candidates
    }

    /// Scales each score by the share of text outside links; returns the best, earliest first among equals.
    fn rank(&mut self, candidates: &[NodeId]) -> Result<Vec<(NodeId, f64)>, Error> {
        let mut ranking: Vec<(NodeId, f64)> = Vec::with_capacity(RANKED + 1);
        for &candidate in candidates {
            let score = *self.score(candidate) * (1.0 - self.tree.link_density(candidate));
            *self.score(candidate) = score;
            let place = ranking.iter().position(|&(_, other)| score > other).unwrap_or(ranking.len());
            ranking.insert(place, (candidate, score));
            ranking.truncate(RANKED);
            self.tree.budget.check()?;
        }
        Ok(ranking)
    }

    fn ancestors_in_body(&self, element: NodeId) -> Vec<NodeId> {
        let is_inside = |&node: &NodeId| !matches!(self.tree[node].html_tag(), Body | Html);
        self.tree.ancestors(element).take_while(is_inside).collect()
    }

    /// Climbs from the best candidate to an ancestor that holds more of the article.
    fn widen(&mut self, ranking: &[(NodeId, f64)]) -> NodeId {
        let (mut best, best_score) = ranking[0];
        let rivals = ranking[1..].iter().filter(|&&(_, score)| score / best_score >= 0.75);
        let lineages: Vec<FxHashSet<NodeId>> =
            rivals.map(|&(rival, _)| self.tree.ancestors(rival).collect()).collect();
        let holds_rivals =
            |node: &NodeId| lineages.iter().filter(|it| it.contains(node)).count() >= MIN_RIVALS;
        best = self.ancestors_in_body(best).into_iter().find(holds_rivals).unwrap_or(best);

        let mut last_score = *self.score(best);
        let threshold = last_score / 3.0;
        for ancestor in self.ancestors_in_body(best) {
            match self.scores.get(&ancestor) {
                None => {}
                Some(&score) if score < threshold => break,
                Some(&score) if score > last_score => {
                    best = ancestor;
                    break;
                }
                Some(&score) => last_score = score,
            }
        }

        let wrappers = self.ancestors_in_body(best).into_iter();
        wrappers.take_while(|&parent| self.tree.measure(parent).children == 1).last().unwrap_or(best)
    }

    fn with_related_siblings(&mut self, best: NodeId) -> Vec<NodeId> {
        let share = *self.score(best) * 0.2;
        let class = hints::class(self.tree, best).map(str::to_owned);
        let parent = self.tree[best].parent;
        let mut siblings: Vec<NodeId> =
            parent.into_iter().flat_map(|it| self.tree.child_elements(it)).collect();
        siblings.retain(|&sibling| {
            let bonus = if class.is_some() && hints::class(self.tree, sibling) == class.as_deref() {
                share
            } else {
                0.0
            };
            sibling == best
                || self.scores.get(&sibling).is_some_and(|score| score + bonus >= share.max(10.0))
                || (self.tree[sibling].html_tag() == P && self.reads_as_prose(sibling))
        });
        siblings
    }

    fn reads_as_prose(&mut self, paragraph: NodeId) -> bool {
        match (self.tree.text_length(paragraph), self.tree.link_density(paragraph)) {
            (81.., link_density) => link_density < 0.25,
            (1..=79, 0.0) => {
                let text = js::squeeze(&self.tree.text_content(paragraph));
                text.ends_with('.') || text.contains(". ")
            }
            _ => false,
        }
    }
}
