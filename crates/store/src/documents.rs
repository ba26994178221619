//! Documents and their snapshots.

use chrono::{DateTime, Utc};
use url::{Position, Url};

use crate::{Conn, StoreError, sql};

/// A fetched page in canonical form.
#[derive(Debug, Clone)]
pub struct Page<'a> {
    /// The final URL, after redirects.
    pub url: &'a Url,
    pub title: Option<&'a str>,
    pub markdown: &'a str,
    /// `html` or `markdown`.
    pub format: &'a str,
    pub content_hash: [u8; 32],
    pub raw_hash: [u8; 32],
    pub protocol: &'a str,
    pub protocol_version: u8,
    pub fetched_at: DateTime<Utc>,
    pub etag: Option<&'a str>,
    pub last_modified: Option<&'a str>,
}

/// What recording a page did to the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// The URL was new.
    Created,
    /// Its content differs, or it had been withdrawn.
    Changed,
    /// Only the time of the check moved.
    Unchanged,
}

/// Stores a page, adding a snapshot if its content is new. Call it inside a transaction.
pub async fn record(conn: &mut Conn, page: &Page<'_>) -> Result<(i64, Change), StoreError> {
    // The upsert also locks the document, so concurrent fetches of one URL take turns.
    let (id, snapshot_id, withdrawn): (i64, Option<i64>, bool) =
        sql("INSERT INTO documents (url, host, checked_at, etag, last_modified) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (url) DO UPDATE SET checked_at = $3, etag = $4, last_modified = $5
             RETURNING id, snapshot_id, withdrawn_at IS NOT NULL")
        .bind(page.url.as_str())
        .bind(&page.url[Position::BeforeHost..Position::AfterPort])
        .bind(page.fetched_at)
        .bind(page.etag)
        .bind(page.last_modified)
        .one(conn)
        .await?;
    if snapshot_id.is_some() && !withdrawn {
        let same = sql("SELECT content_hash = $2 FROM snapshots WHERE id = $1");
        if same.bind(snapshot_id).bind(&page.content_hash[..]).value(conn).await? {
            return Ok((id, Change::Unchanged));
        }
    }
    sql("WITH snapshot AS (
             INSERT INTO snapshots (document_id, number, title, markdown, format, content_hash, raw_hash,
                                    protocol, protocol_version, fetched_at)
             SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6, $7, $8, $9
             FROM snapshots WHERE document_id = $1
             RETURNING id),
         outdated AS (UPDATE memberships SET stale = true WHERE document_id = $1)
         UPDATE documents SET snapshot_id = snapshot.id, withdrawn_at = NULL
         FROM snapshot WHERE documents.id = $1")
    .bind(id)
    .bind(page.title.map(|title| title.replace('\0', "\u{fffd}")))
    .bind(page.markdown.as_bytes())
    .bind(page.format)
    .bind(&page.content_hash[..])
    .bind(&page.raw_hash[..])
    .bind(page.protocol)
    .bind(i16::from(page.protocol_version))
    .bind(page.fetched_at)
    .execute(conn)
    .await?;
    Ok((id, if snapshot_id.is_some() { Change::Changed } else { Change::Created }))
}

/// Takes a page out of search and keeps its history. Returns its id, if it was in search until now.
pub async fn withdraw(conn: &mut Conn, url: &Url) -> Result<Option<i64>, StoreError> {
    let withdrawn = sql("WITH document AS (
                             UPDATE documents SET withdrawn_at = now(), etag = NULL, last_modified = NULL
                             WHERE url = $1 AND withdrawn_at IS NULL RETURNING id),
                         outdated AS (UPDATE memberships SET stale = true FROM document WHERE document_id = id)
                         SELECT id FROM document");
    Ok(withdrawn.bind(url.as_str()).values(conn).await?.pop())
}

/// The id of the page at this URL, if it is in search.
pub async fn live_id(conn: &mut Conn, url: &Url) -> Result<Option<i64>, StoreError> {
    let find = sql("SELECT id FROM documents WHERE url = $1 AND withdrawn_at IS NULL");
    Ok(find.bind(url.as_str()).values(conn).await?.pop())
}

/// Notes that the server called the page not modified, and returns its id.
pub async fn confirm(conn: &mut Conn, url: &Url, at: DateTime<Utc>) -> Result<Option<i64>, StoreError> {
    let confirm = sql("UPDATE documents SET checked_at = $2 WHERE url = $1 RETURNING id");
    Ok(confirm.bind(url.as_str()).bind(at).values(conn).await?.pop())
}

/// Gives every index that holds a page that has moved the page that it moved to.
pub async fn hand_over(conn: &mut Conn, from_id: i64, to_id: i64) -> Result<(), StoreError> {
    sql("WITH paid AS (
             UPDATE paid_urls SET document_id = $2
             WHERE index_number = ANY (ARRAY(SELECT index_number FROM memberships WHERE document_id = $1))
               AND document_id = $1)
         INSERT INTO memberships (index_number, document_id)
         SELECT index_number, $2 FROM memberships WHERE document_id = $1 ON CONFLICT DO NOTHING")
    .bind(from_id)
    .bind(to_id)
    .execute(conn)
    .await
    .map(drop)
}
