//! The figures of a whole index that are worked into a segment's impacts as it is written.

use rustc_hash::FxHashMap;
use wuzzy_store::{Conn, StoreError, sql};

use super::segment::{ChunkTerms, total_length};
use crate::Bm25;

/// Most terms are in fewer new chunks than this, and are too seldom searched for to be worth looking up.
const FEWEST_TO_WEIGH: i32 = 4;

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
        let (segments, held_chunks, held_length): (Vec<i64>, i64, i64) =
            sql("SELECT coalesce(array_agg(id), '{}'), coalesce(sum(live_chunks), 0), coalesce(sum(live_length), 0)::bigint
                 FROM segments WHERE index_number = $1")
            .bind(index)
            .one(conn)
            .await?;
        let chunks = held_chunks + added.len() as i64;

        let mut holding: FxHashMap<i64, i32> = FxHashMap::default();
        added.iter().flat_map(|chunk| &chunk.terms).for_each(|&term| *holding.entry(term).or_default() += 1);
        let (terms, counts): (Vec<_>, Vec<_>) =
            holding.into_iter().filter(|(_, count)| *count >= FEWEST_TO_WEIGH).unzip();
        let idfs = sql("SELECT term, idf($1, sum(chunks))::real
                        FROM (SELECT unnest($2) AS term, unnest($3) AS chunks UNION ALL
                              SELECT term, live_chunks FROM postings WHERE segment_id = ANY ($4) AND term = ANY ($2)) held
                        GROUP BY term");
        let idfs = idfs.bind(chunks).bind(terms).bind(counts).bind(segments).all(conn).await?;
        let damping = Damping::new(bm25, chunks, held_length + total_length(added));
        Ok(Self { chunks, damping, idfs: idfs.into_iter().collect() })
    }

    /// What to multiply a term's impacts by, so that searches need not.
    pub fn weight(&self, term: i64) -> f32 {
        self.idfs.get(&term).copied().unwrap_or(1.0)
    }
}
