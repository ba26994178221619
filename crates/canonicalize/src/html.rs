//! HTML to markdown through ready-made crates, which approximate the published procedure.

use crate::{Alternate, Error, Link, Outline, RobotsTag};

pub fn convert(
    html: &str,
    url: &str,
    outline: Option<&mut Outline>,
) -> Result<(Option<String>, String), Error> {
    let mut page = dom_smoothie::Readability::new(html, Some(url), None)
        .map_err(|_| Error::InvalidUrl { url: url.into() })?;
    if let Some(outline) = outline {
        for node in page.doc.select("a[href], area[href], base[href], link[href], meta").nodes() {
            let get = |name| node.attr(name).map(|value| value.to_string());
            let text = |name| get(name).unwrap_or_default();
            let name = text("name").to_ascii_lowercase();
            match node.node_name().as_deref() {
                Some("a" | "area") => outline.links.push(Link { href: text("href"), rel: text("rel") }),
                Some("base") if outline.base.is_none() => outline.base = get("href"),
                Some("link") if text("rel") == "alternate" => outline.alternates.push(Alternate {
                    href: text("href"),
                    media_type: get("type"),
                    hreflang: get("hreflang"),
                }),
                _ if name.contains("bot") => {
                    outline.robots.push(RobotsTag { name, content: text("content") })
                }
                _ if name == "description" => outline.description = get("content"),
                _ if text("http-equiv").eq_ignore_ascii_case("refresh") => outline.refresh = get("content"),
                _ => {}
            }
        }
    }
    let Ok(article) = page.parse() else { return Ok((None, String::new())) };
    let markdown = htmd::convert(&*article.content).unwrap_or_default();
    Ok((Some(article.title).filter(|title| !title.is_empty()), markdown))
}
