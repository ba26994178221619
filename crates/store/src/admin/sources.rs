//! The list of sources.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{IndexName, Window};
use crate::{
    Conn, StoreError,
    prelude::*,
    sources::{self, summary},
};

/// A source, and how it is doing.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub url: String,
    pub index: IndexName,
    /// A buyer's.
    pub paid: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub refresh_seconds: Option<i64>,
    /// It is running, or waits for a worker, while this is past.
    pub due_at: Option<DateTime<Utc>>,
    pub last_run_at: Option<DateTime<Utc>>,
    pub stop_reason: Option<String>,
    /// Those that its index holds.
    pub pages: i64,
    /// Its URLs whose last try went wrong.
    pub failed: i64,
    /// The index's pages on its host whose change is held back.
    pub held_back: i64,
}

/// The sources of one index or of all: the operator's, and then the newest first.
pub async fn list(
    conn: &mut Conn,
    index_number: Option<i32>,
    window: Window,
) -> Result<Vec<Source>, StoreError> {
    let page = sql!(
        "SELECT * FROM sources WHERE index_number = coalesce($index_number, index_number)
         ORDER BY is_paid, id DESC OFFSET $offset LIMIT $limit",
        index_number,
        offset = window.offset,
        limit = window.limit
    );
    let mut listed = Vec::new();
    for source in page.load::<sources::Source>(conn).await? {
        listed.push(describe(conn, source).await?);
    }
    Ok(listed)
}

async fn describe(conn: &mut Conn, source: sources::Source) -> Result<Source, StoreError> {
    let summary = summary::of(conn, &source).await?;
    let held = sql!(
        "SELECT name, (SELECT count(*) FROM documents JOIN memberships ON document_id = documents.id
                       WHERE index_number = number AND host = split_part($scope, '/', 1)
                         AND held_since IS NOT NULL AND withdrawn_at IS NULL)
         FROM indexes WHERE number = $index_number",
        index_number = source.index_number,
        scope = &source.scope
    );
    let (name, held_back) = held.returning::<(Text, BigInt)>().get_result(conn).await?;
    Ok(Source {
        url: source.url,
        index: IndexName { slug: summary.index, name },
        paid: source.is_paid,
        include: source.include,
        exclude: source.exclude,
        refresh_seconds: source.refresh_every.map(|every| every.num_seconds()),
        due_at: source.due_at,
        last_run_at: source.last_run_at,
        stop_reason: source.stop_reason,
        pages: summary.pages,
        failed: summary.failures.iter().map(|failures| failures.count).sum(),
        held_back,
    })
}
