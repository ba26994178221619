//! The log of fetches.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Conn, StoreError, row, sql};

// The indexes of migration 0006 have these conditions.
pub(super) const FAILED: &str = "error IS NOT NULL AND skipped_reason IS NULL";
pub(super) const SKIPPED: &str = "skipped_reason IS NOT NULL";
pub(super) const CHANGED: &str = "content_changed";

const FETCHES: &str = "
    SELECT id, url, final_url, document_id, http_status, encode(raw_hash, 'hex') AS raw_hash,
           encode(content_hash, 'hex') AS content_hash, content_changed, skipped_reason, error, fetched_at
    FROM fetch_log";

row! {
    /// One request for a page.
    #[derive(Debug, Serialize)]
    pub struct Fetch {
        pub id: i64,
        pub url: String,
        /// Where redirects led, if anywhere.
        pub final_url: Option<String>,
        pub document_id: Option<i64>,
        pub http_status: Option<i16>,
        pub raw_hash: Option<String>,
        pub content_hash: Option<String>,
        pub content_changed: bool,
        pub skipped_reason: Option<String>,
        pub error: Option<String>,
        pub fetched_at: DateTime<Utc>,
    }
}

/// The newest fetches whose id is below `before`. `filter` is `failed`, `skipped`, `changed`, or else all.
pub async fn list(conn: &mut Conn, filter: &str, before: i64, limit: i64) -> Result<Vec<Fetch>, StoreError> {
    let condition = match filter {
        "failed" => FAILED,
        "skipped" => SKIPPED,
        "changed" => CHANGED,
        _ => "true",
    };
    let newest = sql(format!("{FETCHES} WHERE {condition} AND id < $1 ORDER BY id DESC LIMIT $2"));
    newest.bind(before).bind(limit).all(conn).await
}

/// The newest fetches of one document.
pub(super) async fn of_document(conn: &mut Conn, id: i64, limit: i64) -> Result<Vec<Fetch>, StoreError> {
    let newest = sql(format!("{FETCHES} WHERE document_id = $1 ORDER BY id DESC LIMIT $2"));
    newest.bind(id).bind(limit).all(conn).await
}
