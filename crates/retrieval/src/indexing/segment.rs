//! Writes segments, and takes pages out of them.

use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_store::SparseVector;
use wuzzy_store::{Conn, StoreError, row, sql};

use super::statistics::Statistics;
use crate::Bm25;

/// The most chunks in a segment, which is the most dimensions that pgvector allows.
pub(super) const MOST_SLOTS: usize = 16_000;

row! {
    pub(super) struct ChunkTerms {
        document_id: i64,
        pub length: i32,
        pub terms: Vec<i64>,
        counts: Vec<i16>,
    }
}

/// Adds chunked pages to an index, as one new segment or several.
pub(super) async fn add_pages(
    conn: &mut Conn,
    index: i32,
    documents: &[i64],
    bm25: Bm25,
) -> Result<(), StoreError> {
    let chunks: Vec<ChunkTerms> = sql("SELECT document_id, length, terms, counts FROM chunk_terms
                                       WHERE document_id = ANY ($1) ORDER BY document_id, ordinal")
    .bind(documents)
    .all(conn)
    .await?;
    let copies = sql("SELECT document_id FROM chunked_pages p WHERE document_id = ANY ($2) AND EXISTS (
                          SELECT FROM chunked_pages other WHERE other.content_key = p.content_key
                          AND other.document_id <> p.document_id AND EXISTS (
                              SELECT FROM memberships m WHERE m.index_number = $1
                              AND m.document_id = other.document_id OFFSET 0) OFFSET 0)");
    let copies = FxHashSet::from_iter(copies.bind(index).bind(documents).values::<i64>(conn).await?);
    let statistics = Statistics::with(&chunks, conn, index, bm25).await?;
    let (segments, statistics) =
        wuzzy_store::blocking::blocking(move || (build_segments(&chunks, &copies, &statistics), statistics))
            .await;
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
    let segments: Vec<(i64, i32, Vec<i64>)> =
        sql("SELECT id, index_number, documents FROM segments WHERE index_number = ANY ($1)")
            .bind(indexes)
            .all(conn)
            .await?;
    let mut held = FxHashSet::default();
    for (segment, index, mut documents) in segments {
        let removed: Vec<_> =
            documents.iter_mut().filter(|id| outdated.contains(&**id)).map(std::mem::take).collect();
        held.extend(documents.iter().map(|&document| (index, document)));
        if removed.is_empty() {
            continue;
        }
        sql("WITH removed AS MATERIALIZED (SELECT * FROM chunk_terms WHERE document_id = ANY ($2)),
                  frequencies AS (
                      UPDATE postings p SET live_chunks = live_chunks - gone.chunks, least_pages = least_pages - gone.pages
                      FROM (SELECT term, count(*) AS chunks, count(DISTINCT document_id) AS pages
                            FROM removed, unnest(terms) term GROUP BY term) gone
                      WHERE p.segment_id = $1 AND p.term = gone.term)
             UPDATE segments SET documents = $3, live_chunks = live_chunks - (SELECT count(*) FROM removed),
                                 live_length = live_length - (SELECT sum(length) FROM removed)
             WHERE id = $1")
        .bind(segment)
        .bind(removed)
        .bind(documents)
        .execute(conn)
        .await?;
    }
    Ok(held)
}

/// Deletes segments with their postings, and returns the pages that they held.
pub(super) async fn delete(conn: &mut Conn, segments: &[i64]) -> Result<Vec<i64>, StoreError> {
    sql("WITH their_postings AS (DELETE FROM postings WHERE segment_id = ANY ($1)),
              deleted AS (DELETE FROM segments WHERE id = ANY ($1) RETURNING documents)
         SELECT document FROM deleted, unnest(documents) document WHERE document <> 0")
    .bind(segments)
    .values(conn)
    .await
}

pub(super) fn total_length(chunks: &[ChunkTerms]) -> i64 {
    chunks.iter().map(|chunk| i64::from(chunk.length)).sum()
}

/// Shares whole pages out among as few segments as will hold them.
fn build_segments(chunks: &[ChunkTerms], copies: &FxHashSet<i64>, statistics: &Statistics) -> Vec<Segment> {
    let mut segments = Vec::new();
    let mut rest = chunks;
    while !rest.is_empty() {
        let left_out = rest.get(MOST_SLOTS).map(|chunk| chunk.document_id);
        let fitting;
        (fitting, rest) =
            rest.split_at(rest.partition_point(|chunk| left_out.is_none_or(|id| chunk.document_id < id)));
        segments.push(Segment::build(fitting, copies, statistics));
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
    least_pages: Vec<i32>,
    weights: Vec<f32>,
    impacts: Vec<SparseVector>,
}

/// One term's chunks in a segment.
#[derive(Default)]
struct Posting {
    impacts: Vec<(i32, f32)>,
    /// Pages that hold it and are no copy of another in the index.
    pages: i32,
    last_page: i64,
}

impl Segment {
    /// Turns each chunk's terms into each term's chunks.
    fn build(chunks: &[ChunkTerms], copies: &FxHashSet<i64>, statistics: &Statistics) -> Self {
        let mut segment =
            Self { slots: chunks.len() as i32, length: total_length(chunks), ..Self::default() };
        let mut postings: FxHashMap<i64, Posting> = FxHashMap::default();
        for (place, chunk) in (0..).zip(chunks) {
            if segment.documents.last() != Some(&chunk.document_id) {
                segment.documents.push(chunk.document_id);
                // SQL counts from 1, and pgvector's binary form from 0.
                segment.first_slots.push(place + 1);
            }
            let is_copy = copies.contains(&chunk.document_id);
            for (&term, &count) in chunk.terms.iter().zip(&chunk.counts) {
                let posting = postings.entry(term).or_default();
                posting.impacts.push((place, statistics.damping.impact(count, chunk.length)));
                posting.pages += i32::from(!is_copy && posting.last_page != chunk.document_id);
                posting.last_page = chunk.document_id;
            }
        }
        // In key order, the rows are appended to the primary key and leave its pages full.
        let mut postings: Vec<_> = postings.into_iter().collect();
        postings.sort_unstable_by_key(|(term, _)| *term);
        for (term, Posting { mut impacts, pages, .. }) in postings {
            let weight = statistics.weight(term);
            impacts.iter_mut().for_each(|(_, impact)| *impact *= weight);
            segment.weights.push(weight);
            segment.terms.push(term);
            segment.least_pages.push(pages);
            segment.frequencies.push(impacts.len() as i32);
            segment.impacts.push(SparseVector::new(
                impacts.iter().map(|(place, impact)| (place, impact)),
                segment.slots,
            ));
        }
        segment
    }

    async fn insert(&self, conn: &mut Conn, index: i32, statistics: &Statistics) -> Result<(), StoreError> {
        sql("WITH segment AS (
                 INSERT INTO segments (index_number, slots, live_chunks, live_length, base, slope, index_chunks,
                                       first_slots, documents)
                 VALUES ($1, $2, $2, $3, $4, $5, $6, $7, $8) RETURNING id)
             INSERT INTO postings (segment_id, term, live_chunks, least_pages, weight, impacts)
             SELECT (SELECT id FROM segment), unnest($9), unnest($10), unnest($11), unnest($12), unnest($13)")
        .bind(index)
        .bind(self.slots)
        .bind(self.length)
        .bind(statistics.damping.base)
        .bind(statistics.damping.slope)
        .bind(statistics.chunks)
        .bind(&self.first_slots)
        .bind(&self.documents)
        .bind(&self.terms)
        .bind(&self.frequencies)
        .bind(&self.least_pages)
        .bind(&self.weights)
        .bind(&self.impacts)
        .execute(conn)
        .await
        .map(drop)
    }
}
