//! `Search`: one page of the best hits, each with a snippet.

use serde::Serialize;
use wuzzy_ao_process::{Handled, Message, Outgoing, refuse};
use wuzzy_text::{Query, snippet};

use crate::document::Summary;
use crate::index::Slot;
use crate::library::Library;

const DEFAULT_HITS: usize = 10;
const MAX_HITS: usize = 50;
const MAX_QUERY_CHARACTERS: usize = 4_000;
const SNIPPET_BYTES: usize = 240;
/// How far from the best match a snippet is looked for. Reading whole documents would be most of the gas.
const REACH_BYTES: usize = 400;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Hit<'a> {
    #[serde(flatten)]
    document: Summary<'a>,
    score: f64,
    snippet: String,
}

pub(crate) fn answer(library: &Library, message: &Message) -> Handled<Outgoing> {
    let text = message.data.trim();
    if text.is_empty() || text.chars().nth(MAX_QUERY_CHARACTERS).is_some() {
        refuse!("Send a query of 1 to {MAX_QUERY_CHARACTERS} characters as Data");
    }
    let limit = message.optional("Limit")?.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS);
    let offset: usize = message.optional("Offset")?.unwrap_or(0);

    let (query, index) = (Query::parse(text), library.index());
    let wanted = index.look_up(&query);
    let mut scored = index.score(&wanted);
    let (total, end) = (scored.len(), offset.saturating_add(limit));
    // Ties go by id, so that pages never overlap, and an upgraded nest ranks as the old one did.
    let order = |a: &(Slot, f64), b: &(Slot, f64)| {
        b.1.total_cmp(&a.1).then_with(|| library.at(a.0).id.cmp(&library.at(b.0).id))
    };
    if end < total {
        scored.select_nth_unstable_by(end, order);
        scored.truncate(end);
    }
    scored.sort_unstable_by(order);

    let hits = scored.into_iter().skip(offset).map(|(slot, score)| {
        let document = library.at(slot);
        let at = index.best_offset(slot, &wanted, SNIPPET_BYTES);
        Hit {
            document: document.summary(),
            score,
            snippet: snippet_near(&document.page.markdown, at, &query),
        }
    });
    Ok(Outgoing::new("Search-Result")
        .tag("total", total)
        .tag("has_more", end < total)
        .json(&hits.collect::<Vec<_>>()))
}

fn snippet_near(markdown: &str, at: usize, query: &Query) -> String {
    // Cutting at a space keeps words and the targets of links whole.
    let is_space = |character: char| character == ' ' || character == '\n';
    let at = markdown.floor_char_boundary(at);
    let mut start = markdown.floor_char_boundary(at.saturating_sub(REACH_BYTES));
    let mut end = markdown.floor_char_boundary(at + REACH_BYTES);
    if start > 0 {
        start += markdown[start..at].find(is_space).unwrap_or(0);
    }
    if end < markdown.len() {
        end = markdown[at..end].rfind(is_space).map_or(end, |space| at + space);
    }
    let text = snippet(&markdown[start..end], query, SNIPPET_BYTES);
    let before = if start > 0 && !text.starts_with('…') { "…" } else { "" };
    let after = if end < markdown.trim_end().len() && !text.ends_with('…') { "…" } else { "" };
    [before, &text, after].concat()
}
