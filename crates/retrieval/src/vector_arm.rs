//! The vector arm: nearness in meaning, by the SQL function in `sql/vector_arm.sql`.

use wuzzy_embed::Embedder;
use wuzzy_store::blocking;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, Db, HalfVector, StoreError};

use crate::{Filters, SearchConfig, SearchError, vectors};

/// A chunk as the vector arm ranks it.
#[derive(Clone, Copy, Debug, Queryable)]
pub struct Hit {
    pub document_id: i64,
    /// Names the chunk within its page.
    pub digest: i64,
    /// The same for pages with one content hash.
    pub content_key: i64,
    /// Its cosine with the query.
    pub similarity: f64,
}

/// The chunks that are nearest to a query.
#[derive(Clone, Debug, Default)]
pub struct Nearest {
    /// Nearest first.
    pub hits: Vec<Hit>,
    /// Below this a hit is a weak match: `SEARCH_WEAK_SIMILARITY`, or else what suits the model that ranked them.
    pub weak_similarity: f64,
}

/// The `wanted` chunks of the indexes that are nearest to `query`, by the model that the store's vectors come from.
pub async fn rank(
    db: &Db,
    embedder: &Embedder,
    config: &SearchConfig,
    indexes: &[i32],
    filters: &Filters,
    query: &str,
    wanted: usize,
) -> Result<Nearest, SearchError> {
    let mut model = vectors::searched_model(&mut *db.conn().await?).await?;
    // The store may finish changing model between embedding the query and comparing it. Then that is done again.
    for _ in 0..2 {
        let embedder =
            model.as_ref().map_or_else(|| Ok(embedder.clone()), |model| model.embedder(embedder))?;
        let weak_similarity = config.weak_similarity.unwrap_or(embedder.model().weak_similarity());
        let query = query.to_owned();
        let vector = blocking::queued(move || embedder.embed_query(&query)).await?;

        let conn = &mut *db.conn().await?;
        let hits = nearest(conn, config, indexes, filters, &vector, wanted).await;
        let model_now = vectors::searched_model(conn).await?;
        if model_now == model {
            return Ok(Nearest { hits: hits?, weak_similarity });
        }
        model = model_now;
    }
    Err(StoreError::Unavailable("the store's embedding model keeps changing".to_owned()).into())
}

/// The same for a vector, which has length 1 and comes from the store's model.
pub async fn nearest(
    conn: &mut Conn,
    config: &SearchConfig,
    indexes: &[i32],
    filters: &Filters,
    vector: &[f32],
    wanted: usize,
) -> Result<Vec<Hit>, StoreError> {
    let ranking = sql!(
        "SELECT * FROM rank_by_vector(jsonb_populate_record(NULL::page_filter, $filter), $indexes, $wanted, $vector, $exact_limit)",
        filter = filters.to_json(),
        indexes,
        wanted = wanted as i32,
        vector = HalfVector::new(vector),
        exact_limit = config.exact_scan_chunks,
    );
    Ok(ranking.returning::<(BigInt, BigInt, BigInt, Double)>().load(conn).await?)
}
