//! Which snapshots may go to Arweave, and which have gone.

use chrono::{DateTime, Utc};

use crate::{Conn, StoreError, row, sql};

row! {
    /// The current snapshot of a public page, not yet on Arweave.
    #[derive(Debug, Clone)]
    pub struct Owed {
        pub snapshot_id: i64,
        pub url: String,
        /// The size of its markdown.
        pub bytes: i32,
    }
}

row! {
    /// All that an archived snapshot's item holds.
    #[derive(Debug, Clone)]
    pub struct Content {
        pub title: Option<String>,
        pub markdown: Vec<u8>,
        pub protocol: String,
        pub protocol_version: i16,
        pub content_hash: Vec<u8>,
        pub raw_hash: Vec<u8>,
        pub fetched_at: DateTime<Utc>,
    }
}

/// The snapshots that may be archived, oldest first: at most `limit`, or all.
pub async fn owed(conn: &mut Conn, limit: Option<i64>) -> Result<Vec<Owed>, StoreError> {
    sql("SELECT s.id AS snapshot_id, d.url, octet_length(s.markdown) AS bytes
         FROM archivable_snapshots JOIN snapshots s USING (id) JOIN documents d ON d.id = s.document_id
         ORDER BY s.id LIMIT $1")
    .bind(limit)
    .all(conn)
    .await
}

/// A snapshot's content.
pub async fn content(conn: &mut Conn, snapshot_id: i64) -> Result<Content, StoreError> {
    sql("SELECT * FROM snapshots WHERE id = $1").bind(snapshot_id).one(conn).await
}

/// Keeps a snapshot's signed item, unless it has one already, and returns the header of the one to upload.
/// `None` if the snapshot may no longer be archived.
pub async fn reserve(
    conn: &mut Conn,
    snapshot_id: i64,
    item_id: &str,
    header: &[u8],
) -> Result<Option<Vec<u8>>, StoreError> {
    let kept = sql("INSERT INTO archives (snapshot_id, item_id, header)
                    SELECT id, $2, $3 FROM archivable_snapshots WHERE id = $1
                    ON CONFLICT (snapshot_id) DO UPDATE SET header = archives.header
                    RETURNING header");
    Ok(kept.bind(snapshot_id).bind(item_id).bind(header).values(conn).await?.pop())
}

/// Forgets a signed item that no bundler has taken, so that another can be reserved.
pub async fn release(conn: &mut Conn, snapshot_id: i64, header: &[u8]) -> Result<(), StoreError> {
    let forget = sql("DELETE FROM archives WHERE snapshot_id = $1 AND header = $2 AND uploaded_at IS NULL");
    forget.bind(snapshot_id).bind(header).execute(conn).await.map(drop)
}

/// Records that a bundler has taken a snapshot's item.
pub async fn mark_uploaded(conn: &mut Conn, snapshot_id: i64) -> Result<(), StoreError> {
    let mark = sql("UPDATE archives SET uploaded_at = now() WHERE snapshot_id = $1 AND uploaded_at IS NULL");
    mark.bind(snapshot_id).execute(conn).await.map(drop)
}
