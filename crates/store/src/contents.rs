//! The stored text of the pages that an index holds.

use wuzzy_eas::Provenance;

use crate::{Conn, StoreError, columns::malformed, prelude::*, provenance::Proof, schema::snapshots};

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
/// Only pages that the index holds and that are not withdrawn are found. A URL that the index's buyer paid for finds
/// the page that it redirected to.
pub async fn find(
    conn: &mut Conn,
    index_number: i32,
    urls: &[&str],
    content_hashes: &[&[u8]],
    each: i64,
) -> Result<Vec<Found>, StoreError> {
    let found = sql!("WITH named AS (
             SELECT item, coalesce(
                 (SELECT id FROM documents d JOIN memberships m ON m.document_id = d.id AND m.index_number = $index_number
                  WHERE d.url = u.url AND d.withdrawn_at IS NULL),
                 (SELECT document_id FROM paid_urls p WHERE p.index_number = $index_number AND p.url = u.url)) AS document_id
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
             JOIN documents d ON d.id = s.document_id AND d.withdrawn_at IS NULL
             JOIN memberships m ON m.document_id = d.id AND m.index_number = $index_number)
         SELECT * FROM held WHERE recency <= $each ORDER BY item, recency", index_number, urls, content_hashes, each);
    Ok(found.returning::<(BigInt, BigInt, BigInt, Integer)>().load(conn).await?)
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
        "SELECT p.*, d.url, s.title, s.markdown, s.anchor_offsets, s.anchor_names, s.number,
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
