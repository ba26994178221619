//! From an HTML fragment to markdown, as Turndown 7.2.4 does with ATX headings, fenced code, `-`
//! bullets and `*` emphasis.

mod collapse;
mod escape;
mod output;
mod rules;

use self::collapse::{Flat, Kind, is_block};
use self::output::{Output, Piece};
use self::rules::Element;
use super::budget::Budget;
use super::dom::{Dom, Tag};
use super::parse;
use crate::Error;

/// An element whose children are being converted.
struct Frame {
    /// The index of its opening event.
    open: usize,
    content: Piece,
    /// How many of its child elements are done.
    elements: usize,
    in_code: bool,
}

pub fn convert(html: &str, budget: Budget) -> Result<String, Error> {
    let (dom, Some(wrapper)) = parse::for_markdown(html, budget)? else { return Ok(String::new()) };
    let flat = Flat::new(&dom, wrapper);
    let mut output = Output::new(flat.text.len() * 2, &dom.budget);
    let mut frame = Frame { open: 0, content: output.begin(), elements: 0, in_code: false };
    let mut outer: Vec<Frame> = Vec::new();
    let mut index = 1;
    while let Some(event) = flat.events.get(index) {
        match event.kind {
            Kind::Text => {
                let text = flat.text_of(index);
                let piece = output
                    .write(|out| if frame.in_code { out.push_str(text) } else { escape::text(text, out) });
                output.join(&mut frame.content, piece);
            }
            Kind::Open => {
                let tag = dom[event.node].html_tag();
                let content = if is_block(tag) { output.begin_block(&frame.content) } else { output.begin() };
                let inner =
                    Frame { open: index, content, elements: 0, in_code: frame.in_code || tag == Tag::Code };
                outer.push(std::mem::replace(&mut frame, inner));
                if flat.is_blank(index) || flat.is_code_block(&dom, index) {
                    index = event.partner as usize;
                    continue;
                }
            }
            Kind::Close => {
                let Some(parent) = outer.pop() else { break };
                let Frame { open, content, .. } = std::mem::replace(&mut frame, parent);
                let element = Element { dom: &dom, flat: &flat, open, position: frame.elements };
                let piece = element.convert(&mut output, content);
                output.join(&mut frame.content, piece);
                frame.elements += 1;
                output.check()?;
            }
        }
        index += 1;
    }
    Ok(output.into_string())
}

impl Flat {
    /// Whether the element at `open` is a `<pre>` whose very first child is a `<code>`.
    fn is_code_block(&self, dom: &Dom, open: usize) -> bool {
        let tag = |index: usize| dom[self.events[index].node].html_tag();
        tag(open) == Tag::Pre && tag(open + 1) == Tag::Code
    }
}
