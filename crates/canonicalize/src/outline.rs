//! What a crawler reads from a page. None of it affects a hash.

use crate::Error;
use crate::html::dom::{Dom, NodeId, Tag};

/// The links and crawler directives of an HTML page, in document order. URLs are as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The first `<base href>`.
    pub base: Option<String>,
    /// Every `<a href>` and `<area href>`.
    pub links: Vec<Link>,
    /// Every `<meta>` whose name holds `bot`, such as `robots` and `wuzzybot`.
    pub robots: Vec<RobotsTag>,
    /// The content of the first `<meta http-equiv=refresh>`.
    pub refresh: Option<String>,
    /// Every `<link rel=alternate href>`.
    pub alternates: Vec<Alternate>,
    /// The first `<link rel=canonical href>`.
    pub canonical: Option<String>,
    /// The content of the first `<meta name=description>`.
    pub description: Option<String>,
}

/// A hyperlink.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Its target.
    pub href: String,
    /// Its `rel` attribute, or nothing.
    pub rel: String,
}

/// A `<meta>` addressed to crawlers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RobotsTag {
    /// Whom it addresses, in lower case.
    pub name: String,
    /// Its directives, such as `noindex, nofollow`.
    pub content: String,
}

/// Another version of the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alternate {
    /// Where it is.
    pub href: String,
    /// Its `type` attribute.
    pub media_type: Option<String>,
}

impl Outline {
    pub(crate) fn read(dom: &Dom) -> Result<Self, Error> {
        let (mut outline, mut link_bytes) = (Self::default(), 0);

        for node in dom.descendants(NodeId::DOCUMENT) {
            let get = |name| dom.attribute(node, name).map(str::to_owned);
            match dom[node].tag {
                Tag::A | Tag::Area if let Some(href) = get("href") => {
                    let rel = get("rel").unwrap_or_default();
                    // An unclosed link is copied into every later paragraph.
                    link_bytes += href.len() + rel.len();
                    dom.budget.check_room(link_bytes)?;
                    outline.links.push(Link { href, rel });
                }
                Tag::Base if outline.base.is_none() => outline.base = get("href"),
                Tag::Link
                    if has_rel(dom, node, "alternate")
                        && let Some(href) = get("href") =>
                {
                    outline.alternates.push(Alternate { href, media_type: get("type") });
                }
                Tag::Link if outline.canonical.is_none() && has_rel(dom, node, "canonical") => {
                    outline.canonical = get("href")
                }
                Tag::Meta if let Some(content) = get("content") => {
                    let lower =
                        |name| dom.attribute(node, name).unwrap_or_default().trim().to_ascii_lowercase();
                    match lower("name") {
                        name if name.contains("bot") => outline.robots.push(RobotsTag { name, content }),
                        name if name == "description" => _ = outline.description.get_or_insert(content),
                        _ if lower("http-equiv") == "refresh" => _ = outline.refresh.get_or_insert(content),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        Ok(outline)
    }
}

fn has_rel(dom: &Dom, link: NodeId, wanted: &str) -> bool {
    let rel = dom.attribute(link, "rel").unwrap_or_default();
    rel.split_ascii_whitespace().any(|kind| kind.eq_ignore_ascii_case(wanted))
}
