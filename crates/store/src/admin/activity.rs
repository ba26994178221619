//! The log of fetches.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Conn, StoreError, prelude::*, schema::fetch_log};

// The indexes of migration 0006 have these conditions.
pub(super) const FAILED: &str = "error IS NOT NULL AND skipped_reason IS NULL";
pub(super) const SKIPPED: &str = "skipped_reason IS NOT NULL";
pub(super) const CHANGED: &str = "content_changed";

/// Which fetches to list.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Failed,
    Skipped,
    Changed,
}

/// One request for a page.
#[derive(Debug, Serialize, Queryable, Selectable)]
#[diesel(table_name = fetch_log)]
pub struct Fetch {
    pub id: i64,
    pub url: String,
    /// Where redirects led, if anywhere.
    pub final_url: Option<String>,
    pub document_id: Option<i64>,
    pub http_status: Option<i16>,
    #[serde(serialize_with = "as_hex")]
    pub raw_hash: Option<Vec<u8>>,
    #[serde(serialize_with = "as_hex")]
    pub content_hash: Option<Vec<u8>>,
    pub content_changed: bool,
    pub skipped_reason: Option<String>,
    pub error: Option<String>,
    pub fetched_at: DateTime<Utc>,
}

fn as_hex<S: Serializer>(hash: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    hash.as_ref().map(hex::encode).serialize(serializer)
}

/// The newest fetches whose id is below `before`.
pub async fn list(
    conn: &mut Conn,
    filter: Filter,
    before: i64,
    limit: i64,
) -> Result<Vec<Fetch>, StoreError> {
    let earlier = fetch_log::table.filter(fetch_log::id.lt(before)).select(Fetch::as_select()).into_boxed();
    let chosen = match filter {
        Filter::All => earlier,
        Filter::Failed => {
            earlier.filter(fetch_log::error.is_not_null().and(fetch_log::skipped_reason.is_null()))
        }
        Filter::Skipped => earlier.filter(fetch_log::skipped_reason.is_not_null()),
        Filter::Changed => earlier.filter(fetch_log::content_changed),
    };
    Ok(chosen.order(fetch_log::id.desc()).limit(limit).load(conn).await?)
}

/// The newest fetches of one document.
pub(super) async fn of_document(conn: &mut Conn, id: i64, limit: i64) -> Result<Vec<Fetch>, StoreError> {
    let newest = fetch_log::table.filter(fetch_log::document_id.eq(id)).order(fetch_log::id.desc());
    Ok(newest.limit(limit).select(Fetch::as_select()).load(conn).await?)
}
