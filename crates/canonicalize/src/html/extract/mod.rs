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
    let Some(body) = tree.body() else { return Ok(None) };
    // These outlive a pass: a byline is removed only once, and the body keeps its score.
    let mut pruner = prune::Pruner::new(&title, has_author);
    let mut scores = score::Scores::default();

    let mut best: Option<(NodeId, u32)> = None;
    let mut original_html: Option<String> = None;
    for (pass, strictness) in PASSES.into_iter().enumerate() {
        let paragraphs = pruner.prune(&mut tree, strictness)?;
        let selection = score::select(&mut tree, &mut scores, &paragraphs, body, strictness)?;
        clean::clean(&mut tree, selection.container, strictness)?;
        let container = selection.wrap(&mut tree);
        let length = tree.text_length(container);
        if length > best.map_or(0, |(_, longest)| longest) {
            best = Some((container, length));
        }
        if length >= ENOUGH_TEXT {
            break;
        }
        let html = match &original_html {
            Some(html) => html,
            None => original_html.insert(prepare::prepare(reload()?)?.body_html()?),
        };
        // After the last pass, only a `<base>` in the restored body can still matter.
        if pass + 1 < PASSES.len() || html.contains("<base") {
            tree.reset();
            parse::set_inner_html(&mut tree, body, html)?;
        }
    }
    let Some((container, _)) = best else { return Ok(None) };
    finish::finish(&mut tree, container, url)?;
    Ok(Some(Article { title, html: tree.inner_html(container)? }))
}
