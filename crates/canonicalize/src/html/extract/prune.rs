//! The first stage of a pass: drop what is hidden or unlikely to be content, and gather paragraphs.

use super::hints::{self, Hint, Hints};
use super::measure::Tree;
use super::prepare::{is_spacing, trim_end};
use super::title::TitleWords;
use super::{Strictness, css};
use crate::Error;
use crate::html::dom::Tag::*;
use crate::html::dom::{Dom, Kind, NodeId, Tag};

const UNLIKELY_ROLES: [&str; 7] =
    ["menu", "menubar", "complementary", "navigation", "alert", "alertdialog", "dialog"];
const BYLINE_BELOW: u32 = 100;

pub struct Pruner {
    title: TitleWords,
    knows_author: bool,
    seeks_title: bool,
}

impl Pruner {
    pub fn new(title: &str, knows_author: bool) -> Self {
        Self { title: TitleWords::new(title), knows_author, seeks_title: true }
    }

    /// Walks the whole document, head included; returns the elements whose text is to be scored.
    pub fn prune(&mut self, tree: &mut Tree, strictness: Strictness) -> Result<Vec<NodeId>, Error> {
        self.seeks_title = true;
        let mut paragraphs = Vec::new();
        let mut next = tree.root_element();
        while let Some(mut node) = next {
            if tree[node].is_element() {
                tree.budget.check()?;
                if self.rejects(tree, node, strictness) {
                    next = tree.after(node, NodeId::DOCUMENT);
                    tree.detach(node);
                    continue;
                }
                match tree[node].html_tag() {
                    H2 | H3 | H4 | H5 | H6 | P | Pre | Section | Td => paragraphs.push(node),
                    Div => {
                        if let Some(paragraph) = div_as_paragraph(tree, node) {
                            node = paragraph;
                            paragraphs.push(node);
                        }
                    }
                    _ => {}
                }
            }
            next = tree.following(node, NodeId::DOCUMENT);
        }
        Ok(paragraphs)
    }

    fn rejects(&mut self, tree: &mut Tree, element: NodeId, strictness: Strictness) -> bool {
        let (tag, hints) = (tree[element].html_tag(), Hints::of_element(tree, element));
        is_hidden(tree, element)
            || self.takes_byline(tree, element, hints)
            || self.takes_title(tree, element)
            || (strictness.strip_unlikely && is_unlikely(tree, element, hints))
            || ((matches!(tag, Div | Header | Section) || tag.is_heading()) && tree.is_hollow(element))
    }

    fn takes_byline(&mut self, tree: &mut Tree, element: NodeId, hints: Hints) -> bool {
        let has_property = |dom: &Dom, node, property| {
            dom.attribute(node, "itemprop").is_some_and(|value| value.contains(property))
        };
        let is_byline = !self.knows_author
            && (hints.has(Hint::Byline)
                || tree.attribute(element, "rel") == Some("author")
                || has_property(tree, element, "author"))
            && (1..BYLINE_BELOW).contains(&tree.measure(element).text.trimmed());
        if is_byline {
            let name = tree.descendants(element).find(|&node| has_property(tree, node, "name"));
            // A blank name leaves the author unknown, and the next byline is removed too.
            self.knows_author = tree.text_length(name.unwrap_or(element)) > 0;
        }
        is_byline
    }

    fn takes_title(&mut self, dom: &Dom, element: NodeId) -> bool {
        let repeats = self.seeks_title
            && matches!(dom[element].html_tag(), H1 | H2)
            && self.title.are_repeated_by(&dom.text_content(element));
        self.seeks_title &= !repeats;
        repeats
    }
}

fn is_hidden(dom: &Dom, element: NodeId) -> bool {
    dom.attributes(element).iter().any(|attribute| {
        let value = || &dom[attribute.value];

        match dom.bytes(attribute.name) {
            b"hidden" => true,
            // jsdom gives MathML elements no style.
            b"style" => dom[element].kind != Kind::MathMl && css::hides(value()),
            b"aria-hidden" => {
                value() == "true"
                    && !hints::class(dom, element).is_some_and(|class| class.contains("fallback-image"))
            }
            b"aria-modal" => value() == "true" && dom.attribute(element, "role") == Some("dialog"),
            _ => false,
        }
    })
}

fn is_unlikely(dom: &Dom, element: NodeId, hints: Hints) -> bool {
    let by_name = hints.has(Hint::Unlikely)
        && !hints.has(Hint::Maybe)
        && !matches!(dom[element].html_tag(), A | Body)
        && !is_just_inside(dom, element, Table)
        && !is_just_inside(dom, element, Code);
    by_name || dom.attribute(element, "role").is_some_and(|role| UNLIKELY_ROLES.contains(&role))
}

/// Whether one of the four nearest ancestors is a `tag`.
pub fn is_just_inside(dom: &Dom, element: NodeId, tag: Tag) -> bool {
    dom.ancestors(element).take(4).any(|ancestor| dom[ancestor].html_tag() == tag)
}

/// Wraps a div's runs of phrasing content in paragraphs. If it then amounts to one paragraph, it
/// gives way to that paragraph, which is returned.
fn div_as_paragraph(tree: &mut Tree, div: NodeId) -> Option<NodeId> {
    let (mut open, mut next) = (None, tree[div].first_child);
    while let Some(child) = next {
        next = tree[child].next;
        if !tree.is_phrasing(child) {
            if let Some(paragraph) = open.take() {
                trim_end(tree, paragraph);
            }
        } else if let Some(paragraph) = open {
            tree.append(paragraph, child);
        } else if !is_spacing(tree, child) {
            let paragraph = *open.insert(tree.create_element(P));
            tree.replace(child, paragraph);
            tree.append(paragraph, child);
        }
    }
    if let Some(paragraph) = tree.sole_child(div, &[P]).filter(|_| tree.link_density(div) < 0.25) {
        tree.replace(div, paragraph);
        return Some(paragraph);
    }
    (!tree.measure(div).has_block).then(|| {
        tree.rename(div, P);
        div
    })
}
