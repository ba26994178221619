//! The stored text and captures of the pages that an index holds.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use wuzzy_eas::Provenance;

use crate::{
    Conn, StoreError, blocking, captures::Capture, columns::malformed, prelude::*, provenance::Proof,
    schema::snapshots,
};

/// Whether the document `d` is in search in one of `$index_numbers`.
const IS_HELD: &str = "d.withdrawn_at IS NULL
    AND EXISTS (SELECT FROM memberships WHERE document_id = d.id AND index_number = ANY ($index_numbers))";

/// A snapshot that answers one item of a request.
#[derive(Debug, Clone, Queryable)]
pub struct Found {
    /// The item's position: the URLs from 1, then the hashes.
    pub item: i64,
    /// 1 for the item's current snapshot, which may be an earlier one that the page has returned to.
    pub recency: i64,
    pub snapshot_id: i64,
    /// The size of its markdown.
    pub bytes: i32,
}

/// The newest `each` snapshots of each URL and with each content hash, by item and then newest first.
///
/// Only pages that one of the indexes holds and that are not withdrawn are found. A URL that the index's buyer paid for finds
/// the page that it redirected to. Publishing a private page does not publish the texts that it had before.
pub async fn find(
    conn: &mut Conn,
    index_numbers: &[i32],
    urls: &[&str],
    content_hashes: &[&[u8]],
    each: i64,
) -> Result<Vec<Found>, StoreError> {
    let found = sql!("WITH named AS (
             SELECT item, coalesce(
                 (SELECT id FROM documents d WHERE d.url IN (u.url, 'private:' || u.url) AND {IS_HELD} ORDER BY is_private DESC LIMIT 1),
                 (SELECT document_id FROM paid_urls p
                  WHERE p.index_number = ANY ($index_numbers) AND p.url = u.url AND document_id IS NOT NULL LIMIT 1)) AS document_id
             FROM unnest($urls::text[]) WITH ORDINALITY u (url, item)),
         matching AS (
             SELECT item, s.id, s.document_id, octet_length(s.markdown) AS bytes
             FROM named JOIN snapshots s USING (document_id) WHERE s.erased_at IS NULL
             UNION ALL
             SELECT cardinality($urls) + item, s.id, s.document_id, octet_length(s.markdown)
             FROM unnest($content_hashes::bytea[]) WITH ORDINALITY h (content_hash, item) JOIN snapshots s USING (content_hash)
             WHERE s.erased_at IS NULL),
         held AS (
             SELECT item, row_number() OVER (PARTITION BY item ORDER BY s.id = d.snapshot_id DESC, s.id DESC) AS recency,
                    s.id AS snapshot_id, bytes
             FROM matching s
             JOIN documents d ON d.id = s.document_id AND {IS_HELD}
             WHERE NOT d.is_private OR s.id = d.snapshot_id OR EXISTS (
                 SELECT FROM index_history h
                 WHERE h.index_number = ANY ($index_numbers) AND h.document_id = d.id AND h.snapshot_id = s.id))
         SELECT * FROM held WHERE recency <= $each ORDER BY item, recency", index_numbers, urls, content_hashes, each);
    Ok(found.returning::<(BigInt, BigInt, BigInt, Integer)>().load(conn).await?)
}

/// The numbers of the indexes that hold the page of any of these snapshots.
pub async fn holders(conn: &mut Conn, snapshot_ids: &[i64]) -> Result<Vec<i32>, StoreError> {
    let numbers = sql!(
        "SELECT DISTINCT m.index_number FROM snapshots s JOIN memberships m USING (document_id) WHERE s.id = ANY ($snapshot_ids)",
        snapshot_ids
    );
    Ok(numbers.returning::<Integer>().load(conn).await?)
}

/// The documents that results show with these URLs.
pub async fn document_ids(conn: &mut Conn, urls: &[String]) -> Result<Vec<i64>, StoreError> {
    let ids = sql!(
        "SELECT id FROM documents WHERE url = ANY ($urls::text[] || ARRAY(SELECT 'private:' || unnest($urls)))",
        urls
    );
    Ok(ids.returning::<BigInt>().load(conn).await?)
}

/// One snapshot in full.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub url: String,
    pub title: Option<String>,
    /// The canonical text. The SHA-256 of its UTF-8 bytes is `provenance.contentHash`.
    pub markdown: String,
    /// The byte offsets that its URL fragments lead to, each with its fragment.
    pub anchors: Vec<(usize, String)>,
    /// Its number among the page's snapshots, from 1.
    pub snapshot: i32,
    /// Whether it is the page's latest.
    pub current: bool,
    pub provenance: Provenance,
}

#[derive(QueryableByName)]
#[diesel(table_name = snapshots)]
struct SnapshotRow {
    #[diesel(sql_type = Text)]
    url: String,
    title: Option<String>,
    markdown: Vec<u8>,
    anchor_offsets: Vec<i32>,
    anchor_names: Vec<String>,
    number: i32,
    #[diesel(sql_type = Bool)]
    current: bool,
    #[diesel(embed)]
    proof: Proof,
}

/// These snapshots, in this order.
pub async fn load(conn: &mut Conn, snapshot_ids: &[i64]) -> Result<Vec<Snapshot>, StoreError> {
    let rows = sql!(
        "SELECT p.*, d.shown_url AS url, s.title, s.markdown, s.anchor_offsets, s.anchor_names, s.number,
                s.id = d.snapshot_id AS current
         FROM unnest($snapshot_ids::bigint[]) WITH ORDINALITY wanted (id, position)
         JOIN snapshots s USING (id)
         JOIN documents d ON d.id = s.document_id
         JOIN snapshot_proofs p ON p.snapshot_id = s.id
         ORDER BY wanted.position",
        snapshot_ids
    );
    let snapshot =
        |SnapshotRow { url, title, markdown, anchor_offsets, anchor_names, number, current, proof }| {
            let markdown = String::from_utf8(markdown).map_err(|_| malformed("markdown"))?;
            let anchors =
                anchor_offsets.into_iter().map(|offset| offset as usize).zip(anchor_names).collect();
            Ok(Snapshot {
                url,
                title,
                markdown,
                anchors,
                snapshot: number,
                current,
                provenance: proof.provenance()?,
            })
        };
    rows.load(conn).await?.into_iter().map(snapshot).collect()
}

/// The captures `c` that the snapshots `s` with the ids `$snapshot_ids` were made from. A private page's is
/// never given: beside the text that was published, it may hold whatever its site showed to the login.
const CAPTURES: &str = "
    snapshots s JOIN captures c ON (c.document_id, c.raw_hash) = (s.document_id, s.raw_hash)
    WHERE s.id = ANY ($snapshot_ids) AND NOT (SELECT is_private FROM documents WHERE id = s.document_id)";

/// The size of each capture that is kept of these snapshots, by snapshot id. No body is read.
pub async fn capture_sizes(conn: &mut Conn, snapshot_ids: &[i64]) -> Result<HashMap<i64, i32>, StoreError> {
    // A zstd frame states its size within its first 18 bytes.
    let heads = sql!("SELECT s.id, substring(c.body FOR 18) FROM {CAPTURES}", snapshot_ids);
    let size = |(id, head): (i64, Vec<u8>)| {
        let size = zstd::zstd_safe::get_frame_content_size(&head).ok().flatten();
        Ok((id, size.and_then(|size| size.try_into().ok()).ok_or_else(|| malformed("body"))?))
    };
    heads.returning::<(BigInt, Binary)>().load(conn).await?.into_iter().map(size).collect()
}

/// The response body that a snapshot was made from.
#[derive(Debug, Clone)]
pub struct Source {
    /// In base64.
    pub body: String,
    pub content_type: String,
    pub format: String,
}

/// The captures that are kept of these snapshots, by snapshot id.
pub async fn sources(conn: &mut Conn, snapshot_ids: &[i64]) -> Result<HashMap<i64, Source>, StoreError> {
    let rows = sql!("SELECT s.id, s.format, c.content_type, c.body FROM {CAPTURES}", snapshot_ids);
    let rows: Vec<(i64, String, Capture)> =
        rows.returning::<(BigInt, Text, (Text, Binary))>().load(conn).await?;
    let unpack = |(id, format, capture): (i64, String, Capture)| {
        let body = BASE64_STANDARD.encode(capture.unpack().map_err(|_| malformed("body"))?);
        Ok((id, Source { body, content_type: capture.content_type, format }))
    };
    blocking::queued(move || rows.into_iter().map(unpack).collect()).await
}
