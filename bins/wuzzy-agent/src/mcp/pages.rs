//! The reply to a read.

use wuzzy_client::reading::{Excerpt, NoSuchSection, Selection};

use super::{
    links,
    reply::{self, ROOM},
    results,
    shelf::Kept,
};
use crate::words;

/// Passages and outlines leave this share of a reply for their headings and links.
const ROOM_FOR_PARTS: usize = ROOM * 3 / 4;

/// The selected parts of a whole page. `cost` says what was paid.
pub fn describe(page: &Kept, selection: Selection, keep_links: bool, cost: &str) -> String {
    let (url, markdown) = (&page.evidence.receipt.url, page.evidence.markdown.as_deref().unwrap_or_default());
    let fetched = reply::fetched(Some(&page.evidence.receipt.provenance));
    let source = format!("{} ({fetched})\n\n", words::link(url, None));
    let max_bytes = match (&selection.query, selection.outline) {
        (Some(_), _) => selection.max_bytes.map(|bytes| bytes.min(ROOM_FOR_PARTS)),
        (None, true) => Some(selection.max_bytes.unwrap_or(ROOM).min(ROOM_FOR_PARTS)),
        (None, false) => Some(selection.max_bytes.unwrap_or(ROOM).min(ROOM - source.len())),
    };
    let selection = Selection { max_bytes, ..selection };
    let outline_instead = |why: &str| {
        let outline = Selection { outline: true, max_bytes: Some(ROOM / 4), ..Selection::default() };
        format!("{why} {}", describe(page, outline, keep_links, cost))
    };
    let Excerpt { passages, outline, next_offset } = match selection.apply(markdown, &page.anchors) {
        Ok(excerpt) => excerpt.unwrap_or_default(),
        Err(NoSuchSection) => return outline_instead("The page has no such section."),
    };
    let size = markdown.len();
    let (head, text) = match (&selection.query, selection.outline, &passages[..]) {
        (Some(_), false, []) => return outline_instead("No passage has those words."),
        (Some(_), _, [_, ..]) => {
            let shown = Vec::from_iter(passages.iter().map(|one| results::passage(url, one, keep_links)));
            (
                format!("{} of a page of {size} bytes, best first.", words::count(shown.len(), "passage")),
                shown.join("\n\n"),
            )
        }
        (_, true, _) => (
            format!(
                "The outline of {size} bytes has {}; give one's name as `section`.",
                words::count(outline.len(), "section")
            ),
            words::outline(&outline).join("\n"),
        ),
        (None, false, []) => (format!("That is past the end of the text, of {size} bytes."), String::new()),
        (None, false, [part, ..]) => {
            let is_long = next_offset.is_some() && part.start == 0;
            let hint =
                if is_long { " A `query`, a `section` or the `outline` finds a part directly." } else { "" };
            let text = if keep_links { part.text.clone() } else { links::without_targets(&part.text) };
            (format!("Bytes {} to {} of {size}.{hint}", part.start, part.end), text)
        }
    };
    format!("{head} {cost}\n{}{}", reply::untrusted(&(source + &text)), reply::more(next_offset))
}
