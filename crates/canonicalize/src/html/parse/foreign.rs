//! The rules inside SVG and MathML.

use super::builder::{Again, Builder};
use super::stack::Open;
use super::{Dialect, StartTag, Token};
use crate::html::dom::Tag::*;
use crate::html::dom::{HEADINGS, Kind, TagSet};

/// HTML elements that end foreign content.
static BREAKOUT: TagSet = TagSet::of(&HEADINGS).and(&[
    B, Big, Blockquote, Body, Br, Center, Code, Dd, Div, Dl, Dt, Em, Embed, Head, Hr, I, Img, Li, Listing,
    Menu, Meta, Nobr, Ol, P, Pre, Ruby, S, Small, Span, Strike, Strong, Sub, Sup, Table, Tt, U, Ul, Var,
]);

impl Builder<'_> {
    fn is_annotation(&self, open: Open) -> bool {
        open.kind == Kind::MathMl && self.dom[open.node].tag == AnnotationXml
    }

    /// Whether this element's children are parsed as HTML.
    #[inline]
    fn holds_html(&self, open: Open) -> bool {
        open.kind == Kind::Html
            || (open.boundary && (!self.is_annotation(open) || self.has_html_encoding(open)))
    }

    fn has_html_encoding(&self, open: Open) -> bool {
        self.dom.budget.spend(self.dom.attributes(open.node).len());
        self.dom.attribute(open.node, "encoding").is_some_and(|encoding| {
            encoding.eq_ignore_ascii_case("text/html")
                || encoding.eq_ignore_ascii_case("application/xhtml+xml")
        })
    }

    #[inline]
    pub fn in_foreign_text(&self) -> bool {
        !self.holds_html(self.current())
    }

    #[inline]
    pub fn is_foreign(&self, token: &Token) -> bool {
        let current = self.current();
        current.kind != Kind::Html
            && match token {
                Token::Start(start) => match start.name.tag {
                    Svg if self.is_annotation(current) => false,
                    Mglyph | Malignmark if current.kind == Kind::MathMl && !self.is_annotation(current) => {
                        true
                    }
                    _ => self.in_foreign_text(),
                },
                Token::Text(_) | Token::Null => self.in_foreign_text(),
                Token::End(_) | Token::Comment(_) => true,
                Token::Doctype { .. } | Token::Eof => false,
            }
    }

    /// Returns the token if the current insertion mode should have it after all.
    pub fn in_foreign(&mut self, token: &Token) -> Again {
        match token {
            &Token::Text(text) => {
                self.insert_text(text);
                self.frameset_ok = self.frameset_ok && self.is_blank(text);
            }
            Token::Null => {
                let replacement = self.dom.store("\u{FFFD}");
                self.insert_text(replacement);
            }
            Token::Start(start) if self.breaks_out(start) => return self.leave_foreign(token),
            Token::Start(start) => self.insert_foreign(self.current().kind, start),
            &Token::End(name) if matches!(name.tag, P | Br) && self.dialect != Dialect::Domino => {
                return self.leave_foreign(token);
            }
            &Token::End(name) => {
                let index = self.innermost(|open| open.kind == Kind::Html || self.has_name(open, name))?;
                if self.stack[index].kind == Kind::Html {
                    // parse5 stops short of a fragment's root, and drops the token.
                    return (index > 0).then_some(*token);
                }
                self.truncate(index);
            }
            &Token::Comment(text) => self.insert_comment(text),
            Token::Doctype { .. } | Token::Eof => {}
        }
        None
    }

    fn breaks_out(&self, start: &StartTag) -> bool {
        let has = |name| self.dom.find_in(start.attributes, name).is_some();
        BREAKOUT.has(start.name.tag)
            || (start.name.tag == Font && (has("color") || has("face") || has("size")))
    }

    fn leave_foreign(&mut self, token: &Token) -> Again {
        while self.in_foreign_text() {
            self.pop();
        }
        Some(*token)
    }

    pub fn insert_foreign(&mut self, kind: Kind, start: &StartTag) {
        let element = self.insert_empty(kind, start);
        if !start.self_closing {
            self.push(element);
        }
    }
}
