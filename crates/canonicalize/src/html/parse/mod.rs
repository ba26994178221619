//! HTML parsing, as the two parsers of the published procedure do it.
//!
//! The page is parsed by parse5 under jsdom, and the extracted article by domino. Each follows its own
//! older edition of the HTML standard, with departures that change the markdown, so html5ever's tree
//! builder cannot stand in for either. [`Dialect`] marks every place where the two differ.

mod body;
mod builder;
mod decode;
mod foreign;
mod formatting;
mod head;
mod quirks;
mod scan;
mod select;
mod stack;
mod table;

use self::builder::Builder;
use self::scan::{Scanner, TextMode};
use super::budget::Budget;
use super::dom::{Attributes, Dom, Name, NodeId, Span, Tag};
use crate::{Error, MAX_DEPTH};

/// Extraction adds wrappers, so an article may nest deeper than its page.
const MAX_REPARSED_DEPTH: usize = 2 * MAX_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    /// parse5 with its own tree, which the document procedure uses. It keeps comments.
    Parse5,
    Jsdom,
    Domino,
}

#[derive(Clone, Copy, Debug)]
pub struct StartTag {
    pub name: Name,
    pub attributes: Attributes,
    pub self_closing: bool,
}

impl From<Tag> for StartTag {
    fn from(tag: Tag) -> Self {
        Self { name: tag.into(), attributes: Attributes::default(), self_closing: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Token {
    Doctype {
        quirks: bool,
    },
    Start(StartTag),
    End(Name),
    /// Never empty.
    Text(Span),
    /// A run of U+0000 in text.
    Null,
    /// The text between `<!--` and `-->`, or nothing if it is written another way.
    Comment(Span),
    Eof,
}

/// Parses a page as jsdom does with scripting off. Comments and template contents are left out.
pub fn document(html: &str) -> Result<Dom, Error> {
    let mut dom = Dom::new(html, Budget::for_page(html.len()));
    Builder::new(&mut dom, Dialect::Jsdom, MAX_DEPTH).run(html)?;
    Ok(dom)
}

/// Parses a page by the HTML standard, with scripting off. Template contents are left out.
pub fn document_with_comments(html: &str) -> Result<Dom, Error> {
    let mut dom = Dom::new(html, Budget::for_page(html.len()));
    Builder::new(&mut dom, Dialect::Parse5, MAX_DEPTH).run(html)?;
    Ok(dom)
}

/// Does `element.innerHTML = html` as jsdom does, for a body, frameset or div.
pub fn set_inner_html(dom: &mut Dom, element: NodeId, html: &str) -> Result<(), Error> {
    dom.make_room(html);
    let (context, root) = (dom[element].tag, dom.create_element(Tag::Html));
    Builder::new(dom, Dialect::Jsdom, MAX_REPARSED_DEPTH).within(root, context).run(html)?;
    dom.clear_children(element);
    dom.move_children(root, element);
    Ok(())
}

/// Parses a fragment as Turndown has domino do it: inside a wrapper element, which is returned.
pub fn for_markdown(html: &str, budget: Budget) -> Result<(Dom, Option<NodeId>), Error> {
    let wrapped = ["<x-turndown>", html, "</x-turndown>"].concat();
    let mut dom = Dom::new(&wrapped, budget);
    Builder::new(&mut dom, Dialect::Domino, MAX_REPARSED_DEPTH).run(&wrapped)?;
    let wrapper = dom.body().and_then(|body| dom[body].first_child);
    Ok((dom, wrapper))
}

/// What `read` makes of the first `<meta>` that it accepts, outside comments and elements of text.
pub fn find_meta<T>(html: &str, read: impl Fn(&Dom, Attributes) -> Option<T>) -> Option<T> {
    let mut dom = Dom::new("", Budget::for_page(html.len()));
    let (mut scanner, mut mode) = (Scanner::new(html, &mut dom), TextMode::Markup);
    loop {
        mode = match scanner.next(&mut dom, mode) {
            Token::Eof => return None,
            Token::Start(start) => match start.name.tag {
                Tag::Meta if let Some(found) = read(&dom, start.attributes) => return Some(found),
                tag @ (Tag::Script | Tag::Style | Tag::Textarea | Tag::Title) => TextMode::Raw(tag),
                _ => TextMode::Markup,
            },
            _ => TextMode::Markup,
        };
    }
}

/// HTML's white space. A carriage return can only come from `&#13;`, and parse5 takes it for text.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\x0C')
}
