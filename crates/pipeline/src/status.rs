//! What is stored, and what is owed.

use serde::Serialize;
use wuzzy_store::{Conn, StoreError, attestations, row, sql};

/// The state of the whole store.
#[derive(Debug, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub stored: Stored,
    /// Snapshots with a confirmed attestation.
    pub attested: i64,
    pub owed: Owed,
}

row! {
    /// What the store holds.
    #[derive(Debug, Serialize)]
    pub struct Stored {
        /// Pages that are not withdrawn.
        pub documents: i64,
        pub withdrawn: i64,
        pub hosts: i64,
        pub snapshots: i64,
        pub chunks: i64,
        pub indexes: i64,
        /// The embedding model, once it has made a vector.
        pub model: Option<String>,
    }
}

/// Work that is waiting.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Owed {
    /// URLs that buyers have paid for.
    pub paid_urls: i64,
    /// Pages that some index does not reflect yet.
    pub indexing: i64,
    /// Pages without their vectors.
    pub embedding: i64,
    pub attestations: i64,
    /// Payments whose settlement has no outcome yet.
    pub settlements: i64,
}

/// Counts it all.
pub async fn load(conn: &mut Conn) -> Result<Status, StoreError> {
    let stored = sql("SELECT count(*) FILTER (WHERE withdrawn_at IS NULL) AS documents,
                             count(withdrawn_at) AS withdrawn,
                             count(DISTINCT host) AS hosts,
                             (SELECT count(*) FROM snapshots) AS snapshots,
                             (SELECT count(*) FROM chunks) AS chunks,
                             (SELECT count(*) FROM indexes) AS indexes,
                             (SELECT model FROM search_build) AS model
                      FROM documents");
    let (stored, owed) = (stored.one(conn).await?, owed(conn).await?);
    Ok(Status { stored, attested: attestations::counts(conn).await?.attested, owed })
}

/// Counts only the pages that are not withdrawn.
pub async fn pages(conn: &mut Conn) -> Result<i64, StoreError> {
    sql("SELECT count(*) FROM documents WHERE withdrawn_at IS NULL").value(conn).await
}

/// Whether a search could find anything yet.
pub async fn has_chunks(conn: &mut Conn) -> Result<bool, StoreError> {
    sql("SELECT EXISTS (SELECT FROM chunks)").value(conn).await
}

/// Counts only the work that is waiting.
pub async fn owed(conn: &mut Conn) -> Result<Owed, StoreError> {
    let counts = sql("SELECT (SELECT count(*) FROM paid_urls WHERE state = 'pending'),
                             (SELECT count(DISTINCT document_id) FROM memberships WHERE stale),
                             (SELECT count(*) FROM documents WHERE embedded_at IS NULL AND withdrawn_at IS NULL),
                             (SELECT count(*) FROM payments WHERE state = 'settling')");
    let (paid_urls, indexing, embedding, settlements) = counts.one(conn).await?;
    Ok(Owed {
        paid_urls,
        indexing,
        embedding,
        attestations: attestations::counts(conn).await?.owed,
        settlements,
    })
}
