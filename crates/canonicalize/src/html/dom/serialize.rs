//! `innerHTML`, as parse5 writes it.

use super::Tag::*;
use super::{Dom, Edge, NodeId, TagSet};
use crate::Error;

static VOID: TagSet = TagSet::of(&[
    Area, Base, Basefont, Bgsound, Br, Col, Embed, Frame, Hr, Img, Input, Keygen, Link, Meta, Param, Source,
    Track, Wbr,
]);
static UNESCAPED: TagSet = TagSet::of(&[Iframe, Noembed, Noframes, Plaintext, Script, Style, Xmp]);

/// The lead byte of U+00A0.
const NBSP_LEAD: u8 = 0xC2;

impl Dom {
    pub fn inner_html(&self, root: NodeId) -> Result<String, Error> {
        let mut html = String::new();
        for edge in self.edges(root) {
            match edge {
                Edge::Open(text) if self[text].is_text() => {
                    if self[text].parent.is_some_and(|parent| UNESCAPED.has(self[parent].html_tag())) {
                        html.push_str(self.text(text));
                    } else {
                        escape(
                            self.text(text),
                            |byte| matches!(byte, b'&' | b'<' | b'>' | NBSP_LEAD),
                            &mut html,
                        );
                    }
                }
                Edge::Open(element) => {
                    html.push('<');
                    html.push_str(self.spell(self[element].name()));
                    for (name, value) in self.pairs(element) {
                        html.push(' ');
                        html.push_str(name);
                        html.push_str("=\"");
                        escape(value, |byte| matches!(byte, b'&' | b'"' | NBSP_LEAD), &mut html);
                        html.push('"');
                    }
                    html.push('>');
                    self.budget.check_room(html.len())?;
                }
                Edge::Close(element) if self[element].is_element() && !VOID.has(self[element].html_tag()) => {
                    html.push_str("</");
                    html.push_str(self.spell(self[element].name()));
                    html.push('>');
                }
                Edge::Close(_) => {}
            }
        }
        self.budget.spend(html.len());
        self.budget.check_room(html.len())?;
        Ok(html)
    }

    /// `document.body.innerHTML`.
    pub fn body_html(&self) -> Result<String, Error> {
        self.body().map_or(Ok(String::new()), |body| self.inner_html(body))
    }
}

fn escape(mut text: &str, special: impl Fn(u8) -> bool + Copy, html: &mut String) {
    while let Some(at) = crate::bytes::position(text.as_bytes(), special) {
        let (plain, rest) = text.split_at(at);
        let (character, rest) = rest.split_at(rest.ceil_char_boundary(1));
        html.push_str(plain);
        html.push_str(match character {
            "&" => "&amp;",
            "<" => "&lt;",
            ">" => "&gt;",
            "\"" => "&quot;",
            "\u{A0}" => "&nbsp;",
            other => other,
        });
        text = rest;
    }
    html.push_str(text);
}
