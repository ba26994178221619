//! Facts about subtrees, kept until the subtree changes.
//!
//! Readability asks for the text and descendants of the same elements again and again, which costs
//! size times depth. Here each answer is built once from the children's.

use std::num::NonZeroU32;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;

use super::hints;
use super::length::TextMeasure;
use crate::html::dom::Tag::*;
use crate::html::dom::{Dom, NodeId, Renumbering, Tag, TagSet};
use crate::js;

static PHRASING: TagSet = TagSet::of(&[
    Abbr, Audio, B, Bdo, Br, Button, Cite, Code, Data, Datalist, Dfn, Em, Embed, I, Img, Input, Kbd, Label,
    Mark, Math, Meter, Noscript, Object, Output, Progress, Q, Ruby, Samp, Script, Select, Small, Span,
    Strong, Sub, Sup, Textarea, Time, Var, Wbr,
]);
/// A `<div>` that holds none of these becomes a paragraph.
static BLOCKS: TagSet = TagSet::of(&[Blockquote, Div, Dl, Img, Ol, P, Pre, Table, Ul]);

/// What an element holds. Counts are of descendants unless they say otherwise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measure {
    pub text: TextMeasure,
    /// The innermost descendant that holds all the text that is not blank, if one does.
    pub text_holder: Option<NodeId>,
    /// Children that are elements.
    pub children: u32,
    /// `<br>` and `<hr>`.
    pub breaks: u32,
    pub paragraphs: u32,
    pub images: u32,
    pub items: u32,
    pub inputs: u32,
    pub embeds: u32,
    /// The summed text lengths of links, lists and headings.
    pub link_text: u32,
    pub list_text: u32,
    pub heading_text: u32,
    pub has_fragment_link: bool,
    pub has_video: bool,
    pub has_picture: bool,
    pub has_block: bool,
    /// Whether a span, item, cell or block holds text.
    pub has_prose: bool,
    pub has_table: bool,
    pub has_data_table: bool,
    /// Whether it has a column, header or footer.
    pub has_table_structure: bool,
    /// Whether the first caption, if any, has children.
    pub first_caption_filled: Option<bool>,
    pub has_non_phrasing_child: bool,
    /// Whether a child is text that ends in something other than white space.
    pub has_loose_text: bool,
}

impl Measure {
    fn add_descendants(&mut self, inner: &Self) {
        self.text.append(&inner.text);
        self.breaks += inner.breaks;
        self.paragraphs += inner.paragraphs;
        self.images += inner.images;
        self.items += inner.items;
        self.inputs += inner.inputs;
        self.embeds += inner.embeds;
        self.link_text = self.link_text.saturating_add(inner.link_text);
        self.list_text = self.list_text.saturating_add(inner.list_text);
        self.heading_text = self.heading_text.saturating_add(inner.heading_text);
        self.has_fragment_link |= inner.has_fragment_link;
        self.has_video |= inner.has_video;
        self.has_picture |= inner.has_picture;
        self.has_block |= inner.has_block;
        self.has_prose |= inner.has_prose;
        self.has_table |= inner.has_table;
        self.has_data_table |= inner.has_data_table;
        self.has_table_structure |= inner.has_table_structure;
        self.first_caption_filled = self.first_caption_filled.or(inner.first_caption_filled);
    }

    fn is_phrasing_as(&self, tag: Tag) -> bool {
        PHRASING.has(tag) || (matches!(tag, A | Del | Ins) && !self.has_non_phrasing_child)
    }
}

/// A document with its measurements.
pub struct Tree {
    dom: Dom,
    texts: Vec<TextMeasure>,
    elements: Vec<Measure>,
    data_tables: FxHashSet<NodeId>,
}

impl Deref for Tree {
    type Target = Dom;

    fn deref(&self) -> &Dom {
        &self.dom
    }
}

impl DerefMut for Tree {
    fn deref_mut(&mut self) -> &mut Dom {
        &mut self.dom
    }
}

impl Tree {
    pub fn new(dom: Dom) -> Self {
        Self { dom, texts: Vec::new(), elements: Vec::new(), data_tables: FxHashSet::default() }
    }

    /// Like [`Dom::compact`], and frees the measurements too.
    pub fn compact(&mut self, kept: impl IntoIterator<Item = NodeId>) -> Renumbering {
        (self.texts, self.elements) = (Vec::new(), Vec::new());
        let ids = self.dom.compact(kept);
        self.data_tables = self.data_tables.iter().filter_map(|&table| ids.get(table)).collect();
        ids
    }

    pub fn mark_data_table(&mut self, table: NodeId) {
        self.data_tables.insert(table);
        self.dom.touch(table);
    }

    pub fn is_data_table(&self, node: NodeId) -> bool {
        self[node].tag == Table && self.data_tables.contains(&node)
    }

    pub fn measure(&mut self, element: NodeId) -> &Measure {
        if !self[element].measured {
            self.refresh(element);
        }
        &self.elements[self.slot(element)]
    }

    fn slot(&self, node: NodeId) -> usize {
        self[node].slot.map_or(0, |slot| slot.get() as usize - 1)
    }

    /// Measures the elements under `root` that need it, children first.
    fn refresh(&mut self, root: NodeId) {
        if self.elements.capacity() == 0 {
            self.texts.reserve(self.dom.created());
            self.elements.reserve(self.dom.created());
        }
        let (mut element, mut child) = (root, self[root].first_child);
        loop {
            match child {
                Some(node) if self[node].measured => child = self[node].next,
                Some(node) if self[node].is_text() => {
                    self.texts.push(TextMeasure::of(self.dom.text(node)));
                    (self.dom[node].slot, self.dom[node].measured) =
                        (NonZeroU32::new(self.texts.len() as u32), true);
                    child = self[node].next;
                }
                Some(node) => (element, child) = (node, self[node].first_child),
                None => {
                    self.sum_children(element);
                    match self[element].parent {
                        Some(parent) if element != root => (element, child) = (parent, self[element].next),
                        _ => return,
                    }
                }
            }
        }
    }

    fn sum_children(&mut self, element: NodeId) {
        let mut sum = Measure::default();
        for child in self.children(element) {
            if self[child].is_text() {
                let text = &self.texts[self.slot(child)];
                sum.has_loose_text |= !text.ends_in_space();
                sum.text_holder = sum.text_holder.filter(|_| text.is_blank());
                sum.text.append(text);
            } else {
                self.add_element(&mut sum, child);
            }
        }
        self.budget.spend(1 + sum.children as usize);
        if self[element].slot.is_some() {
            let slot = self.slot(element);
            self.elements[slot] = sum;
        } else {
            self.elements.push(sum);
            self.dom[element].slot = NonZeroU32::new(self.elements.len() as u32);
        }
        self.dom[element].measured = true;
    }

    fn add_element(&self, sum: &mut Measure, child: NodeId) {
        let (node, inner) = (&self[child], &self.elements[self.slot(child)]);
        let (html_tag, length) = (node.html_tag(), inner.text.collapsed);
        match node.tag {
            A => {
                sum.link_text = sum.link_text.saturating_add(length);
                sum.has_fragment_link = sum.has_fragment_link || self.is_fragment_link(child);
            }
            Ol | Ul => sum.list_text = sum.list_text.saturating_add(length),
            tag if tag.is_heading() => sum.heading_text = sum.heading_text.saturating_add(length),
            Br | Hr => sum.breaks += 1,
            P => sum.paragraphs += 1,
            Img => sum.images += 1,
            Li => sum.items += 1,
            Input => sum.inputs += 1,
            Embed | Iframe | Object => {
                sum.embeds += 1;
                sum.has_video |= hints::embeds_video(self, child);
            }
            Picture => sum.has_picture = true,
            Table => {
                sum.has_table = true;
                sum.has_data_table |= self.is_data_table(child);
            }
            Col | Colgroup | Tfoot | Th | Thead => sum.has_table_structure = true,
            Caption => _ = sum.first_caption_filled.get_or_insert(node.first_child.is_some()),
            _ => {}
        }
        if length > 0 {
            sum.text_holder = sum.text.is_blank().then(|| inner.text_holder.unwrap_or(child));
        }
        sum.children += 1;
        sum.has_block |= BLOCKS.has(html_tag);
        sum.has_prose |= length > 0 && (BLOCKS.has(html_tag) || matches!(html_tag, Li | Span | Td));
        sum.has_non_phrasing_child |= !inner.is_phrasing_as(html_tag);
        sum.add_descendants(inner);
    }

    fn is_fragment_link(&self, link: NodeId) -> bool {
        let target = self.attribute(link, "href").and_then(|href| href.strip_prefix('#'));
        target.is_some_and(|target| target.starts_with(|first| !js::is_line_end(first)))
    }

    /// The length of an element's text, trimmed and with white space collapsed.
    pub fn text_length(&mut self, element: NodeId) -> u32 {
        self.measure(element).text.collapsed
    }

    /// The share of an element's text that is in links. Links within the page count for 0.3.
    pub fn link_density(&mut self, element: NodeId) -> f64 {
        let &Measure { text, link_text, has_fragment_link, .. } = self.measure(element);
        if text.is_blank() {
            return 0.0;
        }
        if !has_fragment_link {
            return f64::from(link_text) / f64::from(text.collapsed);
        }
        // Rounding depends on the order of the additions, so these are made link by link.
        let inner = |node| &self.elements[self.slot(node)];
        let nodes =
            self.descendants_where(element, |node| self[node].is_element() && inner(node).link_text > 0);
        let weighted = nodes.filter(|&node| self[node].tag == A).fold(0.0, |sum, link| {
            sum + f64::from(inner(link).text.collapsed) * if self.is_fragment_link(link) { 0.3 } else { 1.0 }
        });
        weighted / f64::from(text.collapsed)
    }

    pub fn is_phrasing(&mut self, node: NodeId) -> bool {
        match self[node].html_tag() {
            tag @ (A | Del | Ins) => self.measure(node).is_phrasing_as(tag),
            tag => self[node].is_text() || PHRASING.has(tag),
        }
    }

    /// Whether an element has no text, and no elements but `<br>` and `<hr>`.
    pub fn is_hollow(&mut self, element: NodeId) -> bool {
        let measure = self.measure(element);
        measure.text.is_blank() && measure.children == measure.breaks
    }

    /// The element's only child element, if it has one of these tags and no loose text is beside it.
    pub fn sole_child(&mut self, element: NodeId, tags: &[Tag]) -> Option<NodeId> {
        let measure = self.measure(element);
        (measure.children == 1 && !measure.has_loose_text).then_some(())?;
        self.child_elements(element).next().filter(|&child| tags.contains(&self[child].html_tag()))
    }
}
