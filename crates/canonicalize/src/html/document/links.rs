//! The destinations of links and images, and the anchors of headings.

use super::{inline, texts};
use crate::html::address::{self, Address};
use crate::html::dom::{Dom, NodeId, Tag};

/// An anchor is copied to every passage of its section, so a runaway id is no anchor.
const LONGEST_ANCHOR: usize = 400;

pub struct Links {
    page: Address,
    base: Address,
}

impl Links {
    pub fn new(page: Address, base: Option<&str>) -> Self {
        let base = base.and_then(|href| Address::parse(href, Some(&page))).unwrap_or_else(|| page.clone());
        Self { page, base }
    }

    /// What goes between a link's parentheses, if a reader could follow it. A place on this page is just `#name`.
    pub fn destination(&self, dom: &Dom, href: &str) -> Option<String> {
        dom.budget.spend_bytes(self.base.as_str().len());
        let address = Address::parse(href, Some(&self.base))?;
        let url = address.as_str();
        if ["about:", "blob:", "data:", "javascript:", "vbscript:"]
            .iter()
            .any(|scheme| url.starts_with(scheme))
        {
            return None;
        }
        let (location, fragment) = url.split_at(address.without_fragment().len());
        let url =
            if location == self.page.without_fragment() && !fragment.is_empty() { fragment } else { url };
        // Markdown ends a destination at a parenthesis that has no partner.
        let depth = |depth: usize, byte| match byte {
            b'(' => Some(depth + 1),
            b')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        let unsafe_bytes: &[u8] =
            if url.bytes().try_fold(0, depth) == Some(0) { b" <>\\" } else { b" <>\\()" };
        if !url.bytes().any(|byte| unsafe_bytes.contains(&byte)) {
            return Some(url.to_owned());
        }
        let encode = |byte: u8| match unsafe_bytes.contains(&byte) {
            true => format!("%{byte:02X}"),
            false => char::from(byte).to_string(),
        };
        Some(url.bytes().map(encode).collect())
    }
}

/// The fragment of a link that shows only a mark such as `¶`, or nothing.
pub fn permalink(dom: &Dom, link: NodeId) -> Option<&str> {
    let (_, fragment) = dom.attribute(link, "href").filter(|_| dom[link].tag == Tag::A)?.split_once('#')?;
    let is_mark = |character| {
        matches!(character, '#' | '¶' | '§' | '🔗' | '⚓' | '◆' | '↩' | '↑' | '\u{FE0E}' | '\u{FE0F}')
            // Icon fonts draw in the private use area.
            || matches!(character, '\u{E000}'..='\u{F8FF}')
            || inline::is_space(character)
            || inline::is_invisible(character)
    };
    let is_bare = texts(dom, link).all(|text| text.chars().all(is_mark))
        && !dom.descendants(link).any(|node| matches!(dom[node].tag, Tag::Code | Tag::Img));
    is_bare.then_some(fragment)
}

/// The name by which a URL's fragment can point at an element.
pub fn own_name(dom: &Dom, element: NodeId) -> Option<&str> {
    dom.filled(element, "id").or_else(|| dom.filled(element, "name").filter(|_| dom[element].tag == Tag::A))
}

/// The fragment that leads to a heading or a term. `preceding` is the last name since the text before it.
pub fn anchor(dom: &Dom, element: NodeId, preceding: Option<&str>) -> Option<String> {
    let name = own_name(dom, element)
        .or_else(|| {
            dom.descendants(element).find_map(|node| permalink(dom, node).filter(|it| !it.is_empty()))
        })
        .or_else(|| dom.descendants(element).find_map(|node| own_name(dom, node)))
        .or(preceding)?;
    Some(address::encode_fragment(name)).filter(|fragment| fragment.len() <= LONGEST_ANCHOR)
}
