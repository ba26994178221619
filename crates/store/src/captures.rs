//! Captures: the response bodies that snapshots are derived from.
//!
//! A page keeps its latest body, even if that gave no new snapshot, since another procedure may see a change in it.
//! It also keeps the body that each snapshot names as its raw hash.

use std::io;

use chrono::{DateTime, Utc};
use diesel::{dsl::exists, upsert::excluded};
use wuzzy_canonicalize::{Extraction, Hash, MAX_BODY_BYTES};

use crate::{
    Conn, StoreError,
    prelude::*,
    schema::{captures, documents, memberships},
};

/// Every page of a crawl is compressed, so this is the fastest of zstd's ordinary levels.
const LEVEL: i32 = 1;

/// A compressed response body.
#[derive(Debug, Clone, Queryable)]
pub struct Capture {
    pub content_type: String,
    packed: Vec<u8>,
}

impl Capture {
    /// Compresses a body. Call it off the async threads.
    pub fn pack(content_type: &str, body: &[u8]) -> Self {
        let mut packed = zstd::bulk::compress(body, LEVEL).expect("any bytes can be compressed");
        packed.shrink_to_fit();
        Self { content_type: content_type.to_owned(), packed }
    }

    /// The body. Call it off the async threads.
    pub fn unpack(&self) -> io::Result<Vec<u8>> {
        zstd::bulk::decompress(&self.packed, MAX_BODY_BYTES)
    }
}

/// A page's latest capture.
#[derive(Debug, Queryable)]
pub struct Latest {
    pub document_id: i64,
    pub url: String,
    pub raw_hash: Vec<u8>,
    pub fetched_at: DateTime<Utc>,
    pub capture: Capture,
}

#[derive(Insertable)]
#[diesel(table_name = captures)]
pub(crate) struct NewCapture<'a> {
    document_id: i64,
    raw_hash: &'a [u8],
    content_type: &'a str,
    body: &'a [u8],
    fetched_at: DateTime<Utc>,
}

impl<'a> NewCapture<'a> {
    pub(crate) fn of(
        document_id: i64,
        raw_hash: &'a Hash,
        fetched_at: DateTime<Utc>,
        capture: &'a Capture,
    ) -> Self {
        let Capture { content_type, packed } = capture;
        Self { document_id, raw_hash: &raw_hash.0, content_type, body: packed, fetched_at }
    }
}

pub(crate) async fn add(conn: &mut Conn, new: &[NewCapture<'_>]) -> Result<(), StoreError> {
    if !new.is_empty() {
        diesel::insert_into(captures::table)
            .values(new)
            .on_conflict((captures::document_id, captures::raw_hash))
            .do_update()
            .set(captures::content_type.eq(excluded(captures::content_type)))
            .execute(conn)
            .await?;
    }
    Ok(())
}

/// After these documents have changed, dates the captures that only earlier snapshots need, and deletes those that
/// nothing needs.
pub(crate) async fn supersede(conn: &mut Conn, document_ids: &[i64]) -> Result<(), StoreError> {
    sql!(
        "WITH judged AS (
             SELECT c.document_id, c.raw_hash, c.raw_hash IN (d.capture_hash, s.raw_hash) AS is_current,
                    c.raw_hash IN (SELECT raw_hash FROM snapshots WHERE document_id = d.id) AS has_snapshot
             FROM documents d JOIN snapshots s ON s.id = d.snapshot_id JOIN captures c ON c.document_id = d.id
             WHERE d.id = ANY ($document_ids) AND (c.raw_hash IN (d.capture_hash, s.raw_hash)) = (c.superseded_at IS NOT NULL)),
         deleted AS (
             DELETE FROM captures c USING judged j
             WHERE (c.document_id, c.raw_hash) = (j.document_id, j.raw_hash) AND NOT (is_current OR has_snapshot))
         UPDATE captures c SET superseded_at = CASE WHEN NOT is_current THEN now() END FROM judged j
         WHERE (c.document_id, c.raw_hash) = (j.document_id, j.raw_hash) AND (is_current OR has_snapshot)",
        document_ids,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// The capture that a snapshot was made from, if it is still kept.
pub async fn of_snapshot(conn: &mut Conn, snapshot_id: i64) -> Result<Option<Capture>, StoreError> {
    let found = sql!(
        "SELECT c.content_type, c.body FROM snapshots s JOIN captures c USING (document_id, raw_hash)
         WHERE s.id = $snapshot_id",
        snapshot_id
    );
    Ok(found.returning::<(Text, Binary)>().get_result(conn).await.optional()?)
}

/// Deletes the captures that were superseded before this time. Their snapshots stay.
pub async fn delete_superseded(conn: &mut Conn, before: DateTime<Utc>) -> Result<(), StoreError> {
    diesel::delete(captures::table.filter(captures::superseded_at.le(before))).execute(conn).await?;
    Ok(())
}

/// The latest capture of the page at this URL.
pub async fn latest_at(conn: &mut Conn, url: &str) -> Result<Option<Capture>, StoreError> {
    let latest = sql!(
        "SELECT content_type, body FROM captures
         WHERE (document_id, raw_hash) = (SELECT id, capture_hash FROM documents WHERE url = $url)",
        url,
    );
    Ok(latest.returning::<(Text, Binary)>().get_result(conn).await.optional()?)
}

/// The latest captures of the next pages that an index holds, after the id `after`, that the other extraction last read.
pub async fn read_otherwise(
    conn: &mut Conn,
    extraction: Extraction,
    host: Option<&str>,
    after: i64,
    limit: i64,
) -> Result<Vec<Latest>, StoreError> {
    let other = match extraction {
        Extraction::Document => Extraction::Article,
        Extraction::Article => Extraction::Document,
    };
    let is_latest = captures::document_id
        .eq(documents::id)
        .and(captures::raw_hash.nullable().eq(documents::capture_hash));
    let mut pages = documents::table
        .inner_join(captures::table.on(is_latest))
        .filter(documents::extraction.eq(other.name()).and(documents::withdrawn_at.is_null()))
        .filter(exists(memberships::table.filter(memberships::document_id.eq(documents::id))))
        .filter(documents::id.gt(after))
        .order(documents::id)
        .limit(limit)
        .select((
            documents::id,
            documents::shown_url,
            captures::raw_hash,
            captures::fetched_at,
            (captures::content_type, captures::body),
        ))
        .into_boxed();
    if let Some(host) = host {
        pages = pages.filter(documents::host.eq(host));
    }
    Ok(pages.load(conn).await?)
}
