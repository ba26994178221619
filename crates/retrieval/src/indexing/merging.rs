//! Keeps an index's segments few, full and fresh. Scores are exact either way; this is for speed and space.

use wuzzy_store::prelude::*;
use wuzzy_store::schema::indexes;
use wuzzy_store::{Conn, StoreError};

use super::lock;
use super::segment::{self, MOST_SLOTS};
use super::statistics::Damping;
use crate::Bm25;
use crate::schema::segments;

/// A segment is rewritten once this share of its slots is dead.
const MOST_DEAD: f64 = 0.25;
/// Or once its rough scores may be off by this share, as more chunks then need an exact one.
const MOST_DRIFT: f64 = 0.03;
/// Or once the index has grown or shrunk by this share of its size, as few stored weights then serve as they are.
const MOST_GROWTH: f64 = 0.3;

#[derive(Queryable, Selectable)]
#[diesel(table_name = segments)]
struct Summary {
    id: i64,
    index_number: Option<i32>,
    slots: i32,
    live_chunks: i32,
    live_length: i64,
    base: f64,
    slope: f64,
    index_chunks: i64,
}

/// Merges small segments, rewrites outdated ones and deletes those of deleted indexes, for about a second.
/// Returns whether there may be more to do.
pub async fn tidy(conn: &mut Conn, bm25: Bm25) -> Result<bool, StoreError> {
    conn.transaction(async |conn| {
        lock::acquire(conn).await?;
        let order = (segments::index_number.desc().nulls_last(), segments::live_chunks, segments::id);
        let all: Vec<Summary> = segments::table.select(Summary::as_select()).order(order).load(conn).await?;
        for segments in all.chunk_by(|a, b| a.index_number == b.index_number) {
            let Some(index) = segments[0].index_number else {
                segment::delete(conn, &[segments[0].id]).await?;
                return Ok(true);
            };
            let Some(group) = next_merge(segments, bm25) else { continue };
            let its_index = indexes::table.filter(indexes::number.eq(index)).select(indexes::number);
            let kept = its_index.for_key_share().execute(conn).await?;
            let documents =
                segment::delete(conn, &group.iter().map(|segment| segment.id).collect::<Vec<_>>()).await?;
            if kept > 0 {
                segment::add_pages(conn, index, &documents, bm25).await?;
            }
            return Ok(true);
        }
        Ok(false)
    })
    .await
}

/// The segments of one index, given smallest first, that should become one.
///
/// A segment joins those before it if it is at most twice their size. So sizes double until they are near the
/// limit, an index has few small segments, and a chunk is rewritten only a few times.
fn next_merge(segments: &[Summary], bm25: Bm25) -> Option<&[Summary]> {
    let chunks = segments.iter().map(|segment| i64::from(segment.live_chunks)).sum();
    let live = Damping::new(bm25, chunks, segments.iter().map(|segment| segment.live_length).sum());
    let mut rest = segments;
    while let Some(first) = rest.first() {
        let mut size = first.live_chunks;
        let joining = rest[1..].iter().take_while(|next| {
            let is_similar = next.live_chunks <= 2 * size;
            size += next.live_chunks;
            is_similar && size as usize <= MOST_SLOTS
        });
        let group;
        (group, rest) = rest.split_at(1 + joining.count());
        if group.len() > 1 || needs_rewriting(first, live, chunks) {
            return Some(group);
        }
    }
    None
}

fn needs_rewriting(segment: &Summary, live: Damping, index_chunks: i64) -> bool {
    let is_off = |written: f64, now: f64, share: f64| (written - now).abs() > share * now;
    f64::from(segment.slots - segment.live_chunks) > MOST_DEAD * f64::from(segment.slots)
        || is_off(segment.base, live.base, MOST_DRIFT)
        || is_off(segment.slope, live.slope, MOST_DRIFT)
        || is_off(segment.index_chunks as f64, index_chunks as f64, MOST_GROWTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BM25: Bm25 = Bm25 { k1: 1.2, b: 0.75 };

    /// A segment whose chunks have length 100, written when the average was `average`.
    fn segment(live_chunks: i32, slots: i32, average: i64) -> Summary {
        let Damping { base, slope } = Damping::new(BM25, 1, average);
        let live_length = i64::from(live_chunks) * 100;
        Summary {
            id: 0,
            index_number: Some(1),
            slots,
            live_chunks,
            live_length,
            base,
            slope,
            index_chunks: 0,
        }
    }

    #[test]
    fn similar_or_outdated_segments_are_merged() {
        let fresh = |chunks| segment(chunks, chunks, 100);
        for (mut segments, expected) in [
            (vec![fresh(10), fresh(30), fresh(9000), fresh(9000)], vec![]),
            (vec![fresh(1), fresh(10), fresh(20), fresh(60), fresh(900)], vec![10, 20, 60]),
            (vec![fresh(10), segment(70, 100, 100)], vec![70]),
            (vec![segment(0, 5, 100), fresh(10)], vec![0]),
            (vec![segment(10, 10, 102), segment(90, 90, 110)], vec![90]),
        ] {
            let chunks = segments.iter().map(|segment| i64::from(segment.live_chunks)).sum();
            segments.iter_mut().for_each(|segment| segment.index_chunks = chunks);
            let group = next_merge(&segments, BM25).unwrap_or_default();
            assert_eq!(group.iter().map(|segment| segment.live_chunks).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_segment_is_rewritten_once_its_index_has_grown() {
        let is_rewritten =
            |index_chunks| next_merge(&[Summary { index_chunks, ..segment(100, 100, 100) }], BM25).is_some();
        assert_eq!([60, 80, 120, 140].map(is_rewritten), [true, false, false, true]);
    }
}
