//! The chunks' vectors: which are owed, saving them, and which model they come from.

use wuzzy_embed::Model;
use wuzzy_store::HalfVector;
use wuzzy_store::{Conn, SimpleAsyncConnection, StoreError, row, sql};

use crate::indexing::model_input;

/// The statement that makes the index for large scopes.
pub const CREATE_HNSW: &str =
    "CREATE INDEX chunk_vectors_by_nearness ON chunk_vectors USING hnsw (embedding halfvec_ip_ops)";
/// The widest `halfvec` that HNSW takes. Wider vectors are always scanned.
const WIDEST_IN_HNSW: usize = 4000;

/// The pages whose current snapshot has chunks and lacks vectors. One that the model refused rests for an hour.
const OWED_PAGES: &str =
    "documents d JOIN chunked_pages p ON p.document_id = d.id AND p.snapshot_id = d.snapshot_id
    WHERE d.embedded_at IS NULL AND d.withdrawn_at IS NULL AND NOT p.outdated
      AND (p.refused_at IS NULL OR p.refused_at < now() - interval '1 hour')";

/// The chunk `c` has no vector.
const UNEMBEDDED: &str = "NOT EXISTS (SELECT FROM chunk_vectors v WHERE v.document_id = c.document_id AND v.digest = c.digest OFFSET 0)";

/// The store's vectors cannot be compared with those of the configured model.
#[derive(Debug, thiserror::Error)]
#[error(
    "the store's vectors come from {recorded}, but the settings name {configured}; \
     restore the EMBEDDING_ settings, or run `wuzzy-cli embed --rebuild`"
)]
pub struct WrongModel {
    recorded: Model,
    configured: Model,
}

impl WrongModel {
    /// Passes if the store has this model, or none yet.
    pub fn check(recorded: Option<Model>, configured: &Model) -> Result<(), Self> {
        match recorded {
            Some(recorded) if recorded != *configured => {
                Err(Self { recorded, configured: configured.clone() })
            }
            _ => Ok(()),
        }
    }
}

/// A chunk that needs a vector.
#[derive(Clone, Debug)]
pub struct OwedChunk {
    pub document_id: i64,
    pub url: String,
    pub digest: i64,
    /// What the model should read.
    pub input: String,
}

/// The model of the store's vectors, once it has had any.
pub async fn recorded_model(conn: &mut Conn) -> Result<Option<Model>, StoreError> {
    let model = sql("SELECT model, width FROM search_build WHERE model IS NOT NULL").optional(conn).await?;
    Ok(model.map(|(name, width): (String, i32)| Model { name, width: width as usize, ..Model::default() }))
}

/// Drops every vector and makes room for those of `model`. Call it inside a transaction.
pub async fn start_over(conn: &mut Conn, model: &Model) -> Result<(), StoreError> {
    let width = model.width;
    sql("UPDATE search_build SET model = $1, width = $2")
        .bind(&model.name)
        .bind(width as i32)
        .execute(conn)
        .await?;
    conn.batch_execute(&format!(
        "UPDATE documents SET embedded_at = NULL WHERE embedded_at IS NOT NULL;
         TRUNCATE chunk_vectors;
         DROP INDEX IF EXISTS chunk_vectors_by_nearness;
         ALTER TABLE chunk_vectors ALTER embedding TYPE halfvec({width})"
    ))
    .await?;
    if width <= WIDEST_IN_HNSW {
        conn.batch_execute(CREATE_HNSW).await?;
    }
    Ok(())
}

/// Returns the store's model, which becomes `model` if it had none, and holds it until the transaction ends.
pub async fn hold_model(conn: &mut Conn, model: &Model) -> Result<Option<Model>, StoreError> {
    if sql("SELECT FROM search_build WHERE model IS NULL FOR UPDATE").execute(conn).await? > 0 {
        start_over(conn, model).await?;
    }
    sql("SELECT FROM search_build FOR SHARE").execute(conn).await?;
    recorded_model(conn).await
}

/// How many chunks are owed a vector.
pub async fn count_owed(conn: &mut Conn) -> Result<i64, StoreError> {
    sql(format!(
        "SELECT count(*) FROM (SELECT DISTINCT document_id, digest FROM chunks c
                               WHERE document_id IN (SELECT d.id FROM {OWED_PAGES}) AND {UNEMBEDDED}) owed"
    ))
    .value(conn)
    .await
}

/// Whether any page is owed vectors, even one that another worker has claimed.
pub async fn any_owed(conn: &mut Conn) -> Result<bool, StoreError> {
    sql(format!("SELECT EXISTS (SELECT FROM {OWED_PAGES})")).value(conn).await
}

/// Claims up to `most` owed pages, newest first, until the transaction ends.
///
/// The locks are advisory, so they delay no crawler or indexer, and they die with a worker that is killed.
pub async fn claim(conn: &mut Conn, most: usize) -> Result<Vec<i64>, StoreError> {
    sql(format!(
        "SELECT id FROM (SELECT d.id FROM {OWED_PAGES} ORDER BY d.id DESC OFFSET 0) owed
         WHERE pg_try_advisory_xact_lock('chunk_vectors'::regclass::oid::integer, id::bit(32)::integer) LIMIT $1"
    ))
    .bind(most as i64)
    .values(conn)
    .await
}

/// Up to `most` chunks of these pages that have no vector, page by page.
pub async fn owed_chunks(
    conn: &mut Conn,
    document_ids: &[i64],
    most: usize,
) -> Result<Vec<OwedChunk>, StoreError> {
    row! {
        struct Stored { document_id: i64, url: String, digest: i64, title: Option<String>, headings: Vec<String>, markdown: Vec<u8> }
    }
    let stored: Vec<Stored> = sql(format!(
        "SELECT owed.* FROM unnest($1) wanted, LATERAL (
             SELECT DISTINCT ON (c.digest) c.document_id, d.url, c.digest, p.title, c.headings, c.markdown
             FROM chunks c JOIN chunked_pages p USING (document_id) JOIN documents d ON d.id = c.document_id
             WHERE c.document_id = wanted AND {UNEMBEDDED} ORDER BY c.digest) owed
         LIMIT $2"
    ))
    .bind(document_ids)
    .bind(most as i64)
    .all(conn)
    .await?;
    let owed = |Stored { document_id, url, digest, title, headings, markdown }| {
        let input = model_input(title.as_deref(), &headings, &String::from_utf8_lossy(&markdown));
        OwedChunk { document_id, url, digest, input }
    };
    Ok(stored.into_iter().map(owed).collect())
}

/// Saves vectors, and returns how many of the `claimed` pages now have all of theirs.
///
/// Call it inside a transaction, after [`hold_model`]. The vector of a chunk that has gone meanwhile is dropped.
pub async fn save(
    conn: &mut Conn,
    claimed: &[i64],
    vectors: &[(OwedChunk, Vec<f32>)],
) -> Result<usize, StoreError> {
    // Whoever changes a page, or its chunks, locks its document too.
    sql("SELECT FROM documents WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE")
        .bind(claimed)
        .execute(conn)
        .await?;
    sql("INSERT INTO chunk_vectors (document_id, digest, embedding)
         SELECT * FROM unnest($1, $2, $3) new (document_id, digest, embedding)
         WHERE EXISTS (SELECT FROM chunks c WHERE c.document_id = new.document_id AND c.digest = new.digest OFFSET 0)
         ON CONFLICT DO NOTHING")
    .bind(vectors.iter().map(|(chunk, _)| chunk.document_id).collect::<Vec<_>>())
    .bind(vectors.iter().map(|(chunk, _)| chunk.digest).collect::<Vec<_>>())
    .bind(vectors.iter().map(|(_, vector)| HalfVector::new(vector)).collect::<Vec<_>>())
    .execute(conn)
    .await?;
    sql(format!(
        "UPDATE documents SET embedded_at = now() WHERE id IN (
             SELECT d.id FROM {OWED_PAGES} AND d.id = ANY ($1)
             AND NOT EXISTS (SELECT FROM chunks c WHERE c.document_id = d.id AND {UNEMBEDDED} OFFSET 0))"
    ))
    .bind(claimed)
    .execute(conn)
    .await
}

/// Rests a page that the model refused, so that it holds up no other.
pub async fn set_aside(conn: &mut Conn, document_id: i64) -> Result<(), StoreError> {
    sql("UPDATE chunked_pages SET refused_at = now() WHERE document_id = $1")
        .bind(document_id)
        .execute(conn)
        .await?;
    Ok(())
}

/// Makes the pages that were set aside owed again now.
pub async fn recall_refused(conn: &mut Conn) -> Result<(), StoreError> {
    sql("UPDATE chunked_pages SET refused_at = NULL WHERE document_id IN (
             SELECT p.document_id FROM documents d JOIN chunked_pages p ON p.document_id = d.id
             WHERE d.embedded_at IS NULL AND d.withdrawn_at IS NULL AND p.refused_at IS NOT NULL
             FOR UPDATE OF p SKIP LOCKED)")
    .execute(conn)
    .await?;
    Ok(())
}
