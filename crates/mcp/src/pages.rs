//! The `read` tool.

use anyhow::Result;
use wuzzy_client::reading::{Excerpt, LEAST_BYTES, Selection};
use wuzzy_crawl::MAX_URL_BYTES;

use crate::{
    Backend, Bought, Part, Place, Reading, arguments, links,
    reply::{self, ROOM},
    results,
    typed::{self, given},
    words,
};

/// Passages and outlines leave this share of a reply for their headings and links.
const ROOM_FOR_PARTS: usize = ROOM * 3 / 4;
/// Plain text leaves room for the line that names its page.
const ROOM_FOR_TEXT: usize = ROOM - MAX_URL_BYTES - 100;

pub async fn read<B: Backend>(backend: &B, arguments: arguments::Read) -> Result<String> {
    let selection = Selection {
        query: given(&arguments.query),
        section: given(&arguments.section),
        fragment: Selection::fragment_of(&arguments.url),
        offset: arguments.offset,
        max_bytes: (arguments.max_bytes > 0).then_some(arguments.max_bytes.max(LEAST_BYTES)),
        outline: arguments.outline,
    };
    let mut reading = Reading {
        wanted: typed::wanted_as_of(&arguments.url, &arguments.as_of)?,
        index: given(&arguments.index),
        // Asking for all of a page buys it again, since that is how a model learns whether it has changed.
        afresh: selection == Selection::default() && !arguments.links && arguments.as_of.is_empty(),
        selection: within_a_reply(selection),
    };
    let Bought { value: mut part, cost } = backend.read(&reading).await?;
    let lack = match &part.excerpt {
        None => "The page has no such section. ",
        Some(found)
            if found.passages.is_empty() && reading.selection.query.is_some() && !arguments.outline =>
        {
            "No passage has those words. "
        }
        Some(_) => "",
    };
    if !lack.is_empty() {
        if B::PLACE == Place::Hosted {
            return Ok(format!("{lack}{cost} Try other words, or the page's `outline`."));
        }
        // The page is at hand, so its outline is free.
        reading.selection = Selection { outline: true, max_bytes: Some(ROOM / 4), ..Selection::default() };
        reading.afresh = false;
        part = backend.read(&reading).await?.value;
    }
    Ok(lack.to_owned() + &describe(part, &reading.selection, arguments.links, &cost))
}

fn within_a_reply(selection: Selection) -> Selection {
    let max_bytes = match (&selection.query, selection.outline) {
        (Some(_), _) => selection.max_bytes.map(|bytes| bytes.min(ROOM_FOR_PARTS)),
        (None, true) => Some(selection.max_bytes.unwrap_or(ROOM).min(ROOM_FOR_PARTS)),
        (None, false) => Some(selection.max_bytes.unwrap_or(ROOM).min(ROOM_FOR_TEXT)),
    };
    Selection { max_bytes, ..selection }
}

/// `cost` says what was paid.
fn describe(
    Part { receipt, size, excerpt }: Part,
    selection: &Selection,
    keep_links: bool,
    cost: &str,
) -> String {
    let url = &receipt.url;
    let source = format!("{} ({})\n\n", words::link(url, None), reply::fetched(Some(&receipt.provenance)));
    let Excerpt { passages, outline, next_offset } = excerpt.unwrap_or_default();
    let (head, text) = match (&selection.query, selection.outline, &passages[..]) {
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
        (_, false, []) => (format!("That is past the end of the text, of {size} bytes."), String::new()),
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
