//! Turns stored snapshots into results: whole, or cut down to the parts that were asked for.

use wuzzy_api_types::{Anchor, Capture, Snapshot};
use wuzzy_client::reading::{Excerpt, Selection};
use wuzzy_store::contents;

use crate::{ErrorKind, ServiceError};

/// Several times what the largest reference pages have. The ledger keeps anchors with a paid answer.
const MOST_ANCHOR_BYTES: usize = 500_000;

/// The result for each snapshot. One `maxBytes` is shared evenly, and what a page leaves goes to the later ones.
pub(super) fn select(
    stored: Vec<contents::Snapshot>,
    selections: &[Vec<Selection>],
) -> Result<Vec<Snapshot>, ServiceError> {
    let (mut waiting, mut spent) = (selections.iter().map(Vec::len).sum::<usize>(), 0);
    let (mut results, mut has_section) = (Vec::new(), false);
    for (page, selections) in stored.into_iter().zip(selections) {
        let anchors = Vec::from_iter(page.anchors.into_iter().map(|(offset, name)| Anchor { offset, name }));
        // `None` once the whole page is wanted.
        let mut parts = Some(Excerpt::default());
        for selection in selections {
            let max_bytes = selection.max_bytes.map(|budget| budget.saturating_sub(spent) / waiting);
            waiting -= 1;
            let Ok(excerpt) = Selection { max_bytes, ..selection.clone() }.apply(&page.markdown, &anchors)
            else {
                continue;
            };
            has_section = true;
            parts = parts.zip(excerpt).map(|(mut parts, excerpt)| {
                spent += excerpt.bytes();
                parts.passages.extend(excerpt.passages);
                parts.outline.extend(excerpt.outline);
                Excerpt { next_offset: parts.next_offset.or(excerpt.next_offset), ..parts }
            });
        }
        let contents::Snapshot { url, title, markdown, snapshot, current, provenance, .. } = page;
        let (bytes, is_whole) = (markdown.len(), parts.is_none());
        let Excerpt { passages, outline, next_offset } = parts.unwrap_or_default();
        let (markdown, anchors, passages) = if is_whole {
            (Some(markdown), first_anchors(anchors), None)
        } else {
            (None, Vec::new(), Some(passages))
        };
        results.push(Snapshot {
            url,
            title,
            markdown,
            proof: None,
            anchors,
            passages,
            outline,
            next_offset,
            capture: Capture::default(),
            bytes,
            snapshot,
            current,
            provenance,
        });
    }
    if !has_section {
        let problem = "the index holds no such section of these pages; set outline to list their sections";
        return Err(ServiceError::new(ErrorKind::NotFound, problem));
    }
    Ok(results)
}

fn first_anchors(anchors: Vec<Anchor>) -> Vec<Anchor> {
    let mut bytes = 0;
    let fits = |anchor: &Anchor| {
        bytes += size_of::<Anchor>() + anchor.name.len();
        bytes <= MOST_ANCHOR_BYTES
    };
    anchors.into_iter().take_while(fits).collect()
}
