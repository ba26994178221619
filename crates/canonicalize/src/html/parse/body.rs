//! The "in body" insertion mode.

use super::builder::{Again, Builder, Mode};
use super::head::belongs_in_head;
use super::stack::{Open, Scope};
use super::{Dialect, StartTag, TextMode, Token};
use crate::html::dom::Tag::*;
use crate::html::dom::{Kind, Name, NodeId, Tag, TagSet};

static CONTAINERS: TagSet = TagSet::of(&[
    Address, Article, Aside, Blockquote, Center, Details, Dialog, Dir, Div, Dl, Fieldset, Figcaption, Figure,
    Footer, Header, Hgroup, Main, Menu, Nav, Ol, Section, Summary, Ul,
]);
static FORMATTING: TagSet =
    TagSet::of(&[A, B, Big, Code, Em, Font, I, Nobr, S, Small, Strike, Strong, Tt, U]);

impl Builder<'_> {
    pub fn in_body(&mut self, token: &Token) -> Again {
        match token {
            &Token::Text(text) => {
                self.reconstruct_formatting();
                self.insert_text(text);
                self.frameset_ok = self.frameset_ok && self.is_blank(text);
            }
            &Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) => self.start_in_body(tag),
            &Token::End(name) if name.tag == Html && self.in_scope(Body, Scope::Default) => {
                return self.again_in(Mode::AfterBody, token);
            }
            &Token::End(name) => self.end_in_body(name),
            Token::Eof if self.is_open(Template) => {
                self.close_template();
                return Some(*token);
            }
            Token::Eof | Token::Null | Token::Doctype { .. } => {}
        }
        None
    }

    /// domino predates `<search>`.
    fn is_container(&self, tag: Tag) -> bool {
        CONTAINERS.has(tag) || (tag == Search && self.dialect != Dialect::Domino)
    }

    fn start_in_body(&mut self, start: &StartTag) {
        let tag = start.name.tag;
        match tag {
            _ if FORMATTING.has(tag) => self.start_formatting(start),
            _ if tag == P || self.is_container(tag) || tag.is_heading() => _ = self.start_block(start),
            _ if belongs_in_head(tag) => _ = self.in_head(&Token::Start(*start)),
            Li | Dd | Dt => self.start_item(start),
            Pre | Listing => {
                self.start_block(start);
                (self.skip_line_feed, self.frameset_ok) = (true, false);
            }
            Hr => {
                self.start_block(start);
                self.pop();
                self.frameset_ok = false;
            }
            Plaintext => {
                self.start_block(start);
                self.text_mode = Some(TextMode::Plain);
            }
            Form if self.is_open(Template) => _ = self.start_block(start),
            Form if self.form.is_none() => self.form = Some(self.start_block(start)),
            Table => {
                _ = if self.quirks { self.insert(start) } else { self.start_block(start) };
                (self.mode, self.frameset_ok) = (Mode::InTable, false);
            }
            Area | Br | Embed | Image | Img | Input | Keygen | Wbr => {
                let name = if tag == Image { Img.into() } else { start.name };
                self.start_inline(&StartTag { name, ..*start });
                self.pop();
                self.frameset_ok = self.frameset_ok && self.is_hidden_input(start);
            }
            Param | Source | Track => _ = self.insert_empty(Kind::Html, start),
            Applet | Button | Marquee | Object | Select => self.start_widget(start),
            Iframe | Noembed | Textarea | Xmp => self.start_text_element(start),
            // Readability works on a copy of the document, in which jsdom forgets that scripting is off.
            Noscript if self.context.is_some() => self.insert_text_element(start, TextMode::Raw),
            Opt | Optgroup => {
                self.pop_if(Opt);
                self.start_inline(start);
            }
            Menuitem if self.dialect == Dialect::Domino => {
                self.pop_if(Menuitem);
                self.start_inline(start);
            }
            Rb | Rp | Rt | Rtc => {
                if self.in_scope(Ruby, Scope::Default) {
                    self.close_implied(if matches!(tag, Rp | Rt) { Rtc } else { Other });
                }
                self.insert(start);
            }
            Math | Svg => {
                self.reconstruct_formatting();
                self.insert_foreign(if tag == Svg { Kind::Svg } else { Kind::MathMl }, start);
            }
            Html | Body | Frameset => self.start_root_again(start),
            Caption | Col | Colgroup | Form | Frame | Head | Tbody | Td | Tfoot | Th | Thead | Tr => {}
            _ => _ = self.start_inline(start),
        }
    }

    pub fn start_inline(&mut self, start: &StartTag) -> NodeId {
        self.reconstruct_formatting();
        self.insert(start)
    }

    fn start_block(&mut self, start: &StartTag) -> NodeId {
        self.close_in_scope(P, Scope::Button);
        match start.name.tag {
            tag if tag.is_heading() && self.current().loose.is_heading() => self.pop(),
            Hr | Menu if self.dialect == Dialect::Domino => self.pop_if(Menuitem),
            _ => {}
        }
        self.insert(start)
    }

    fn start_item(&mut self, start: &StartTag) {
        let is_sibling = |open: Open| match start.name.tag {
            Li => open.html == Li,
            _ => matches!(open.html, Dd | Dt),
        };
        let nearest = self.innermost(|open| open.is_special() && !matches!(open.html, Address | Div | P));
        if let Some(index) = nearest.filter(|&index| is_sibling(self.stack[index])) {
            self.truncate(index);
        }
        self.start_block(start);
        self.frameset_ok = false;
    }

    fn start_widget(&mut self, start: &StartTag) {
        if start.name.tag == Button {
            self.close_in_scope(Button, Scope::Default);
        }
        self.start_inline(start);
        self.frameset_ok = false;
        match (start.name.tag, self.mode) {
            (Select, Mode::InTable | Mode::InCaption | Mode::InTableBody | Mode::InRow | Mode::InCell) => {
                self.mode = Mode::InSelectInTable;
            }
            (Select, _) => self.mode = Mode::InSelect,
            (Button, _) => {}
            _ => self.push_marker(),
        }
    }

    fn start_text_element(&mut self, start: &StartTag) {
        let tag = start.name.tag;
        if tag == Xmp {
            self.close_in_scope(P, Scope::Button);
            self.reconstruct_formatting();
        }
        self.insert_text_element(start, if tag == Textarea { TextMode::Escapable } else { TextMode::Raw });
        self.skip_line_feed = tag == Textarea;
        self.frameset_ok &= tag == Noembed;
    }

    /// A late `<html>`, `<body>` or `<frameset>`.
    fn start_root_again(&mut self, start: &StartTag) {
        let index = usize::from(start.name.tag != Html);
        let root =
            self.stack.get(index).filter(|open| matches!(open.loose, Html | Body)).map(|open| open.node);
        let Some(root) = root.filter(|_| !self.is_open(Template)) else { return };
        if start.name.tag != Frameset {
            self.frameset_ok &= start.name.tag == Html;
            // The standard keeps an attribute's first value; jsdom takes the last.
            self.dom.set_attributes(root, start.attributes);
        } else if self.frameset_ok {
            self.dom.detach(root);
            self.truncate(1);
            self.insert(start);
            self.mode = Mode::InFrameset;
        }
    }

    pub fn is_hidden_input(&self, start: &StartTag) -> bool {
        start.name.tag == Input
            && self
                .dom
                .find_in(start.attributes, "type")
                .is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"))
    }

    fn end_in_body(&mut self, name: Name) {
        let tag = name.tag;
        match tag {
            _ if FORMATTING.has(tag) => self.end_formatting(name),
            _ if self.is_container(tag) => _ = self.close_in_scope(tag, Scope::Default),
            _ if tag.is_heading() => {
                if let Some(index) = self.find_in_scope(Scope::Default, |open| open.html.is_heading()) {
                    self.truncate(index);
                }
            }
            Button | Dd | Dt | Listing | Pre => _ = self.close_in_scope(tag, Scope::Default),
            Li => _ = self.close_in_scope(Li, Scope::ListItem),
            P => {
                if !self.close_in_scope(P, Scope::Button) {
                    self.insert_empty(Kind::Html, &P.into());
                }
            }
            Br => self.start_in_body(&Br.into()),
            Applet | Marquee | Object => {
                if self.close_in_scope(tag, Scope::Default) {
                    self.clear_to_marker();
                }
            }
            Body if self.in_scope(Body, Scope::Default) => self.mode = Mode::AfterBody,
            Body | Html => {}
            Form => self.end_form(),
            Template => self.close_template(),
            _ => self.end_other(name),
        }
    }

    fn end_form(&mut self) {
        if self.is_open(Template) {
            self.close_in_scope(Form, Scope::Default);
        } else if let Some(form) = self.form.take() {
            let any_form = self.dialect != Dialect::Domino;
            let wanted = |open: Open| open.node == form || (any_form && open.html == Form);
            if self.find_in_scope(Scope::Default, wanted).is_some() {
                self.close_implied(Other);
                self.close(form);
            }
        }
    }

    pub fn end_other(&mut self, name: Name) {
        let is_named = |open: Open| match name.tag {
            Other => {
                (open.kind == Kind::Html || self.dialect != Dialect::Domino) && self.has_name(open, name)
            }
            tag => open.loose == tag,
        };
        let nearest = self.innermost(|open| is_named(open) || open.is_special());
        if let Some(index) = nearest.filter(|&index| is_named(self.stack[index])) {
            self.truncate(index);
        }
    }

    pub fn has_name(&self, open: Open, name: Name) -> bool {
        let own = self.dom[open.node].name();
        self.dom.budget.spend(1 + name.spelling.len() / 16);
        own.tag == name.tag
            && (name.tag != Other || self.dom.bytes(own.spelling) == self.dom.bytes(name.spelling))
    }
}
