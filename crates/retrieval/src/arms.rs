//! The vector arm, by the SQL function in `sql/vector_arm.sql`, and the connections that both arms use.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, Db, HalfVector, StoreError};

use crate::{Filters, SearchConfig};

/// A chunk as the vector arm ranks it.
#[derive(Clone, Copy, Debug, Queryable)]
pub struct Hit {
    pub document_id: i64,
    /// Names the chunk within its page.
    pub digest: i64,
    /// The same for pages with one content hash.
    pub content_key: i64,
    /// The cosine.
    pub score: f64,
}

/// The pages that an arm may rank.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub index_number: i32,
    pub filters: &'a Filters,
}

/// Another pool on the server of `db`, whose connections suit the statements of this crate.
///
/// All of them find their rows by key. Saying so keeps a plan that was made while a table was small, or had no
/// statistics yet, from scanning it once it has grown; and no statement is planned twice.
pub fn tuned(db: &Db) -> Db {
    db.with_session(
        "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
         SET enable_mergejoin = off; SET enable_memoize = off;
         SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB'",
    )
}

/// The nearest chunks, and one more than the window holds. `query` has length 1 and the store's width.
pub async fn vector(
    conn: &mut Conn,
    config: &SearchConfig,
    scope: Scope<'_>,
    query: &[f32],
) -> Result<Vec<Hit>, StoreError> {
    let ranking = sql!(
        "SELECT document_id, digest, (SELECT content_key FROM chunked_pages p WHERE p.document_id = near.document_id),
                similarity
         FROM rank_by_vector(jsonb_populate_record(NULL::page_filter, $filter), $index, $wanted, $query, $exact_limit) near",
        filter = scope.filters.to_json(),
        index = scope.index_number,
        wanted = config.candidates as i32 + 1,
        query = HalfVector::new(query),
        exact_limit = config.exact_scan_chunks,
    );
    Ok(ranking.returning::<(BigInt, BigInt, BigInt, Double)>().load(conn).await?)
}
