//! Finding a page's article, as Readability 0.6.0 does with its default options.
//!
//! The stages run in this order: [`prepare`] and [`metadata`] once; [`prune`], [`score`] and [`clean`] in
//! up to four passes, each more lenient than the last; [`finish`] on the pass that is kept.

mod clean;
mod clutter;
mod css;
mod finish;
mod hints;
mod images;
mod length;
mod measure;
mod metadata;
mod prepare;
mod prune;
mod score;
mod tables;
mod title;

use self::measure::Tree;
use self::metadata::Metadata;
use super::address::Address;
use super::dom::{Dom, NodeId};
use super::parse;
use crate::Error;

/// A pass that finds less text than this is followed by a more lenient one.
const ENOUGH_TEXT: u32 = 500;

pub struct Article {
    pub title: String,
    pub html: String,
}

/// The heuristics that a pass applies.
#[derive(Clone, Copy)]
struct Strictness {
    strip_unlikely: bool,
    weigh_classes: bool,
    remove_clutter: bool,
}

impl Strictness {
    fn weight(self, dom: &Dom, element: NodeId) -> f64 {
        if self.weigh_classes { hints::weight(dom, element) } else { 0.0 }
    }
}

const PASSES: [Strictness; 4] = [
    Strictness { strip_unlikely: true, weigh_classes: true, remove_clutter: true },
    Strictness { strip_unlikely: false, weigh_classes: true, remove_clutter: true },
    Strictness { strip_unlikely: false, weigh_classes: false, remove_clutter: true },
    Strictness { strip_unlikely: false, weigh_classes: false, remove_clutter: false },
];

/// The article of a document, or `None` if no pass finds any text. `reload` gives the document afresh.
pub fn article(
    dom: Dom,
    url: &Address,
    reload: &dyn Fn() -> Result<Dom, Error>,
) -> Result<Option<Article>, Error> {
    let mut tree = prepare::prepare(dom)?;
    let Metadata { title, has_author } = Metadata::read(&tree)?;
    let pruner = prune::Pruner::new(&title, has_author);
    let Some(container) = best_pass(&mut tree, pruner, reload)? else { return Ok(None) };
    finish::finish(&mut tree, container, url)?;
    Ok(Some(Article { title, html: tree.inner_html(container)? }))
}

/// The container of the first pass that finds enough text, or else of the one that finds most.
fn best_pass(
    tree: &mut Tree,
    mut pruner: prune::Pruner,
    reload: &dyn Fn() -> Result<Dom, Error>,
) -> Result<Option<NodeId>, Error> {
    let Some(mut body) = tree.body() else { return Ok(None) };
    // These and the pruner outlive a pass: the body keeps its score, and a byline is removed only once.
    let mut scores = score::Scores::default();
    let (mut best, mut longest) = (None, 0);
    let mut original_html: Option<String> = None;
    for (pass, strictness) in PASSES.into_iter().enumerate() {
        let paragraphs = pruner.prune(tree, strictness)?;
        let selection = score::select(tree, &mut scores, &paragraphs, body, strictness)?;
        clean::clean(tree, selection.container, strictness)?;
        let container = selection.wrap(tree);
        let length = tree.text_length(container);
        if length > longest {
            (best, longest) = (Some(container), length);
        }
        // After the last pass, only a `<base>` in the restored body can still matter.
        let has_base = || original_html.as_ref().is_some_and(|html| html.contains("<base"));
        if length >= ENOUGH_TEXT || (pass + 1 == PASSES.len() && !has_base()) {
            break;
        }
        // The spent body is freed before the next is parsed, or each pass would add a tree.
        tree.clear_children(body);
        let ids = tree.compact(best.into_iter().chain([body]));
        (body, best) = (ids.of_kept(body), best.map(|container| ids.of_kept(container)));
        scores = scores.into_iter().filter_map(|(node, score)| Some((ids.get(node)?, score))).collect();
        let html = match &original_html {
            Some(html) => html,
            None => original_html.insert(prepare::prepare(reload()?)?.body_html()?),
        };
        parse::set_inner_html(tree, body, html)?;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_passes_hold_no_more_than_one_tree() {
        // A body without paragraphs is clutter to every pass but the last.
        let html = "<b>a</b> ".repeat(1000);
        let reload = || parse::document(&html);
        let mut tree = prepare::prepare(reload().unwrap()).unwrap();
        let one_tree = tree.created();
        let best = best_pass(&mut tree, prune::Pruner::new("", false), &reload).unwrap().unwrap();
        assert_eq!(tree.text_content(best), "a ".repeat(1000));
        assert!(tree.created() < one_tree + 10, "{} nodes for {one_tree}", tree.created());
    }
}
