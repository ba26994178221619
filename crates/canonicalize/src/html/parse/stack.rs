//! The stack of open elements.

use super::Dialect;
use super::builder::Builder;
use crate::html::dom::Tag::*;
use crate::html::dom::{HEADINGS, Kind, NodeId, Tag, TagSet};

const SCOPE: TagSet = TagSet::of(&[Applet, Caption, Html, Marquee, Object, Table, Td, Template, Th]);
static DEFAULT_SCOPE: TagSet = SCOPE;
static LIST_SCOPE: TagSet = SCOPE.and(&[Ol, Ul]);
static BUTTON_SCOPE: TagSet = SCOPE.and(&[Button]);
static SPECIAL: TagSet = SCOPE.and(&HEADINGS).and(&[
    Address, Area, Article, Aside, Base, Basefont, Bgsound, Blockquote, Body, Br, Button, Center, Col,
    Colgroup, Dd, Details, Dir, Div, Dl, Dt, Embed, Fieldset, Figcaption, Figure, Footer, Form, Frame,
    Frameset, Head, Header, Hgroup, Hr, Iframe, Img, Input, Li, Link, Listing, Main, Menu, Meta, Nav,
    Noembed, Noframes, Noscript, Ol, P, Param, Plaintext, Pre, Script, Section, Select, Source, Style,
    Summary, Tbody, Textarea, Tfoot, Thead, Title, Tr, Track, Ul, Wbr, Xmp,
]);

#[derive(Clone, Copy)]
pub enum Scope {
    Default,
    ListItem,
    Button,
    Table,
}

/// An open element.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    pub node: NodeId,
    pub kind: Kind,
    /// Its tag if it is an HTML element.
    pub html: Tag,
    /// Its tag for the checks in which parse5 overlooks the namespace and domino does not.
    pub loose: Tag,
    /// Whether it is one of the SVG and MathML elements that bound a scope.
    pub boundary: bool,
}

impl Open {
    pub const DOCUMENT: Self =
        Self { node: NodeId::DOCUMENT, kind: Kind::Html, html: Other, loose: Other, boundary: false };

    pub fn is_special(self) -> bool {
        self.boundary || SPECIAL.has(self.html)
    }
}

impl Builder<'_> {
    pub fn current(&self) -> Open {
        self.stack.last().copied().unwrap_or(Open::DOCUMENT)
    }

    pub fn push(&mut self, node: NodeId) {
        self.open_at(self.stack.len(), node);
    }

    pub fn open_at(&mut self, index: usize, node: NodeId) {
        let (kind, tag, html) = (self.dom[node].kind, self.dom[node].tag, self.dom[node].html_tag());
        let boundary = match kind {
            Kind::Svg => matches!(tag, Desc | ForeignObject | Title),
            Kind::MathMl => matches!(tag, AnnotationXml | Mi | Mn | Mo | Ms | Mtext),
            _ => false,
        };
        // In SVG the name is `foreignObject`, which no lower-case end tag equals.
        let loose = if self.dialect != Dialect::Domino && tag != ForeignObject { tag } else { html };
        self.open_counts[html as usize] += 1;
        self.stack.insert(index, Open { node, kind, html, loose, boundary });
    }

    /// Pops until `length` elements are open. The root element always stays.
    pub fn truncate(&mut self, length: usize) {
        while self.stack.len() > length.max(1) {
            self.close_at(self.stack.len() - 1);
        }
    }

    pub fn pop(&mut self) {
        self.truncate(self.stack.len().saturating_sub(1));
    }

    pub fn pop_if(&mut self, tag: Tag) {
        if self.current().loose == tag {
            self.pop();
        }
    }

    pub fn close_at(&mut self, index: usize) {
        let open = self.stack.remove(index);
        self.open_counts[open.html as usize] -= 1;
    }

    pub fn close(&mut self, node: NodeId) {
        if let Some(index) = self.index_of(node) {
            self.close_at(index);
        }
    }

    /// The index of the innermost open element that passes `test`.
    pub fn innermost(&self, test: impl Fn(Open) -> bool) -> Option<usize> {
        let index = self.stack.iter().rposition(|&open| test(open));
        self.dom.budget.spend((self.stack.len() - index.unwrap_or(0)) / 4);
        index
    }

    pub fn index_of(&self, node: NodeId) -> Option<usize> {
        self.innermost(|open| open.node == node)
    }

    pub fn is_open(&self, tag: Tag) -> bool {
        self.open_counts[tag as usize] > 0
    }

    /// The index of the innermost element that passes `test`, unless the scope ends before it.
    pub fn find_in_scope(&self, scope: Scope, test: impl Fn(Open) -> bool) -> Option<usize> {
        let bounds = |open: Open| match scope {
            Scope::Default => open.boundary || DEFAULT_SCOPE.has(open.html),
            Scope::ListItem => open.boundary || LIST_SCOPE.has(open.html),
            Scope::Button => open.boundary || BUTTON_SCOPE.has(open.html),
            // parse5 looks through templates here.
            Scope::Table => {
                matches!((open.html, self.dialect), (Table | Html, _) | (Template, Dialect::Domino))
            }
        };
        self.innermost(|open| test(open) || bounds(open)).filter(|&index| test(self.stack[index]))
    }

    fn scoped(&self, tag: Tag, scope: Scope) -> Option<usize> {
        self.is_open(tag).then(|| self.find_in_scope(scope, |open| open.html == tag))?
    }

    pub fn in_scope(&self, tag: Tag, scope: Scope) -> bool {
        self.scoped(tag, scope).is_some()
    }

    /// Closes the innermost `tag` and everything inside it, if it is in scope.
    pub fn close_in_scope(&mut self, tag: Tag, scope: Scope) -> bool {
        self.scoped(tag, scope).map(|index| self.truncate(index)).is_some()
    }

    /// Closes the innermost of these elements and everything inside it.
    pub fn pop_through(&mut self, tags: &[Tag]) {
        self.truncate(self.innermost(|open| tags.contains(&open.html)).unwrap_or(0));
    }

    /// Closes everything inside the innermost of these elements, or of a template.
    pub fn clear_back_to(&mut self, tags: &[Tag]) {
        let context = self.innermost(|open| open.html == Template || tags.contains(&open.html));
        self.truncate(context.unwrap_or(0) + 1);
    }

    pub fn close_implied(&mut self, except: Tag) {
        loop {
            match self.current().loose {
                tag if tag == except => return,
                Dd | Dt | Li | Optgroup | Opt | P | Rb | Rp | Rt | Rtc => self.pop(),
                Menuitem if self.dialect == Dialect::Domino => self.pop(),
                _ => return,
            }
        }
    }
}
