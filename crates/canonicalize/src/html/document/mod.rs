//! The document procedure's HTML steps: parse, find the content by structure, convert all of it.
//!
//! VERIFY.md specifies each file here, in the order of [`convert`].

mod blocks;
mod code;
mod content;
mod convert;
mod escape;
mod footnotes;
mod formulas;
mod inline;
mod links;
mod names;
mod streams;
mod tables;
mod tabs;

use self::content::Content;
use self::links::Links;
use super::address::Address;
use super::dom::{Dom, NodeId, Tag};
use super::parse;
use crate::outcome::Draft;
use crate::{Error, Outline};

pub fn convert(html: &str, url: &str, outline: Option<&mut Outline>) -> Result<Draft, Error> {
    let url = Address::parse(url, None).ok_or_else(|| Error::InvalidUrl { url: url.to_owned() })?;
    let mut dom = parse::document_with_comments(html)?;
    if let Some(outline) = outline {
        *outline = Outline::read(&dom)?;
    }
    let title = html_elements(&dom, Tag::Title).next().map(|title| inline::plain(&dom.text_content(title)));
    let base = html_elements(&dom, Tag::Base).find_map(|base| dom.attribute(base, "href"));
    let links = Links::new(url, base);
    let has_mathjax = formulas::loads_mathjax(&dom);

    streams::put_in_place(&mut dom, html)?;
    let content = Content::find(&mut dom)?;
    let mut draft = convert::to_markdown(&dom, &content, links, has_mathjax)?;
    draft.title = title.filter(|title| !title.is_empty()).or(draft.title);
    Ok(draft)
}

/// The document's HTML elements with this tag, in order.
fn html_elements(dom: &Dom, tag: Tag) -> impl Iterator<Item = NodeId> {
    dom.all_tagged(tag).filter(move |&node| dom[node].html_tag() == tag)
}

/// The descendants of `root`, less the insides of elements that are converted whole.
fn prose_nodes(dom: &Dom, root: NodeId) -> impl Iterator<Item = NodeId> {
    dom.descendants_where(root, |node| !is_converted_whole(dom[node].tag))
}

fn is_converted_whole(tag: Tag) -> bool {
    matches!(tag, Tag::Pre | Tag::Math | Tag::Svg)
}

/// The texts inside an element, in order.
fn texts(dom: &Dom, element: NodeId) -> impl Iterator<Item = &str> {
    dom.descendants(element).filter(|&node| dom[node].is_text()).map(|node| dom.text(node))
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|character| inline::is_space(character) || inline::is_invisible(character))
}

fn classes(dom: &Dom, element: NodeId) -> impl Iterator<Item = &str> {
    dom.attribute(element, "class").unwrap_or_default().split_ascii_whitespace()
}

/// One to eight digits, so that counting on from it never passes the nine that markdown allows a list.
fn small_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.len() <= 8 && !text.starts_with('+'))
}
