//! The fragment as a list of events over one string, with white space collapsed as a browser shows it.
//!
//! Any node's `textContent` is then a slice, which the rules ask for often.

use crate::html::dom::Tag::*;
use crate::html::dom::{Dom, Edge, HEADINGS, NodeId, Tag, TagSet};
use crate::js;

static BLOCK: TagSet = TagSet::of(&HEADINGS).and(&[
    Address, Article, Aside, Audio, Blockquote, Body, Canvas, Center, Dd, Dir, Div, Dl, Dt, Fieldset,
    Figcaption, Figure, Footer, Form, Frameset, Header, Hgroup, Hr, Html, Isindex, Li, Main, Menu, Nav,
    Noframes, Noscript, Ol, Output, P, Pre, Section, Table, Tbody, Td, Tfoot, Th, Thead, Tr, Ul,
]);
static VOID: TagSet = TagSet::of(&[
    Area, Base, Br, Col, Command, Embed, Hr, Img, Input, Keygen, Link, Meta, Param, Source, Track, Wbr,
]);
/// Elements that count even without text.
static MEANINGFUL: TagSet = VOID.and(&[A, Audio, Iframe, Script, Table, Tbody, Td, Tfoot, Th, Thead, Video]);

pub fn is_block(tag: Tag) -> bool {
    BLOCK.has(tag)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Open,
    Close,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: Kind,
    pub node: NodeId,
    /// The offset in the text at which it happens.
    at: u32,
    /// The index of the event at the node's other end.
    pub partner: u32,
    /// On an opening event: whether the element has neither text nor a meaningful element in it.
    blank: bool,
}

pub struct Flat {
    pub events: Vec<Event>,
    pub text: String,
}

impl Flat {
    /// The events of `root`, from its own opening to its own closing.
    pub fn new(dom: &Dom, root: NodeId) -> Self {
        let flat = Self { events: Vec::with_capacity(2 * dom.created()), text: String::new() };
        let mut collapser =
            Collapser { flat, open: Vec::new(), last_text: None, keep_space: false, pre_depth: 0 };
        collapser.open(root, Other);
        for edge in dom.edges(root) {
            match edge {
                Edge::Open(node) if dom[node].is_text() => collapser.text(node, dom.text(node)),
                Edge::Close(node) if dom[node].is_text() => {}
                Edge::Open(node) => collapser.open(node, dom[node].html_tag()),
                Edge::Close(node) => collapser.close(node, dom[node].html_tag()),
            }
        }
        collapser.finish(root)
    }

    /// The `textContent` of the node that has an event at `index`.
    pub fn text_of(&self, index: usize) -> &str {
        let event = self.events[index];
        let other = self.events[if event.kind == Kind::Text { index + 1 } else { event.partner as usize }].at;
        &self.text[event.at.min(other) as usize..event.at.max(other) as usize]
    }

    pub fn is_blank(&self, open: usize) -> bool {
        self.events[open].blank
    }

    /// An event of the sibling before the element at `open`.
    pub fn previous_sibling(&self, open: usize) -> Option<usize> {
        Some(open - 1).filter(|&index| self.events[index].kind != Kind::Open)
    }

    /// An event of the sibling after the element at `open`.
    pub fn next_sibling(&self, open: usize) -> Option<usize> {
        Some(self.events[open].partner as usize + 1).filter(|&index| self.events[index].kind != Kind::Close)
    }
}

struct Collapser {
    flat: Flat,
    /// The opening events of the elements that are open.
    open: Vec<usize>,
    /// The event of the last text on the current line.
    last_text: Option<usize>,
    /// Whether a void element came last, after which a leading space shows.
    keep_space: bool,
    pre_depth: usize,
}

impl Collapser {
    fn push(&mut self, kind: Kind, node: NodeId, partner: usize, blank: bool) {
        self.flat.events.push(Event {
            kind,
            node,
            at: self.flat.text.len() as u32,
            partner: partner as u32,
            blank,
        });
    }

    fn fill_parent(&mut self) {
        if let Some(&parent) = self.open.last() {
            self.flat.events[parent].blank = false;
        }
    }

    fn open(&mut self, element: NodeId, tag: Tag) {
        self.pass(tag);
        self.pre_depth += usize::from(tag == Pre);
        self.open.push(self.flat.events.len());
        self.push(Kind::Open, element, 0, !MEANINGFUL.has(tag));
    }

    fn close(&mut self, element: NodeId, tag: Tag) {
        self.pass(tag);
        self.pre_depth -= usize::from(tag == Pre);
        let Some(open) = self.open.pop() else { return };
        self.flat.events[open].partner = self.flat.events.len() as u32;
        self.push(Kind::Close, element, open, false);
        if !self.flat.events[open].blank {
            self.fill_parent();
        }
    }

    /// The effect of either edge of an element on the white space around it.
    fn pass(&mut self, tag: Tag) {
        if self.pre_depth > 0 {
        } else if is_block(tag) || tag == Br {
            self.end_line();
            self.keep_space = false;
        } else if VOID.has(tag) {
            (self.last_text, self.keep_space) = (None, true);
        } else if self.last_text.is_some() {
            self.keep_space = false;
        }
    }

    /// Drops a space from the end of the last text. The node stays, even if that empties it.
    fn end_line(&mut self) {
        if let Some(last) = self.last_text.take().filter(|_| self.flat.text.ends_with(' ')) {
            self.flat.text.pop();
            self.flat.events[last + 1..].iter_mut().for_each(|event| event.at -= 1);
        }
    }

    fn text(&mut self, node: NodeId, mut text: &str) {
        if self.pre_depth == 0
            && !self.keep_space
            && (self.last_text.is_none() || self.flat.text.ends_with(' '))
        {
            text = text.trim_start_matches(is_collapsible);
        }
        if text.is_empty() {
            return;
        }
        if !text.chars().all(js::is_space) {
            self.fill_parent();
        }
        self.push(Kind::Text, node, 0, false);
        if self.pre_depth > 0 {
            self.flat.text.push_str(text);
        } else {
            self.last_text = Some(self.flat.events.len() - 1);
            push_collapsed(text, &mut self.flat.text);
        }
    }

    fn finish(mut self, root: NodeId) -> Flat {
        let last = self.last_text;
        self.end_line();
        self.close(root, Other);
        // Only the very last text node is removed if that emptied it.
        if let Some(last) = last.filter(|&last| self.flat.text_of(last).is_empty()) {
            self.flat.events.remove(last);
            self.flat
                .events
                .iter_mut()
                .for_each(|event| event.partner -= u32::from(event.partner as usize > last));
        }
        self.flat
    }
}

pub fn is_collapsible(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r')
}

/// Appends `text` with each run of collapsible white space as one space.
fn push_collapsed(mut text: &str, out: &mut String) {
    // A lone space needs no work, so look only for control characters and pairs of low bytes.
    let needs_work = |pair: &[u8]| pair[0] <= b' ' && (pair[0] != b' ' || pair[1] <= b' ');
    while let Some(at) = text.as_bytes().windows(2).position(needs_work) {
        let rest = text[at..].trim_start_matches(is_collapsible);
        if rest.len() + at == text.len() {
            out.push_str(&text[..=at]);
            text = &text[at + 1..];
        } else {
            out.push_str(&text[..at]);
            out.push(' ');
            text = rest;
        }
    }
    match text.strip_suffix(is_collapsible) {
        Some(text) => out.extend([text, " "]),
        None => out.push_str(text),
    }
}
