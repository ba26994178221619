//! The pages and chunks that wait for a model's vectors, and saving those.

use diesel::sql_types::Float;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, HalfVector, StoreError};

use super::StoredModel;
use super::schema::embedding_models;
use crate::indexing::model_input;
use crate::schema::chunked_pages;

/// The pages `p` that lack vectors of model `$model`, unless they are about to be chunked again.
const UNEMBEDDED_PAGES: &str = "chunked_pages p WHERE p.embedded_up_to < $model AND NOT p.outdated
    AND EXISTS (SELECT FROM documents d
                WHERE d.id = p.document_id AND d.snapshot_id = p.snapshot_id AND d.withdrawn_at IS NULL OFFSET 0)";

/// A page that a model refused is left alone for an hour.
const IS_NOT_SET_ASIDE: &str =
    "(p.refused_by >= $model AND p.refused_at > now() - interval '1 hour') IS NOT true";

/// The vectors `v` of the next model if `$is_next`, and otherwise those of the current one.
const VECTORS: &str = "(SELECT * FROM chunk_vectors WHERE NOT $is_next
                        UNION ALL SELECT * FROM next_chunk_vectors WHERE $is_next) v";

/// The vector `v` is that of the chunk `c`.
const IS_OF_CHUNK: &str = "v.document_id = c.document_id AND v.digest = c.digest";

/// A chunk that needs a vector.
#[derive(Clone, Debug)]
pub struct PendingChunk {
    pub document_id: i64,
    pub url: String,
    pub digest: i64,
    /// What the model should read.
    pub input: String,
    /// The vector that the same input has on another page.
    pub known: Option<Vec<f32>>,
}

/// How many chunks wait for this model.
pub async fn count_pending(conn: &mut Conn, model: &StoredModel) -> Result<i64, StoreError> {
    let count = sql!(
        "SELECT count(*) FROM (
             SELECT DISTINCT document_id, digest FROM chunks c
             WHERE document_id IN (SELECT p.document_id FROM {UNEMBEDDED_PAGES} AND {IS_NOT_SET_ASIDE})
               AND NOT EXISTS (SELECT FROM {VECTORS} WHERE {IS_OF_CHUNK} OFFSET 0)) pending",
        model = model.id,
        is_next = model.is_next,
    );
    Ok(count.returning::<BigInt>().get_result(conn).await?)
}

/// Whether any page waits for this model, even one that another worker has claimed.
pub async fn any_pending(conn: &mut Conn, model: &StoredModel) -> Result<bool, StoreError> {
    let exists =
        sql!("SELECT EXISTS (SELECT FROM {UNEMBEDDED_PAGES} AND {IS_NOT_SET_ASIDE})", model = model.id);
    Ok(exists.returning::<Bool>().get_result(conn).await?)
}

/// Whether there is a next model, and no page would lose its vectors by a change to it.
pub(super) async fn has_caught_up(conn: &mut Conn) -> Result<bool, StoreError> {
    let [current, next] = &super::models(conn).await?[..] else { return Ok(false) };
    let caught_up = sql!(
        "SELECT NOT EXISTS (SELECT FROM memberships WHERE stale) AND NOT EXISTS (
             SELECT FROM {UNEMBEDDED_PAGES} AND (p.embedded_up_to >= $current OR p.refused_by IS DISTINCT FROM $model))",
        current = current.id,
        model = next.id,
    );
    Ok(caught_up.returning::<Bool>().get_result(conn).await?)
}

/// Claims up to `most` pages that wait for this model, newest first, until the transaction ends.
/// The next model is given only pages that the current one has finished or refused.
///
/// The locks are advisory, so they delay no crawler or indexer, and they die with a worker that is killed.
pub async fn claim(conn: &mut Conn, model: &StoredModel, most: usize) -> Result<Vec<i64>, StoreError> {
    let claim = sql!(
        "SELECT document_id FROM (
             SELECT p.document_id FROM {UNEMBEDDED_PAGES} AND {IS_NOT_SET_ASIDE}
             AND (NOT $is_next OR p.refused_by IS NOT NULL
                  OR p.embedded_up_to >= (SELECT min(id) FROM embedding_models))
             ORDER BY p.embedded_up_to DESC, p.document_id DESC OFFSET 0) pending
         WHERE pg_try_advisory_xact_lock(hashtext(current_schema() || ' embedding'), document_id::bit(32)::integer)
         LIMIT $most",
        model = model.id,
        is_next = model.is_next,
        most = most as i64,
    );
    Ok(claim.returning::<BigInt>().load(conn).await?)
}

/// Up to `most` chunks of these pages that have no vector of this model, page by page.
pub async fn pending_chunks(
    conn: &mut Conn,
    model: &StoredModel,
    pages: &[i64],
    most: usize,
) -> Result<Vec<PendingChunk>, StoreError> {
    type TextColumns = (Nullable<Text>, Array<Text>, Binary);
    type ChunkText = (Option<String>, Vec<String>, Vec<u8>);
    type Row = (i64, String, i64, ChunkText, Option<(ChunkText, Vec<f32>)>);

    let rows: Vec<Row> = sql!(
        "SELECT pending.*, repeat.* FROM (
             SELECT of_page.* FROM unnest($pages::bigint[]) page, LATERAL (
                 SELECT DISTINCT ON (c.digest) c.document_id, d.url, c.digest, p.title, c.headings, c.markdown
                 FROM chunks c JOIN chunked_pages p USING (document_id) JOIN documents d ON d.id = c.document_id
                 WHERE c.document_id = page AND NOT EXISTS (SELECT FROM {VECTORS} WHERE {IS_OF_CHUNK} OFFSET 0)
                 ORDER BY c.digest) of_page
             LIMIT $most) pending
         LEFT JOIN LATERAL (
             SELECT text.*, v.embedding::real[] FROM {VECTORS}, LATERAL (
                 SELECT p.title, c.headings, c.markdown FROM chunks c JOIN chunked_pages p USING (document_id)
                 WHERE {IS_OF_CHUNK} LIMIT 1) text
             WHERE v.digest = pending.digest LIMIT 1) repeat ON true",
        pages,
        is_next = model.is_next,
        most = most as i64,
    )
    .returning::<(BigInt, Text, BigInt, TextColumns, Nullable<(TextColumns, Array<Float>)>)>()
    .load(conn)
    .await?;

    let input_of = |(title, headings, markdown): &ChunkText| {
        model_input(title.as_deref(), headings, &String::from_utf8_lossy(markdown))
    };
    let chunk = |(document_id, url, digest, text, repeat): Row| {
        let input = input_of(&text);
        // A digest can be forged, so the texts themselves are compared.
        let known = repeat.filter(|(text, _)| input_of(text) == input).map(|(_, vector)| vector);
        PendingChunk { document_id, url, digest, input, known }
    };
    Ok(rows.into_iter().map(chunk).collect())
}

/// Saves vectors, and returns how many of the `claimed` pages now have all of theirs.
///
/// Vectors are dropped if their chunk or their model has gone meanwhile, or their page is being chunked again.
pub async fn save(
    conn: &mut Conn,
    model: &StoredModel,
    claimed: &[i64],
    vectors: &[(PendingChunk, Vec<f32>)],
) -> Result<usize, StoreError> {
    conn.transaction(async |conn| {
        let unchanged = embedding_models::table.find(model.id).filter(embedding_models::is_next.eq(model.is_next));
        if unchanged.select(embedding_models::id).for_share().execute(conn).await? == 0 {
            return Ok(0);
        }
        let claimed = chunked_pages::table.filter(chunked_pages::document_id.eq_any(claimed));
        let pages: Vec<i64> =
            claimed.select(chunked_pages::document_id).for_no_key_update().skip_locked().load(conn).await?;

        sql!(
            "WITH new AS (
                 SELECT * FROM unnest($ids::bigint[], $digests::bigint[], $vectors::halfvec[]) v (document_id, digest, embedding)
                 WHERE document_id = ANY ($pages) AND EXISTS (SELECT FROM chunks c WHERE {IS_OF_CHUNK} OFFSET 0)),
             current AS (INSERT INTO chunk_vectors SELECT * FROM new WHERE NOT $is_next ON CONFLICT DO NOTHING)
             INSERT INTO next_chunk_vectors SELECT * FROM new WHERE $is_next ON CONFLICT DO NOTHING",
            ids = vectors.iter().map(|(chunk, _)| chunk.document_id).collect::<Vec<_>>(),
            digests = vectors.iter().map(|(chunk, _)| chunk.digest).collect::<Vec<_>>(),
            vectors = vectors.iter().map(|(_, vector)| HalfVector::new(vector)).collect::<Vec<_>>(),
            pages = &pages,
            is_next = model.is_next,
        )
        .execute(conn)
        .await?;

        let finished: Vec<i64> = sql!(
            "UPDATE chunked_pages p SET embedded_up_to = $model, embedded_at = now()
             WHERE document_id = ANY ($pages) AND NOT EXISTS (
                 SELECT FROM chunks c WHERE c.document_id = p.document_id
                 AND NOT EXISTS (SELECT FROM {VECTORS} WHERE {IS_OF_CHUNK} OFFSET 0) OFFSET 0)
             RETURNING document_id",
            pages,
            model = model.id,
            is_next = model.is_next,
        )
        .returning::<BigInt>()
        .load(conn)
        .await?;
        super::recut::drop_stand_ins(conn, &finished).await?;
        Ok(finished.len())
    })
    .await
}

/// Leaves a page that the model refused alone for a while, so that it holds up no other.
pub async fn set_aside(conn: &mut Conn, model: &StoredModel, page: i64) -> Result<(), StoreError> {
    let refusal = (chunked_pages::refused_by.eq(model.id), chunked_pages::refused_at.eq(diesel::dsl::now));
    diesel::update(chunked_pages::table.find(page)).set(refusal).execute(conn).await?;
    Ok(())
}

/// Makes the pages that this model refused wait for it again now.
pub async fn recall_refused(conn: &mut Conn, model: &StoredModel) -> Result<(), StoreError> {
    sql!(
        "UPDATE chunked_pages SET refused_by = NULL, refused_at = NULL WHERE document_id IN (
             SELECT p.document_id FROM {UNEMBEDDED_PAGES} AND p.refused_by IS NOT NULL FOR NO KEY UPDATE SKIP LOCKED)",
        model = model.id,
    )
    .execute(conn)
    .await?;
    Ok(())
}
