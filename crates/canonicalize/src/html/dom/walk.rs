//! Ways through the tree. Those that can be long count their steps against the budget.

use std::iter::successors;

use super::{Dom, NodeId, Tag};
use crate::js;

/// Entering or leaving a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Open(NodeId),
    Close(NodeId),
}

impl Dom {
    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[parent].first_child, |&node| self[node].next)
    }

    pub fn child_elements(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        self.children(parent).filter(|&node| self[node].is_element())
    }

    pub fn next_element(&self, node: NodeId) -> Option<NodeId> {
        successors(self[node].next, |&node| self[node].next).find(|&node| self[node].is_element())
    }

    pub fn previous_element(&self, node: NodeId) -> Option<NodeId> {
        successors(self[node].previous, |&node| self[node].previous).find(|&node| self[node].is_element())
    }

    /// The parent, then its parent, up to the document.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[node].parent, |&node| self[node].parent)
    }

    /// The node after `node` in document order, within `root`.
    pub fn following(&self, node: NodeId, root: NodeId) -> Option<NodeId> {
        self[node].first_child.or_else(|| self.after(node, root))
    }

    /// The node after `node` and all its descendants, within `root`.
    pub fn after(&self, mut node: NodeId, root: NodeId) -> Option<NodeId> {
        while node != root {
            if let Some(next) = self[node].next {
                return Some(next);
            }
            node = self[node].parent?;
        }
        None
    }

    /// The descendants of `root` in document order.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        self.descendants_where(root, |_| true)
    }

    /// Like [`Self::descendants`], without the insides of nodes that `enter` turns down.
    pub fn descendants_where(
        &self,
        root: NodeId,
        enter: impl Fn(NodeId) -> bool,
    ) -> impl Iterator<Item = NodeId> {
        successors(self[root].first_child, move |&node| {
            self.budget.spend(1);
            if enter(node) { self.following(node, root) } else { self.after(node, root) }
        })
    }

    /// The descendants of `root` with this tag in any namespace.
    pub fn tagged(&self, root: NodeId, tag: Tag) -> impl Iterator<Item = NodeId> {
        self.descendants(root).filter(move |&node| self[node].tag == tag)
    }

    /// The document's elements with this tag. The walk ends at the last that was ever created.
    pub fn all_tagged(&self, tag: Tag) -> impl Iterator<Item = NodeId> {
        self.tagged(NodeId::DOCUMENT, tag).take(self.nodes.iter().filter(|node| node.tag == tag).count())
    }

    /// Every element with a wanted tag, attached or not, in order of creation. This is far quicker
    /// than a walk.
    pub fn find_all(&self, wanted: impl Fn(Tag) -> bool) -> Vec<NodeId> {
        let ids = (0..).map(NodeId::at);
        self.nodes.iter().zip(ids).filter(|(node, _)| wanted(node.tag)).map(|(_, id)| id).collect()
    }

    /// The edge after `edge` in a walk that opens and closes every node.
    pub fn next_edge(&self, edge: Edge) -> Option<Edge> {
        match edge {
            Edge::Open(node) => Some(self[node].first_child.map_or(Edge::Close(node), Edge::Open)),
            Edge::Close(node) => self[node].next.map(Edge::Open).or(self[node].parent.map(Edge::Close)),
        }
    }

    /// The edges of the descendants of `root`.
    pub fn edges(&self, root: NodeId) -> impl Iterator<Item = Edge> {
        successors(self.next_edge(Edge::Open(root)), |&edge| self.next_edge(edge))
            .take_while(move |&edge| edge != Edge::Close(root))
    }

    /// `textContent` of an element.
    pub fn text_content(&self, element: NodeId) -> String {
        let text: String = self
            .descendants(element)
            .filter(|&node| self[node].is_text())
            .map(|node| self.text(node))
            .collect();
        self.budget.spend(text.len());
        text
    }

    /// `document.documentElement`.
    pub fn root_element(&self) -> Option<NodeId> {
        self.child_elements(NodeId::DOCUMENT).next()
    }

    /// `document.body`, which may be a frameset.
    pub fn body(&self) -> Option<NodeId> {
        self.children(self.root_element()?)
            .find(|&node| matches!(self[node].html_tag(), Tag::Body | Tag::Frameset))
    }

    /// `document.title`, trimmed.
    pub fn title(&self) -> String {
        let element = self.descendants(NodeId::DOCUMENT).find(|&node| self[node].html_tag() == Tag::Title);
        let text = element.map(|element| self.text_content(element)).unwrap_or_default();
        js::trim(&text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")).to_owned()
    }
}
