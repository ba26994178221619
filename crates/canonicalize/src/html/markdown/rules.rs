//! The markdown for each kind of element.

use std::collections::BTreeSet;

use super::collapse::{Flat, is_block, is_collapsible};
use super::escape;
use super::output::{Output, Piece};
use crate::html::dom::{Dom, NodeId, Tag};
use crate::js;

pub struct Element<'a> {
    pub dom: &'a Dom,
    pub flat: &'a Flat,
    /// The index of its opening event.
    pub open: usize,
    /// Its index among its parent's child elements.
    pub position: usize,
}

impl Element<'_> {
    fn node(&self) -> NodeId {
        self.flat.events[self.open].node
    }

    fn tag(&self) -> Tag {
        self.dom[self.node()].html_tag()
    }

    fn parent(&self, tag: Tag) -> Option<NodeId> {
        self.dom[self.node()].parent.filter(|&parent| self.dom[parent].html_tag() == tag)
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        self.dom.filled(self.node(), name)
    }

    /// Turns the markdown of the element's children into its own.
    pub fn convert(&self, output: &mut Output, content: Piece) -> Piece {
        if is_block(self.tag()) {
            return match self.flat.is_blank(self.open) {
                true => output.pad(content, 2, 0),
                false => self.block(output, content),
            };
        }
        // White space at the edges of an inline element moves outside its markers.
        let (before, after) = self.flanking_space();
        if before.is_empty() && after.is_empty() {
            return self.inline(output, content);
        }
        let trimmed = output.trim(content);
        let marked = self.inline(output, trimmed);
        output.surround(marked, before, |out| out.push_str(after))
    }

    fn flanking_space(&self) -> (&str, &str) {
        let text = self.flat.text_of(self.open);
        let rest = text.trim_start_matches(js::is_space);
        let (mut before, mut after) =
            (&text[..text.len() - rest.len()], &rest[rest.trim_end_matches(js::is_space).len()..]);
        self.dom.budget.spend(before.len() + after.len());
        let inline_text = |sibling: Option<usize>| {
            let is_inline = |&index: &usize| !is_block(self.dom[self.flat.events[index].node].html_tag());
            sibling.filter(is_inline).map_or("", |index| self.flat.text_of(index))
        };
        if !before.is_empty() && inline_text(self.flat.previous_sibling(self.open)).ends_with(' ') {
            before = before.trim_start_matches(is_collapsible);
        }
        if !after.is_empty() && inline_text(self.flat.next_sibling(self.open)).starts_with(' ') {
            after = after.trim_end_matches(is_collapsible);
        }
        (before, after)
    }

    fn inline(&self, output: &mut Output, content: Piece) -> Piece {
        match self.tag() {
            _ if self.flat.is_blank(self.open) => content,
            Tag::Br => output.rewrite(content, |_, out| out.push_str("  \n")),
            Tag::Em | Tag::I => emphasize(output, content, "*"),
            Tag::Strong | Tag::B => emphasize(output, content, "**"),
            Tag::Code => output.rewrite(content, code_span),
            Tag::A if let Some(address) = self.attribute("href") => output.surround(content, "[", |out| {
                out.push(']');
                escape::target(address, self.attribute("title"), out);
            }),
            Tag::Img if let Some(address) = self.attribute("src") => output.rewrite(content, |_, out| {
                out.push_str("![");
                escape::text(&escape::without_indents(self.attribute("alt").unwrap_or_default()), out);
                out.push(']');
                escape::target(address, self.attribute("title"), out);
            }),
            _ => content,
        }
    }

    fn block(&self, output: &mut Output, content: Piece) -> Piece {
        let piece = match self.tag() {
            Tag::Li => return self.item(output, content),
            Tag::Ol | Tag::Ul
                if self.parent(Tag::Li).is_some() && self.dom.next_element(self.node()).is_none() =>
            {
                return output.pad(content, 1, 0);
            }
            Tag::Blockquote => output.rewrite(content, |text, out| self.quote(text, out)),
            Tag::Hr => output.rewrite(content, |_, out| out.push_str("* * *")),
            Tag::Pre if self.flat.is_code_block(self.dom, self.open) => {
                output.rewrite(content, |_, out| self.fence(out))
            }
            tag if tag.is_heading() => {
                let level = usize::from(tag.name().as_bytes()[1] - b'0');
                output.rewrite(content, |text, out| out.extend([&"######"[..level], " ", text]))
            }
            _ => content,
        };
        output.pad(piece, 2, 2)
    }

    fn quote(&self, text: &str, out: &mut String) {
        let (text, mut copied) = (text.trim_matches('\n'), 0);
        out.push_str("> ");
        for end in js::line_ends(text) {
            self.dom.budget.spend(4);
            out.extend([&text[copied..end.end], "> "]);
            copied = end.end;
        }
        out.push_str(&text[copied..]);
    }

    fn item(&self, output: &mut Output, content: Piece) -> Piece {
        let marker = match self.parent(Tag::Ol) {
            Some(list) => {
                let start = self.dom.filled(list, "start");
                self.dom.budget.spend(self.dom.attributes(list).len() + start.map_or(0, str::len));
                js::number_to_string(start.map_or(1.0, js::number) + self.position as f64) + ".  "
            }
            None => "-   ".to_owned(),
        };
        let lines = memchr::memchr_iter(b'\n', output.text(&content).as_bytes()).count();
        self.dom.budget.spend(4 * lines);
        if !output.afford(lines * marker.len()) {
            return content;
        }
        let piece = output.rewrite(content, |text, out| {
            out.push_str(&marker);
            // Of the line feeds at the edges, one at the end stays, and is indented like any other.
            let lines = text.trim_matches('\n').split('\n').chain(text.ends_with('\n').then_some(""));
            for (index, line) in lines.enumerate() {
                if index > 0 {
                    out.push('\n');
                    out.extend(std::iter::repeat_n(' ', marker.len()));
                }
                out.push_str(line);
            }
        });
        output.pad(piece, 0, usize::from(self.flat.next_sibling(self.open).is_some()))
    }

    fn fence(&self, out: &mut String) {
        let code = self.flat.text_of(self.open + 1);
        let class = self.dom.attribute(self.flat.events[self.open + 1].node, "class").unwrap_or_default();

        let mut languages = class
            .match_indices("language-")
            .filter_map(|(at, prefix)| class[at + prefix.len()..].split(js::is_space).next());
        let language = languages.find(|language| !language.is_empty()).unwrap_or_default();
        let starts_line = |&(at, _): &(usize, usize)| at == 0 || code[..at].ends_with(js::is_line_end);
        let fence = "`".repeat(
            backtick_runs(code).filter(starts_line).map(|(_, length)| length + 1).fold(3, usize::max),
        );
        out.extend([&fence, language, "\n", code.strip_suffix('\n').unwrap_or(code), "\n", &fence]);
    }
}

fn emphasize(output: &mut Output, content: Piece, marker: &str) -> Piece {
    if output.text(&content).chars().all(js::is_space) {
        return output.rewrite(content, |_, _| {});
    }
    output.surround(content, marker, |out| out.push_str(marker))
}

fn code_span(text: &str, out: &mut String) {
    if text.is_empty() {
        return;
    }
    let one_line;
    let mut text = text;
    if text.contains(['\n', '\r']) {
        one_line = text.replace("\r\n", " ").replace(['\n', '\r'], " ");
        text = &one_line;
    }
    // Turndown's pattern can step over one line separator, but not two.
    let is_spaced = text
        .strip_prefix(' ')
        .and_then(|inner| inner.strip_suffix(' '))
        .is_some_and(|inner| inner.contains(|c| c != ' ') && inner.matches(js::is_line_end).nth(1).is_none());
    let padding = if is_spaced || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    let taken: BTreeSet<usize> = backtick_runs(text).map(|(_, length)| length).collect();
    let delimiter = std::iter::repeat_n("`", (1..).take_while(|length| taken.contains(length)).count() + 1);
    out.extend(delimiter.clone().chain([padding, text, padding]).chain(delimiter));
}

/// The offset and length of each run of backticks.
fn backtick_runs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let starts = memchr::memchr_iter(b'`', text.as_bytes()).filter(|&at| !text[..at].ends_with('`'));
    starts.map(|at| (at, text[at..].bytes().take_while(|&byte| byte == b'`').count()))
}
