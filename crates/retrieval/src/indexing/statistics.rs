//! The figures of a whole index that are worked into a segment's impacts as it is written.

use rustc_hash::FxHashMap;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};
use wuzzy_text::idf;

use crate::Bm25;
use crate::lexical::Frequencies;
use crate::schema::segments;

/// Most terms are in fewer new chunks than this, and are too seldom searched for to be worth looking up.
const FEWEST_TO_WEIGH: i64 = 4;

/// A row of `chunk_terms`.
#[derive(Queryable)]
pub(super) struct ChunkTerms {
    pub document_id: i64,
    pub length: i32,
    pub terms: Vec<i64>,
    pub counts: Vec<i16>,
}

pub(super) fn total_length(chunks: &[ChunkTerms]) -> i64 {
    chunks.iter().map(|chunk| i64::from(chunk.length)).sum()
}

/// The part of BM25 that depends on a chunk's length: a count is damped by `base + slope * length`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Damping {
    pub base: f64,
    pub slope: f64,
}

impl Damping {
    /// For an index with this many chunks, of this length in all.
    pub fn new(Bm25 { k1, b }: Bm25, chunks: i64, length: i64) -> Self {
        Self { base: k1 * (1.0 - b), slope: k1 * b * chunks as f64 / length.max(1) as f64 }
    }

    pub fn impact(self, count: i16, length: i32) -> f32 {
        (f64::from(count) / (f64::from(count) + self.base + self.slope * f64::from(length))) as f32
    }
}

pub(super) struct Statistics {
    pub chunks: i64,
    pub damping: Damping,
    idfs: FxHashMap<i64, f32>,
}

impl Statistics {
    /// Those of an index once it has the `added` chunks too.
    pub async fn with(
        added: &[ChunkTerms],
        conn: &mut Conn,
        index: i32,
        bm25: Bm25,
    ) -> Result<Self, StoreError> {
        let held: Vec<(i32, i64)> = segments::table
            .filter(segments::index_number.eq(index))
            .select((segments::live_chunks, segments::live_length))
            .load(conn)
            .await?;
        let chunks = held.iter().map(|(chunks, _)| i64::from(*chunks)).sum::<i64>() + added.len() as i64;
        let length = held.iter().map(|(_, length)| length).sum::<i64>() + total_length(added);

        let mut holding: FxHashMap<i64, i64> = FxHashMap::default();
        added.iter().flat_map(|chunk| &chunk.terms).for_each(|&term| *holding.entry(term).or_default() += 1);
        holding.retain(|_, count| *count >= FEWEST_TO_WEIGH);
        let stored = Frequencies::of(conn, &[index], &holding.keys().copied().collect::<Vec<_>>()).await?;
        let weigh = |(term, count)| (term, idf(chunks as f64, (count + stored.holding(term)) as f64) as f32);
        Ok(Self {
            chunks,
            damping: Damping::new(bm25, chunks, length),
            idfs: holding.into_iter().map(weigh).collect(),
        })
    }

    /// What to multiply a term's impacts by, so that searches need not.
    pub fn weight(&self, term: i64) -> f32 {
        self.idfs.get(&term).copied().unwrap_or(1.0)
    }
}
