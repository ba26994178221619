//! What is stored, and what work is pending. The pages of the [manual](crate::manual) do not count as stored.

use serde::Serialize;

use crate::{Conn, StoreError, attestations, manual::INDEX_NUMBER, prelude::*};

/// What the store holds.
#[derive(Debug, Serialize, Queryable)]
pub struct Stored {
    /// Pages that are not withdrawn.
    pub documents: i64,
    pub withdrawn: i64,
    pub hosts: i64,
    pub snapshots: i64,
    pub chunks: i64,
    pub indexes: i64,
    /// The embedding model that searches use, once there is one.
    pub model: Option<String>,
    /// The model that is catching up to replace it.
    #[serde(rename = "nextModel", skip_serializing_if = "Option::is_none")]
    pub next_model: Option<String>,
}

/// Work that is waiting.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    /// URLs that buyers have paid for.
    pub paid_urls: i64,
    /// Pages that some index does not reflect yet.
    pub indexing: i64,
    /// Pages that an index holds, and that lack their vectors.
    pub embedding: i64,
    pub attestations: i64,
    /// Payments whose settlement has no outcome yet.
    pub settlements: i64,
}

/// Counts what the store holds.
pub async fn stored(conn: &mut Conn) -> Result<Stored, StoreError> {
    let counts = sql!(
        "SELECT count(*) FILTER (WHERE withdrawn_at IS NULL), count(withdrawn_at), count(DISTINCT host),
                (SELECT count(*) FROM snapshots WHERE document_id NOT IN (TABLE manual_pages)),
                (SELECT count(*) FROM chunks WHERE document_id NOT IN (TABLE manual_pages)),
                (SELECT count(*) FROM indexes WHERE number <> {INDEX_NUMBER}),
                (SELECT name FROM embedding_models WHERE NOT is_next),
                (SELECT name FROM embedding_models WHERE is_next)
         FROM documents WHERE id NOT IN (TABLE manual_pages)"
    );
    Ok(counts
        .returning::<(BigInt, BigInt, BigInt, BigInt, BigInt, BigInt, Nullable<Text>, Nullable<Text>)>()
        .get_result(conn)
        .await?)
}

/// Counts the work that is waiting. The caller asks billing for the `settlements`.
pub async fn pending(conn: &mut Conn, settlements: i64) -> Result<Pending, StoreError> {
    let counts = sql!(
        "SELECT (SELECT count(*) FROM paid_urls WHERE state = 'pending'),
                (SELECT count(DISTINCT document_id) FROM memberships WHERE stale),
                (SELECT count(*) FROM documents LEFT JOIN embedded_pages USING (snapshot_id)
                 WHERE embedded_at IS NULL AND withdrawn_at IS NULL AND documents.id IN (SELECT document_id FROM memberships))"
    );
    let (paid_urls, indexing, embedding) =
        counts.returning::<(BigInt, BigInt, BigInt)>().get_result(conn).await?;
    Ok(Pending {
        paid_urls,
        indexing,
        embedding,
        attestations: attestations::counts(conn).await?.unattested,
        settlements,
    })
}

/// The slugs of the indexes that have to do with a URL.
#[derive(Debug, Serialize, Queryable)]
#[serde(rename_all = "camelCase")]
pub struct Interest {
    /// Those in which its page can be found.
    pub held_by: Vec<String>,
    /// Those that have it in a queue.
    pub queued_for: Vec<String>,
}

/// Which indexes hold the page at this URL, and which have come across it and not asked for it yet.
pub async fn interest_in(conn: &mut Conn, url: &str) -> Result<Interest, StoreError> {
    let slugs = sql!(
        "SELECT ARRAY(SELECT slug FROM documents d JOIN memberships m ON m.document_id = d.id
                      JOIN indexes ON number = m.index_number WHERE d.url = $url AND d.withdrawn_at IS NULL ORDER BY number),
                ARRAY(SELECT slug FROM indexes WHERE number IN (
                          SELECT index_number FROM frontier WHERE url = $url AND place IS NOT NULL
                          UNION SELECT index_number FROM paid_urls WHERE url = $url AND state = 'pending') ORDER BY number)",
        url,
    );
    Ok(slugs.returning::<(Array<Text>, Array<Text>)>().get_result(conn).await?)
}

/// Whether a search could find anything yet.
pub async fn has_chunks(conn: &mut Conn) -> Result<bool, StoreError> {
    Ok(sql!("SELECT EXISTS (SELECT FROM chunks WHERE document_id NOT IN (TABLE manual_pages))")
        .returning::<Bool>()
        .get_result(conn)
        .await?)
}
