//! Pairs each numbered reference with the note that it links to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::{Content, Holds};
use super::{classes, inline, is_blank, prose_nodes};
use crate::html::dom::{Dom, NodeId, Tag};

#[derive(Default)]
pub struct Footnotes {
    /// The number of each link to a note.
    pub references: FxHashMap<NodeId, String>,
    /// The number of each note.
    pub notes: FxHashMap<NodeId, String>,
    /// The elements in which notes show their own numbers.
    pub labels: FxHashSet<NodeId>,
}

impl Footnotes {
    /// A note comes after its first reference, which tells a reference from a note's link back to it.
    pub fn find(dom: &Dom, content: &Content) -> Self {
        let mut found = Self::default();
        let mut wanted: FxHashMap<&str, Target> = FxHashMap::default();
        for node in prose_nodes(dom, content.root) {
            if let Some((id, number)) = reference(dom, node) {
                wanted.entry(id).or_insert(Target { number, links: Vec::new(), note: None }).links.push(node);
            } else if !wanted.is_empty()
                && matches!(dom[node].tag, Tag::Li | Tag::Aside | Tag::Div | Tag::P)
                && !content.holds(node).any(Holds::HEADING)
                && let Some(target) = dom.attribute(node, "id").and_then(|id| wanted.get_mut(id))
            {
                target.note.get_or_insert(node);
            }
        }
        for Target { number, links, note } in wanted.into_values() {
            let Some(note) = note else { continue };
            found.references.extend(links.into_iter().map(|link| (link, number.clone())));
            found.labels.extend(label(dom, note, &number));
            found.notes.insert(note, number);
        }
        found
    }
}

struct Target {
    number: String,
    links: Vec<NodeId>,
    note: Option<NodeId>,
}

/// The id that a footnote reference links to, and its number.
fn reference(dom: &Dom, link: NodeId) -> Option<(&str, String)> {
    let id = dom.attribute(link, "href").filter(|_| dom[link].tag == Tag::A)?.strip_prefix('#')?;
    let is_sup = |node: NodeId| dom[node].tag == Tag::Sup;
    let is_marked = dom[link].parent.is_some_and(is_sup)
        || dom.child_elements(link).any(is_sup)
        || classes(dom, link).any(|class| class == "footnote-reference");
    is_marked.then(|| number(dom, link)).flatten().map(|number| (id, number))
}

/// The digits of an element whose text is like `1`, `[1]` or `1.`.
fn number(dom: &Dom, element: NodeId) -> Option<String> {
    let text = inline::plain(&dom.text_content(element));
    let digits = text.trim_matches(['[', ']', '(', ')', '.', ' ']);
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.to_owned())
}

/// The outermost element around a note's first text that says nothing but the note's number.
fn label(dom: &Dom, note: NodeId, wanted: &str) -> Option<NodeId> {
    let first = dom.descendants(note).find(|&node| dom[node].is_text() && !is_blank(dom.text(node)))?;
    let around = dom.ancestors(first).take_while(|&above| above != note && dom.check().is_ok());
    around.filter(|&above| number(dom, above).as_deref() == Some(wanted)).last()
}
