//! The elements that stand within a line: links, images, code and emphasis.

use super::{Converter, End, Mode};
use crate::Error;
use crate::html::document::inline::{self, Emphasis, Script};
use crate::html::document::names::Kinds;
use crate::html::document::{classes, escape};
use crate::html::dom::{NodeId, Tag};

impl Converter<'_> {
    pub(super) fn begin_inline(&mut self, element: NodeId) -> Result<Option<End>, Error> {
        let (dom, style) = (self.dom, self.state.style);
        match dom[element].tag {
            Tag::Br => self.line_break()?,
            Tag::Img => self.image(element),
            Tag::Input if dom.attribute(element, "type") == Some("checkbox") && self.is_task_box(element) => {
                self.markup(if dom.attribute(element, "checked").is_some() { "[x]" } else { "[ ]" }, style);
                self.state.paragraph.push_space(style);
            }
            Tag::Q => {
                self.text("\"");
                return Ok(Some(End::Text("\"")));
            }
            Tag::Sup if style.code => self.text("^"),
            Tag::A if !style.code || self.is_all_of_code(element) => self.link(element)?,
            _ if style.code => {}
            Tag::Span if self.content.kinds(element).has(Kinds::BOX) => {
                // A classifier is the type that follows a defined term.
                self.state.style.code = classes(dom, element).any(|it| it == "classifier");
                self.state.paragraph.push_space(self.state.style);
                return Ok(Some(End::Space));
            }
            Tag::Code | Tag::Kbd | Tag::Samp | Tag::Tt => self.state.style.code = true,
            Tag::B | Tag::Strong => self.emphasise(Emphasis::Bold),
            Tag::I | Tag::Em | Tag::Var => self.emphasise(Emphasis::Italic),
            Tag::Del | Tag::S | Tag::Strike => self.state.style.struck = true,
            Tag::Sup => self.state.style.script = Some(Script::Super),
            Tag::Sub => self.state.style.script = Some(Script::Sub),
            _ => {}
        }
        Ok(Some(End::Nothing))
    }

    pub(super) fn emphasise(&mut self, emphasis: Emphasis) {
        let style = &mut self.state.style;
        if self.state.mode != Mode::Line && style.link.is_none() && style.script.is_none() && !style.code {
            style.emphasis.get_or_insert(emphasis);
        }
    }

    fn link(&mut self, element: NodeId) -> Result<(), Error> {
        let href = self.dom.attribute(element, "href").filter(|_| self.state.mode != Mode::Line);
        if let Some(destination) = href.and_then(|href| self.links.destination(self.dom, href)) {
            self.state.destination_bytes += destination.len();
            self.state.style.link = Some(self.state.destinations.len() as u32);
            self.state.destinations.push(destination);
        }
        self.dom.budget.check_room(self.state.destination_bytes)
    }

    /// Code stays in one piece, so only a link that is the whole of it survives.
    fn is_all_of_code(&self, link: NodeId) -> bool {
        let node = &self.dom[link];
        node.previous.or(node.next).is_none()
            && node.parent.is_some_and(|parent| self.dom[parent].tag == Tag::Code)
    }

    fn image(&mut self, image: NodeId) {
        let alt = inline::plain(self.dom.attribute(image, "alt").unwrap_or_default());
        if self.state.style.code {
            self.text(&alt);
        } else if !alt.is_empty() {
            let source = self.dom.filled(image, "src").and_then(|src| self.links.destination(self.dom, src));
            let markup = format!("![{}]({})", escape::alt_text(&alt), source.unwrap_or_default());
            self.dom.budget.spend(markup.len());
            self.markup(&markup, self.state.style);
        }
    }

    fn is_task_box(&self, input: NodeId) -> bool {
        self.state.paragraph.is_empty()
            && !self.state.lists.is_empty()
            && self.dom.attribute(input, "disabled").is_some()
    }
}
