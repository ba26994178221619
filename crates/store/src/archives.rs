//! Which snapshots may go to Arweave, and which have gone.

use chrono::{DateTime, Utc};
use diesel::dsl::now;

use crate::{
    Conn, StoreError,
    prelude::*,
    schema::{archives, snapshots},
};

/// The current snapshot of a public page, not yet on Arweave.
#[derive(Debug, Clone, Queryable)]
pub struct Unarchived {
    pub snapshot_id: i64,
    pub url: String,
    /// The size of its markdown.
    pub bytes: i32,
}

/// All that an archived snapshot's item holds.
#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = snapshots)]
pub struct Content {
    pub title: Option<String>,
    pub markdown: Vec<u8>,
    pub protocol: String,
    pub protocol_version: i16,
    pub content_hash: Vec<u8>,
    pub raw_hash: Vec<u8>,
    pub fetched_at: DateTime<Utc>,
}

/// The snapshots that may be archived, oldest first: at most `limit`, or all.
pub async fn unarchived(conn: &mut Conn, limit: Option<i64>) -> Result<Vec<Unarchived>, StoreError> {
    let oldest = sql!(
        "SELECT s.id, d.url, octet_length(s.markdown)
         FROM archivable_snapshots JOIN snapshots s USING (id) JOIN documents d ON d.id = s.document_id
         ORDER BY s.id LIMIT $limit",
        limit
    );
    Ok(oldest.returning::<(BigInt, Text, Integer)>().load(conn).await?)
}

/// A snapshot's content.
pub async fn content(conn: &mut Conn, snapshot_id: i64) -> Result<Content, StoreError> {
    Ok(snapshots::table.find(snapshot_id).select(Content::as_select()).get_result(conn).await?)
}

/// Keeps a snapshot's signed item, unless it has one already, and returns the header of the one to upload.
/// `None` if the snapshot may no longer be archived.
pub async fn reserve(
    conn: &mut Conn,
    snapshot_id: i64,
    item_id: &str,
    header: &[u8],
) -> Result<Option<Vec<u8>>, StoreError> {
    let kept = sql!(
        "INSERT INTO archives (snapshot_id, item_id, header)
         SELECT id, $item_id, $header FROM archivable_snapshots WHERE id = $snapshot_id
         ON CONFLICT (snapshot_id) DO UPDATE SET header = archives.header
         RETURNING header",
        snapshot_id,
        item_id,
        header
    );
    Ok(kept.returning::<Binary>().get_result(conn).await.optional()?)
}

/// Forgets a signed item that no bundler has taken, so that another can be reserved.
pub async fn release(conn: &mut Conn, snapshot_id: i64, header: &[u8]) -> Result<(), StoreError> {
    let reserved = archives::table.find(snapshot_id).filter(archives::uploaded_at.is_null());
    diesel::delete(reserved.filter(archives::header.eq(header))).execute(conn).await?;
    Ok(())
}

/// Records that a bundler has taken a snapshot's item.
pub async fn mark_uploaded(conn: &mut Conn, snapshot_id: i64) -> Result<(), StoreError> {
    let reserved = archives::table.find(snapshot_id).filter(archives::uploaded_at.is_null());
    diesel::update(reserved).set(archives::uploaded_at.eq(now)).execute(conn).await?;
    Ok(())
}
