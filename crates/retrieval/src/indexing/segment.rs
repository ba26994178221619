//! Writes segments, and takes pages out of them.

use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, SparseVector, StoreError};

use super::statistics::{ChunkTerms, Statistics, total_length};
use crate::Bm25;
use crate::schema::{chunk_terms, segments};

/// The most chunks in a segment, which is the most dimensions that pgvector allows.
pub(super) const MOST_SLOTS: usize = 16_000;

/// Adds chunked pages to an index, as one new segment or several.
pub(super) async fn add_pages(
    conn: &mut Conn,
    index: i32,
    documents: &[i64],
    bm25: Bm25,
) -> Result<(), StoreError> {
    let chunks: Vec<ChunkTerms> = chunk_terms::table
        .filter(chunk_terms::document_id.eq_any(documents))
        .order((chunk_terms::document_id, chunk_terms::ordinal))
        .select((chunk_terms::document_id, chunk_terms::length, chunk_terms::terms, chunk_terms::counts))
        .load(conn)
        .await?;
    let statistics = Statistics::with(&chunks, conn, index, bm25).await?;
    let (segments, statistics) =
        wuzzy_store::blocking::blocking(move || (build_segments(&chunks, &statistics), statistics)).await;
    for segment in segments {
        segment.insert(conn, index, &statistics).await?;
    }
    Ok(())
}

/// Takes the `outdated` pages out of these indexes, and returns the (index, page) pairs that remain.
///
/// Their slots stay in the postings until the segment is merged, but count for nothing from now on.
pub(super) async fn remove_pages(
    conn: &mut Conn,
    indexes: &[i32],
    outdated: &[i64],
) -> Result<FxHashSet<(i32, i64)>, StoreError> {
    let outdated: FxHashSet<_> = outdated.iter().collect();
    let segments: Vec<(i64, i32, Vec<i64>)> = segments::table
        .filter(segments::index_number.eq_any(indexes))
        .select((segments::id, segments::index_number.assume_not_null(), segments::documents))
        .load(conn)
        .await?;
    let mut held = FxHashSet::default();
    for (segment, index, mut documents) in segments {
        let removed: Vec<_> =
            documents.iter_mut().filter(|id| outdated.contains(&**id)).map(std::mem::take).collect();
        held.extend(documents.iter().map(|&document| (index, document)));
        if removed.is_empty() {
            continue;
        }
        sql!(
            "WITH removed AS MATERIALIZED (SELECT * FROM chunk_terms WHERE document_id = ANY ($removed)),
                  frequencies AS (
                      UPDATE postings p SET live_chunks = live_chunks - gone.chunks
                      FROM (SELECT term, count(*) AS chunks FROM removed, unnest(terms) term GROUP BY term) gone
                      WHERE p.segment_id = $segment AND p.term = gone.term)
             UPDATE segments SET documents = $documents, live_chunks = live_chunks - (SELECT count(*) FROM removed),
                                 live_length = live_length - (SELECT sum(length) FROM removed)
             WHERE id = $segment",
            segment,
            removed,
            documents,
        )
        .execute(conn)
        .await?;
    }
    Ok(held)
}

/// Deletes segments with their postings, and returns the pages that they held.
pub(super) async fn delete(conn: &mut Conn, segments: &[i64]) -> Result<Vec<i64>, StoreError> {
    let deleting = sql!(
        "WITH their_postings AS (DELETE FROM postings WHERE segment_id = ANY ($segments)),
              deleted AS (DELETE FROM segments WHERE id = ANY ($segments) RETURNING documents)
         SELECT document FROM deleted, unnest(documents) document WHERE document <> 0",
        segments,
    );
    Ok(deleting.returning::<BigInt>().load(conn).await?)
}

/// Shares whole pages out among as few segments as will hold them.
fn build_segments(chunks: &[ChunkTerms], statistics: &Statistics) -> Vec<Segment> {
    let mut segments = Vec::new();
    let mut rest = chunks;
    while !rest.is_empty() {
        let left_out = rest.get(MOST_SLOTS).map(|chunk| chunk.document_id);
        let fitting;
        (fitting, rest) =
            rest.split_at(rest.partition_point(|chunk| left_out.is_none_or(|id| chunk.document_id < id)));
        segments.push(Segment::build(fitting, statistics));
    }
    segments
}

/// A row of `segments` and its `postings`, before they are stored.
#[derive(Default)]
struct Segment {
    slots: i32,
    length: i64,
    first_slots: Vec<i32>,
    documents: Vec<i64>,
    terms: Vec<i64>,
    frequencies: Vec<i32>,
    weights: Vec<f32>,
    impacts: Vec<SparseVector>,
}

impl Segment {
    /// Turns each chunk's terms into each term's chunks.
    fn build(chunks: &[ChunkTerms], statistics: &Statistics) -> Self {
        let mut segment =
            Self { slots: chunks.len() as i32, length: total_length(chunks), ..Self::default() };
        let mut postings: FxHashMap<i64, Vec<(i32, f32)>> = FxHashMap::default();
        for (place, chunk) in (0..).zip(chunks) {
            if segment.documents.last() != Some(&chunk.document_id) {
                segment.documents.push(chunk.document_id);
                // SQL counts from 1, and pgvector's binary form from 0.
                segment.first_slots.push(place + 1);
            }
            for (&term, &count) in chunk.terms.iter().zip(&chunk.counts) {
                postings
                    .entry(term)
                    .or_default()
                    .push((place, statistics.damping.impact(count, chunk.length)));
            }
        }
        // In key order, the rows are appended to the primary key and leave its pages full.
        let mut postings: Vec<_> = postings.into_iter().collect();
        postings.sort_unstable_by_key(|(term, _)| *term);
        for (term, mut impacts) in postings {
            let weight = statistics.weight(term);
            impacts.iter_mut().for_each(|(_, impact)| *impact *= weight);
            segment.weights.push(weight);
            segment.terms.push(term);
            segment.frequencies.push(impacts.len() as i32);
            segment.impacts.push(SparseVector::new(
                impacts.iter().map(|(place, impact)| (place, impact)),
                segment.slots,
            ));
        }
        segment
    }

    async fn insert(&self, conn: &mut Conn, index: i32, statistics: &Statistics) -> Result<(), StoreError> {
        sql!(
            "WITH segment AS (
                 INSERT INTO segments (index_number, slots, live_chunks, live_length, base, slope, index_chunks,
                                       first_slots, documents)
                 VALUES ($index, $slots, $slots, $length, $base, $slope, $index_chunks, $first_slots, $documents)
                 RETURNING id)
             INSERT INTO postings (segment_id, term, live_chunks, weight, impacts)
             SELECT (SELECT id FROM segment), unnest($terms::bigint[]), unnest($frequencies::integer[]),
                    unnest($weights::real[]), unnest($impacts::sparsevec[])",
            index,
            slots = self.slots,
            length = self.length,
            base = statistics.damping.base,
            slope = statistics.damping.slope,
            index_chunks = statistics.chunks,
            first_slots = &self.first_slots,
            documents = &self.documents,
            terms = &self.terms,
            frequencies = &self.frequencies,
            weights = &self.weights,
            impacts = &self.impacts,
        )
        .execute(conn)
        .await?;
        Ok(())
    }
}
