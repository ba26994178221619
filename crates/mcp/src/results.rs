//! The `search` tool.

use wuzzy_client::{Hit, Passage, Results};
use wuzzy_terminal::one_line;

use crate::{Backend, Bought, arguments, links, reply, words};

const WEAK_RESULTS: usize = 3;
const WHEN_NOT_COVERED: &str = "Try other words or fewer filters. If the index does not cover this, list_indexes shows \
                                what each does, and commission_index adds a site.";

pub async fn search(
    backend: &impl Backend,
    arguments::Search(query): arguments::Search,
) -> anyhow::Result<String> {
    let Bought { value: found, cost } = backend.search(&query).await?;
    let gap = found.own_left_out.map(left_out).unwrap_or_default();
    Ok(gap + &describe(&found, query.offset.unwrap_or(0) as usize, &cost))
}

fn left_out(count: usize) -> String {
    format!(
        "This search left out the oldest {count} of your indexes. Before you commission a site, find them with \
         list_indexes, and name them in `indexes`.\n"
    )
}

/// `skipped` results came before these, and `cost` says what was paid.
fn describe(found: &Results, skipped: usize, cost: &str) -> String {
    if found.results.is_empty() {
        return format!("Nothing matched. {cost} {WHEN_NOT_COVERED}");
    }
    let correction = words::correction(found).map(|line| line + "\n\n").unwrap_or_default();
    let ranked = (skipped + 1..).zip(&found.results);
    let mut entries = match found.weak {
        true => Vec::from_iter(ranked.take(WEAK_RESULTS).map(brief_entry)),
        false => Vec::from_iter(ranked.map(entry)),
    };
    entries[0].insert_str(0, &correction);
    let (listing, shown) = reply::listing(&entries, "\n\n");
    if found.weak {
        return format!("No good match; these pages come nearest. {cost}\n{listing}\n{WHEN_NOT_COVERED}");
    }
    let more = reply::more((found.has_more || shown < entries.len()).then_some(skipped + shown));
    format!("{}. {cost}\n{listing}{more}", words::count(shown, "result"))
}

fn entry((rank, hit): (usize, &Hit)) -> String {
    let passages = if hit.passages.is_empty() { hit.passage.as_slice() } else { &hit.passages };
    if passages.is_empty() {
        return brief_entry((rank, hit));
    }
    let passages = Vec::from_iter(passages.iter().map(|one| passage(&hit.url, one, false)));
    format!(
        "{rank}. {} ({})\n{}",
        words::title(hit),
        reply::fetched(hit.provenance.as_ref()),
        passages.join("\n\n")
    )
}

fn brief_entry((rank, hit): (usize, &Hit)) -> String {
    let (link, snippet) =
        (words::link(&hit.url, hit.passage.as_ref()), words::cut(&one_line(&hit.snippet), 200));
    format!("{rank}. {}\n{link}\n> {snippet}", words::title(hit))
}

/// A passage under its headings and link.
pub fn passage(url: &str, passage: &Passage, keep_links: bool) -> String {
    let text = if keep_links { passage.text.clone() } else { links::without_targets(&passage.text) };
    words::place(url, passage) + &reply::quoted(text.trim())
}
