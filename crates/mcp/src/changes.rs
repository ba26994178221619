//! The `changes` tool.

use anyhow::Result;
use wuzzy_api_types::{ChangesRequest, PageChange};
use wuzzy_terminal::one_line;

use crate::{Backend, Bought, arguments, reply, typed::given, words};

/// The diffs share a reply evenly, down to this much each.
const LEAST_DIFF_BYTES: usize = 800;

pub async fn since(backend: &impl Backend, arguments: arguments::Changes) -> Result<String> {
    let request = ChangesRequest {
        since: arguments.since,
        index: given(&arguments.index),
        offset: Some(arguments.offset).filter(|offset| *offset > 0),
    };
    let Bought { value: found, cost } = backend.changes(&request).await?;
    let diffs = found.changes.iter().filter(|page| page.diff.is_some()).count();
    let room = (reply::ROOM * 3 / 4 / diffs.max(1)).max(LEAST_DIFF_BYTES);
    let entries = Vec::from_iter(found.changes.iter().map(|page| entry(page, room)));
    let (listing, shown) = reply::listing(&entries, "\n");
    // The service's times go outside the fence, so nothing but a time may pass.
    let time =
        |text: &str| words::cut(&text.replace(|c: char| !c.is_ascii_digit() && !"-:.TZ".contains(c), ""), 40);
    let since = time(&found.since);
    // Pages that changed and changed back are passed over, so our own offset can repeat some but skips none.
    let offset =
        if shown < entries.len() { Some(arguments.offset + shown as u32) } else { found.next_offset };
    let more =
        offset.map(|offset| format!("There is more: call again with since {since} and offset {offset}. "));
    // A page of the first part may change again before the last is asked for, and is then in no later part.
    let next_time = match arguments.offset {
        0 => format!("Next time, give since {}.", time(&found.next_since)),
        _ => "Next time, give the since that the first part named for it.".to_owned(),
    };
    let next = more.unwrap_or_default() + &next_time;
    Ok(match shown {
        0 => format!("No change. {cost} {next}"),
        _ => format!(
            "{}. {cost}\n{listing}\n`read` with as_of {since} gives a page's earlier text. {next}",
            words::count(shown, "change")
        ),
    })
}

/// A page and at most `room` bytes of its diff, which is quoted line by line so that it cannot pass for another page.
fn entry(page: &PageChange, room: usize) -> String {
    let title = page.title.as_ref().map(|title| format!(" ({})", words::cut(&one_line(title), 80)));
    let head = format!(
        "{} {}{}",
        words::change(page.change),
        words::link(&page.url, None),
        title.unwrap_or_default()
    );
    head + &reply::quoted(&words::cut(page.diff.as_deref().unwrap_or_default(), room))
}
