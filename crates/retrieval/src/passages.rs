//! Chooses the chunks to show, and joins neighbours into passages.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::Passage;
use crate::fusion::Fused;
use crate::stored::StoredChunk;

/// If the best chunk of all is shorter, it is often an introduction, and the answer is in what it introduces.
const SHORT_FIRST_CHUNK: usize = 1000;

/// The passages of each page, best first, with pages in the order of their best chunks.
///
/// `ranked` is best first, and `stored` has those chunks and their neighbours, by page and place. The passages
/// have at most `budget` bytes in all. Once a page gets none of that, no later page does, so paging skips nothing.
/// `has_best` tells whether `ranked` starts with the best chunk of the whole search.
pub(crate) fn choose(
    ranked: &[&Fused],
    stored: &[StoredChunk],
    budget: usize,
    has_best: bool,
) -> Vec<(i64, Vec<Passage>)> {
    // For each stored chunk that is shown, the place in `ranked` of the chunk that it is shown for.
    let mut shown_for: Vec<Option<usize>> = vec![None; stored.len()];
    let (mut pages, mut texts) = (Vec::new(), FxHashSet::default());
    let (mut left, mut has_room_for_pages) = (budget, true);
    for (rank, chunk) in ranked.iter().enumerate() {
        let Some(place) = stored.iter().position(|it| it.is(chunk)) else { continue };
        let is_new_page = !pages.contains(&chunk.document_id);
        // Manuals repeat a shared option on many pages.
        let is_repeat = !texts.insert(&stored[place].markdown);
        if is_new_page && !has_room_for_pages || !is_new_page && is_repeat {
            continue;
        }
        let cost = |places: &Range<usize>| -> usize {
            places.clone().filter(|&it| shown_for[it].is_none()).map(|it| stored[it].markdown.len()).sum()
        };
        let mut context = with_context(stored, place);
        if rank == 0
            && has_best
            && stored[place].markdown.len() < SHORT_FIRST_CHUNK
            && is_under(stored, place + 1)
        {
            context.end = place + 2;
        }
        let choices = [context, place..place + 1];
        let Some(places) = choices.into_iter().find(|places| cost(places) <= left) else {
            if pages.is_empty() {
                return vec![(chunk.document_id, vec![cut_short(joined(&stored[place..=place]), budget)])];
            }
            has_room_for_pages &= !is_new_page;
            continue;
        };
        left -= cost(&places);
        shown_for[places].iter_mut().for_each(|reason| *reason = reason.or(Some(rank)));
        pages.extend(is_new_page.then_some(chunk.document_id));
    }

    let shown: Vec<_> = (0..stored.len()).filter(|&place| shown_for[place].is_some()).collect();
    let are_one = |&last: &usize, &next: &usize| {
        last + 1 == next && (follows(stored, next) || shown_for[last] == shown_for[next])
    };
    let mut runs: Vec<_> = shown.chunk_by(are_one).collect();
    runs.sort_by_key(|run| run.iter().map(|&place| shown_for[place]).min());
    let passages_of = |page: i64| {
        let own = runs.iter().filter(|run| stored[run[0]].document_id == page);
        (page, own.map(|run| joined(&stored[run[0]..run[0] + run.len()])).collect())
    };
    pages.into_iter().map(passages_of).collect()
}

/// A chunk with the explanation that it needs, and the example that it leads to.
fn with_context(stored: &[StoredChunk], place: usize) -> Range<usize> {
    let continues = |place: usize| follows(stored, place) && stored[place].continues;
    place - usize::from(continues(place))..place + 1 + usize::from(continues(place + 1))
}

/// Whether the chunk at `place` starts where the one before it stops, in the same section or one inside it.
fn is_under(stored: &[StoredChunk], place: usize) -> bool {
    let Some([last, next]) = stored.get(place.saturating_sub(1)..=place) else { return false };
    last.document_id == next.document_id
        && last.start as usize + last.markdown.len() == next.start as usize
        && next.headings.starts_with(&last.headings)
}

/// Whether it does so in the very same section.
fn follows(stored: &[StoredChunk], place: usize) -> bool {
    is_under(stored, place) && stored[place - 1].headings == stored[place].headings
}

fn joined(chunks: &[StoredChunk]) -> Passage {
    let (start, end) = (chunks[0].start as usize, chunks[chunks.len() - 1].end as usize);
    let bytes: Vec<u8> = chunks.iter().flat_map(|chunk| &chunk.markdown).copied().take(end - start).collect();
    Passage {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        start,
        end,
        headings: chunks[0].headings.clone(),
        anchor: chunks[0].anchor.clone(),
        proof: None,
    }
}

/// The start of a passage, up to the end of a line or a word if one is near.
fn cut_short(mut passage: Passage, most_bytes: usize) -> Passage {
    let text = &passage.text[..passage.text.floor_char_boundary(most_bytes)];
    let near_end =
        |mark| text.rfind(mark).filter(|at| *at > most_bytes / 2 && text.len() < passage.text.len());
    let length = near_end('\n').or_else(|| near_end(' ')).unwrap_or(text.len());
    passage.text.truncate(length);
    Passage { end: passage.start + length, ..passage }
}
