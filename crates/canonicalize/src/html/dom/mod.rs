//! The document tree: nodes in one vector, their text and attributes in one string.
//!
//! Nothing here recurses, so no depth of nesting can overflow the stack.

mod attributes;
mod compact;
mod serialize;
mod tag;
mod walk;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub use self::attributes::{Attribute, Attributes};
pub use self::compact::Renumbering;
pub use self::tag::{HEADINGS, Tag, TagSet};
pub use self::walk::Edge;
use super::budget::Budget;
use crate::{Error, MAX_NODES};

/// Spans are 32-bit, and one parse adds at most three times the budget's room to the strings.
const MAX_STRINGS: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub const DOCUMENT: Self = Self(NonZeroU32::MIN);

    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// Its place in a table that has an entry for every node.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A range of the tree's strings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn slice(self, from: usize, to: usize) -> Self {
        Self { start: self.start + from as u32, end: self.start + to as u32 }
    }

    pub fn split_at(self, at: usize) -> (Self, Self) {
        (self.slice(0, at), self.slice(at, self.len()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Document,
    Comment,
    Text,
    Html,
    Svg,
    MathMl,
}

/// An element's lower-case name.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub tag: Tag,
    /// The spelling of a [`Tag::Other`].
    pub spelling: Span,
}

impl From<Tag> for Name {
    fn from(tag: Tag) -> Self {
        Self { tag, spelling: Span::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub parent: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub last_child: Option<NodeId>,
    pub previous: Option<NodeId>,
    pub next: Option<NodeId>,
    pub kind: Kind,
    /// The element's name in any namespace, as `getElementsByTagName` sees it.
    pub tag: Tag,
    /// A text node's text, or the spelling of an element's name.
    span: Span,
    attributes: Attributes,
    /// Whether the subtree is as it was when last measured. If so, every node in it is marked too.
    pub measured: bool,
    /// Where the measurement is kept.
    pub slot: Option<NonZeroU32>,
}

impl Node {
    pub fn is_element(&self) -> bool {
        matches!(self.kind, Kind::Html | Kind::Svg | Kind::MathMl)
    }

    pub fn is_text(&self) -> bool {
        self.kind == Kind::Text
    }

    /// The name of an HTML element, as a comparison with an upper-case `tagName` sees it.
    pub fn html_tag(&self) -> Tag {
        if self.kind == Kind::Html { self.tag } else { Tag::Other }
    }

    pub fn name(&self) -> Name {
        Name { tag: self.tag, spelling: self.span }
    }
}

pub struct Dom {
    nodes: Vec<Node>,
    strings: String,
    attributes: Vec<Attribute>,
    pub budget: Budget,
}

impl Index<NodeId> for Dom {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Dom {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Index<Span> for Dom {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self.strings[span.start as usize..span.end as usize]
    }
}

impl Dom {
    /// An empty document, with room for the tree of this markup.
    pub fn new(markup: &str, budget: Budget) -> Self {
        let mut dom = Self { nodes: Vec::new(), strings: String::new(), attributes: Vec::new(), budget };
        dom.make_room(markup);
        dom.create(Kind::Document, Tag::Other.into(), Attributes::default());
        dom
    }

    /// Room that is never used costs no memory, while growing would hold two copies at once.
    pub fn make_room(&mut self, markup: &str) {
        let tags = memchr::memchr_iter(b'<', markup.as_bytes()).count().min(MAX_NODES);
        self.nodes.reserve(2 * tags + 16);
        self.strings.reserve(2 * markup.len());
        self.attributes.reserve(2 * tags);
    }

    /// Refuses a tree that has cost or grown more than its page warrants.
    pub fn check(&self) -> Result<(), Error> {
        if self.strings.len() > MAX_STRINGS {
            return Err(Error::TooComplex);
        }
        self.budget.check_room(self.attributes.len() * 8)
    }

    /// How many nodes it holds, attached or not.
    pub fn created(&self) -> usize {
        self.nodes.len()
    }

    pub fn store(&mut self, text: &str) -> Span {
        self.store_with(|strings| strings.push_str(text))
    }

    /// Stores whatever `write` appends.
    pub fn store_with(&mut self, write: impl FnOnce(&mut String)) -> Span {
        let start = self.strings.len() as u32;
        write(&mut self.strings);
        Span { start, end: self.strings.len() as u32 }
    }

    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.strings.as_bytes()[span.start as usize..span.end as usize]
    }

    pub fn spell(&self, name: Name) -> &str {
        if name.tag == Tag::Other { &self[name.spelling] } else { name.tag.name() }
    }

    /// An element's lower-case name.
    pub fn name(&self, element: NodeId) -> &str {
        self.spell(self[element].name())
    }

    /// The text of a text node or a comment.
    pub fn text(&self, node: NodeId) -> &str {
        &self[self[node].span]
    }

    pub fn create(&mut self, kind: Kind, name: Name, attributes: Attributes) -> NodeId {
        let id = NodeId::at(self.nodes.len());
        self.nodes.push(Node {
            parent: None,
            first_child: None,
            last_child: None,
            previous: None,
            next: None,
            kind,
            tag: name.tag,
            span: name.spelling,
            attributes,
            measured: false,
            slot: None,
        });
        id
    }

    pub fn create_element(&mut self, tag: Tag) -> NodeId {
        self.create(Kind::Html, tag.into(), Attributes::default())
    }

    pub fn create_text(&mut self, text: Span) -> NodeId {
        self.create(Kind::Text, Name { tag: Tag::Other, spelling: text }, Attributes::default())
    }

    /// A copy of an element without its children. The two share their attributes, but later steps
    /// read those once for each, which is counted here.
    pub fn clone_element(&mut self, element: NodeId) -> NodeId {
        self.budget.spend(self.attributes(element).iter().map(|it| 8 + it.name.len() + it.value.len()).sum());
        let node = &self[element];
        self.create(node.kind, node.name(), node.attributes)
    }

    /// Turns an element into an HTML element of another name.
    pub fn rename(&mut self, element: NodeId, tag: Tag) {
        self.touch(element);
        (self[element].kind, self[element].tag) = (Kind::Html, tag);
    }

    /// Adds the text of `tail`, which is detached, to the text node `head`. The text of `head` is
    /// copied only by the first of several such calls in a row.
    pub fn merge_text(&mut self, head: NodeId, tail: NodeId) {
        let (mut merged, extra) = (self[head].span, self[tail].span);
        if merged.end != extra.start {
            if merged.end as usize != self.strings.len() {
                merged = self.store_again(merged);
            }
            merged.end = self.store_again(extra).end;
        } else {
            merged.end = extra.end;
        }
        self[head].span = merged;
        self.detach(tail);
    }

    fn store_again(&mut self, span: Span) -> Span {
        self.store_with(|strings| strings.extend_from_within(span.start as usize..span.end as usize))
    }

    /// Notes that a node has changed, which voids its measurement and those of its ancestors.
    pub fn touch(&mut self, node: NodeId) {
        let mut current = Some(node);
        while let Some(node) = current.filter(|&node| self[node].measured) {
            self[node].measured = false;
            current = self[node].parent;
        }
    }

    pub fn detach(&mut self, node: NodeId) {
        let Some(parent) = self[node].parent.take() else { return };
        let (previous, next) = (self[node].previous.take(), self[node].next.take());
        match previous {
            Some(previous) => self[previous].next = next,
            None => self[parent].first_child = next,
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self[parent].last_child = previous,
        }
        self.touch(parent);
    }

    /// Detaches every element whose tag, in any namespace, is unwanted.
    pub fn detach_all(&mut self, unwanted: impl Fn(Tag) -> bool) {
        for node in self.find_all(unwanted) {
            self.detach(node);
        }
    }

    /// Moves `node` to the end of `parent`.
    pub fn append(&mut self, parent: NodeId, node: NodeId) {
        self.insert(parent, node, None);
    }

    /// Moves `node` into `parent`, before the child `before` or else at the end.
    pub fn insert(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) {
        self.detach(node);
        let previous = match before {
            Some(before) => self[before].previous.replace(node),
            None => self[parent].last_child.replace(node),
        };
        match previous {
            Some(previous) => self[previous].next = Some(node),
            None => self[parent].first_child = Some(node),
        }
        let inserted = &mut self[node];
        (inserted.parent, inserted.previous, inserted.next) = (Some(parent), previous, before);
        self.touch(parent);
    }

    /// Moves `new` to the place of `old`, which is detached.
    pub fn replace(&mut self, old: NodeId, new: NodeId) {
        if let Some(parent) = self[old].parent {
            self.insert(parent, new, Some(old));
            self.detach(old);
        }
    }

    pub fn move_children(&mut self, from: NodeId, to: NodeId) {
        while let Some(child) = self[from].first_child {
            self.budget.spend(1);
            self.append(to, child);
        }
    }

    pub fn clear_children(&mut self, parent: NodeId) {
        while let Some(child) = self[parent].first_child {
            self.detach(child);
        }
    }
}
