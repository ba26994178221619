//! From HTML to markdown. [`document`] keeps all of a page's content; [`article`] is Readability and Turndown.

mod address;
mod budget;
pub mod document;
pub mod dom;
mod extract;
mod markdown;
pub mod parse;

use self::address::Address;
use self::budget::Budget;
use self::dom::{Dom, Tag};
use crate::{Error, Outline, js};

/// Parses, extracts the article, serialises it, parses again and converts. Gives the title and the markdown,
/// which is not yet normalised.
pub fn article(
    html: &str,
    url: &str,
    outline: Option<&mut Outline>,
) -> Result<(Option<String>, String), Error> {
    let url = Address::parse(url, None).ok_or_else(|| Error::InvalidUrl { url: url.to_owned() })?;
    let (dom, title_tag) = load(html)?;
    if let Some(outline) = outline {
        *outline = Outline::read(&dom)?;
    }
    // Extraction consumes the tree. Few pages need it twice, so those are parsed again, not all copied.
    let reload = || load(html).map(|(dom, _)| dom);
    let (title, fragment) = match extract::article(dom, &url, &reload)? {
        Some(article) => (article.title, article.html),
        None => (String::new(), reload()?.body_html()?),
    };
    let title = [js::trim(&title), &title_tag].into_iter().find(|title| !title.is_empty());
    Ok((title.map(str::to_owned), markdown::convert(&fragment, Budget::for_page(html.len()))?))
}

/// The document without its scripts, styles, templates and comments, and its `<title>`.
fn load(html: &str) -> Result<(Dom, String), Error> {
    let mut dom = parse::document(html)?;
    let title = dom.title();
    dom.detach_all(|tag| matches!(tag, Tag::Script | Tag::Style | Tag::Template));
    Ok((dom, title))
}
