//! The lexical arm: BM25, by the SQL function in `sql/lexical_arm.sql`.

use rustc_hash::FxHashMap;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};
use wuzzy_text::idf;

pub use crate::keys::key;
use crate::{Bm25, Filters};

/// Each term is a pass over the index, so a very long query keeps only this many of its weightiest.
const MOST_TERMS: usize = 64;

/// A chunk as BM25 ranks it.
#[derive(Clone, Debug, Default, Queryable)]
pub struct Match {
    pub document_id: i64,
    /// Names the chunk within its page.
    pub digest: i64,
    /// The same for pages with one content hash.
    pub content_key: i64,
    pub score: f64,
    /// The keys of its page's title, and of that title's first part.
    pub title_key: i64,
    pub name_key: i64,
    /// The keys of the query's terms that it holds.
    pub held: Vec<i64>,
}

/// A query with all that its scores take from the indexes as a whole, so that any of their segments can be ranked apart.
pub(crate) struct WeighedQuery {
    terms: Vec<WeighedTerm>,
    mean_length: f64,
}

#[derive(Clone, Copy, Debug)]
struct WeighedTerm {
    key: i64,
    weight: f64,
    holding: i64,
}

/// The `wanted` best chunks of the indexes, taken as one.
pub(crate) async fn rank(
    conn: &mut Conn,
    indexes: &[i32],
    filters: &Filters,
    WeighedQuery { terms, mean_length }: &WeighedQuery,
    wanted: usize,
    Bm25 { k1, b }: Bm25,
) -> Result<Vec<Match>, StoreError> {
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    let ranking = sql!(
        "SELECT * FROM rank_by_bm25(jsonb_populate_record(NULL::page_filter, $filter), $indexes, $wanted,
                                    $terms, $weights, $holding, $mean_length, $k1, $b)",
        filter = filters.to_json(),
        indexes,
        wanted = wanted as i32,
        terms = Vec::from_iter(terms.iter().map(|term| term.key)),
        weights = Vec::from_iter(terms.iter().map(|term| term.weight)),
        holding = Vec::from_iter(terms.iter().map(|term| term.holding)),
        mean_length,
        k1,
        b,
    );
    Ok(ranking
        .returning::<(BigInt, BigInt, BigInt, Double, BigInt, BigInt, Array<BigInt>)>()
        .load(conn)
        .await?)
}

/// The `wanted` best chunks for terms that are each a key and its weight in the query.
pub async fn weigh_and_rank(
    conn: &mut Conn,
    indexes: &[i32],
    filters: &Filters,
    terms: &[(i64, f64)],
    wanted: usize,
    bm25: Bm25,
) -> Result<Vec<Match>, StoreError> {
    let frequencies =
        Frequencies::of(conn, indexes, &Vec::from_iter(terms.iter().map(|(key, _)| *key))).await?;
    rank(conn, indexes, filters, &frequencies.weigh(terms.iter().copied()), wanted, bm25).await
}

/// How common some terms are in some indexes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frequencies {
    pub chunks: i64,
    mean_length: f64,
    holding: FxHashMap<i64, i64>,
}

impl Frequencies {
    pub async fn of(conn: &mut Conn, indexes: &[i32], terms: &[i64]) -> Result<Self, StoreError> {
        let (chunks, length, held, holding): (i64, i64, Vec<i64>, Vec<i64>) = sql!(
            "WITH live AS MATERIALIZED (
                 SELECT array_agg(id) AS ids, sum(live_chunks) AS chunks, sum(live_length)::bigint AS length
                 FROM segments WHERE index_number = ANY ($indexes))
             SELECT coalesce((SELECT chunks FROM live), 0), coalesce((SELECT length FROM live), 0),
                    coalesce(array_agg(term), '{{}}'), coalesce(array_agg(holding), '{{}}')
             FROM (SELECT term, sum(live_chunks) AS holding FROM postings
                   WHERE segment_id = ANY ((SELECT ids FROM live)::bigint[]) AND term = ANY ($terms)
                   GROUP BY term) counted",
            indexes,
            terms,
        )
        .returning::<(BigInt, BigInt, Array<BigInt>, Array<BigInt>)>()
        .get_result(conn)
        .await?;
        Ok(Self {
            chunks,
            mean_length: length.max(1) as f64 / chunks.max(1) as f64,
            holding: held.into_iter().zip(holding).collect(),
        })
    }

    /// How many chunks hold the term.
    pub fn holding(&self, term: i64) -> i64 {
        self.holding.get(&term).copied().unwrap_or_default()
    }

    pub fn idf(&self, term: i64) -> f64 {
        idf(self.chunks as f64, self.holding(term) as f64)
    }

    /// Those of a query's terms that the indexes hold, with each one's weight in the query multiplied by its idf.
    pub fn weigh(&self, terms: impl IntoIterator<Item = (i64, f64)>) -> WeighedQuery {
        let weighed =
            |(key, weight)| WeighedTerm { key, weight: weight * self.idf(key), holding: self.holding(key) };
        let mut terms = Vec::from_iter(terms.into_iter().map(weighed).filter(|term| term.holding > 0));
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.key.cmp(&b.key)));
        terms.truncate(MOST_TERMS);
        WeighedQuery { terms, mean_length: self.mean_length }
    }
}
