//! The list of active formatting elements, and the repair of mis-nested ones.

use super::builder::{Builder, holds_rows};
use super::stack::{Open, Scope};
use super::{Dialect, StartTag};
use crate::html::dom::{Name, NodeId, Tag};

/// The standard's bounds on repeated elements and on the loops of the adoption agency algorithm.
const MAX_ALIKE: usize = 3;
const MAX_ROUNDS: usize = 8;
const MAX_REOPENED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Element(NodeId),
    /// Formatting does not leak across this: a cell, caption, object or template.
    Marker,
    /// Where a repaired element will go.
    Bookmark,
}

impl Builder<'_> {
    pub fn push_marker(&mut self) {
        self.formatting.push(Entry::Marker);
    }

    pub fn clear_to_marker(&mut self) {
        while self.formatting.pop().is_some_and(|entry| entry != Entry::Marker) {}
    }

    /// The entries since the last marker, newest first, with their indices.
    fn active(&self) -> impl Iterator<Item = (usize, Entry)> {
        let entries = self.formatting.iter().copied().enumerate().rev();
        entries.take_while(|&(_, entry)| entry != Entry::Marker).inspect(|_| self.dom.budget.spend(1))
    }

    fn active_tagged(&self, tag: Tag) -> impl Iterator<Item = (usize, NodeId)> {
        self.active().filter_map(move |(index, entry)| match entry {
            Entry::Element(node) if self.dom[node].tag == tag => Some((index, node)),
            _ => None,
        })
    }

    fn entry_index(&self, wanted: Entry) -> Option<usize> {
        self.active().find(|&(_, entry)| entry == wanted).map(|(index, _)| index)
    }

    fn forget(&mut self, entry: Entry) {
        if let Some(index) = self.entry_index(entry) {
            self.formatting.remove(index);
        }
    }

    /// Opens copies of the formatting elements that were closed by something other than their end tag.
    pub fn reconstruct_formatting(&mut self) {
        let is_closed =
            |entry: &&Entry| matches!(entry, Entry::Element(node) if self.index_of(*node).is_none());
        let closed = self.formatting.iter().rev().take_while(is_closed).count();
        for index in self.formatting.len() - closed..self.formatting.len() {
            if let Entry::Element(original) = self.formatting[index] {
                let copy = self.dom.clone_element(original);
                self.attach(copy);
                self.push(copy);
                self.formatting[index] = Entry::Element(copy);
            }
        }
    }

    pub fn start_formatting(&mut self, start: &StartTag) {
        if start.name.tag == Tag::A {
            let unclosed = self.active_tagged(Tag::A).next();
            if let Some((_, link)) = unclosed {
                self.end_formatting(start.name);
                self.close(link);
                self.forget(Entry::Element(link));
            }
        } else if start.name.tag == Tag::Nobr {
            self.reconstruct_formatting();
            if self.in_scope(Tag::Nobr, Scope::Default) {
                self.end_formatting(start.name);
            }
        }
        let element = self.start_inline(start);
        if self.formatting.len() >= MAX_ALIKE {
            let alike = |&(_, other): &(usize, NodeId)| self.dom.same_attributes(element, other);
            let earliest = self.active_tagged(start.name.tag).filter(alike).nth(MAX_ALIKE - 1);
            if let Some((index, _)) = earliest {
                self.formatting.remove(index);
            }
        }
        self.formatting.push(Entry::Element(element));
    }

    /// The adoption agency algorithm.
    pub fn end_formatting(&mut self, name: Name) {
        let (tag, current) = (name.tag, self.current());
        if current.html == tag {
            if self.formatting.last() == Some(&Entry::Element(current.node)) {
                self.formatting.pop();
                return self.pop();
            }
            // parse5 lacks this step of the standard.
            if self.dialect == Dialect::Domino && self.entry_index(Entry::Element(current.node)).is_none() {
                return self.pop();
            }
        }
        for _ in 0..MAX_ROUNDS {
            let Some((_, element)) = self.active_tagged(tag).next() else { return self.end_other(name) };
            let Some(index) = self.index_of(element) else { return self.forget(Entry::Element(element)) };
            let any_alike = self.dialect != Dialect::Domino;
            let wanted = |open: Open| open.node == element || (any_alike && open.html == tag);
            if self.find_in_scope(Scope::Default, wanted).is_none() {
                return;
            }
            let Some(offset) = self.stack[index..].iter().position(|open| open.is_special()) else {
                self.truncate(index);
                return self.forget(Entry::Element(element));
            };
            self.adopt(index, index + offset);
        }
    }

    /// Moves the block at `block_index` out of the formatting element at `index`, and gives it a copy of
    /// that element around its own children.
    fn adopt(&mut self, index: usize, block_index: usize) {
        let (ancestor, element, block) =
            (self.stack[index - 1], self.stack[index].node, self.stack[block_index].node);
        self.place_bookmark(element);
        let mut moved = block;
        for (visited, between) in (index + 1..block_index).rev().enumerate() {
            let original = self.stack[between].node;
            match self.entry_index(Entry::Element(original)) {
                Some(entry) if visited < MAX_REOPENED => {
                    let copy = self.dom.clone_element(original);
                    (self.formatting[entry], self.stack[between].node) = (Entry::Element(copy), copy);
                    if moved == block {
                        self.forget(Entry::Bookmark);
                        self.place_bookmark(copy);
                    }
                    self.dom.append(copy, moved);
                    moved = copy;
                }
                _ => {
                    self.forget(Entry::Element(original));
                    self.close_at(between);
                }
            }
        }
        self.dom.detach(moved);
        let fostered =
            holds_rows(ancestor.loose) && (self.foster_parenting || self.dialect != Dialect::Domino);
        let (parent, before) = if fostered { self.foster_place() } else { (ancestor.node, None) };
        self.dom.insert(parent, moved, before);

        let copy = self.dom.clone_element(element);
        self.dom.move_children(block, copy);
        self.dom.append(block, copy);
        self.forget(Entry::Element(element));
        if let Some(bookmark) = self.entry_index(Entry::Bookmark) {
            self.formatting[bookmark] = Entry::Element(copy);
        }
        self.close_at(index);
        self.open_at(self.index_of(block).map_or(self.stack.len(), |block| block + 1), copy);
    }

    /// The standard puts the bookmark after the element; domino puts it before.
    fn place_bookmark(&mut self, element: NodeId) {
        if let Some(index) = self.entry_index(Entry::Element(element)) {
            self.formatting.insert(index + usize::from(self.dialect != Dialect::Domino), Entry::Bookmark);
        }
    }
}
