//! Loads what is shown of the pages and chunks that were ranked.

use wuzzy_eas::Provenance;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError, provenance::Proof};

use crate::fusion::Fused;

#[derive(Clone, Debug, Default, Queryable)]
pub(crate) struct StoredChunk {
    pub document_id: i64,
    pub snapshot_id: i64,
    pub title: Option<String>,
    pub ordinal: i32,
    pub digest: i64,
    pub start: i32,
    pub end: i32,
    pub headings: Vec<String>,
    pub anchor: Option<String>,
    pub continues: bool,
    /// From `start` to `end`, and any white space from there to the next chunk.
    pub markdown: Vec<u8>,
}

impl StoredChunk {
    pub fn is(&self, ranked: &Fused) -> bool {
        (self.document_id, self.digest) == (ranked.document_id, ranked.digest)
    }
}

/// The chunks and their neighbours, by page and place. A chunk that has gone since it was ranked is left out.
pub(crate) async fn chunks(conn: &mut Conn, ranked: &[&Fused]) -> Result<Vec<StoredChunk>, StoreError> {
    let mut chunks: Vec<StoredChunk> = sql!(
        "SELECT c.document_id, page.snapshot_id, page.title, c.ordinal, c.digest, c.start_byte, c.end_byte, c.headings, c.anchor,
                c.continues, c.markdown
         FROM unnest($pages::bigint[], $digests::bigint[]) wanted (document_id, digest),
              LATERAL (SELECT snapshot_id, title FROM chunked_pages WHERE document_id = wanted.document_id OFFSET 0) page,
              LATERAL (SELECT ordinal FROM chunks WHERE document_id = wanted.document_id AND digest = wanted.digest
                       ORDER BY ordinal LIMIT 1) ranked,
              LATERAL (SELECT * FROM chunks WHERE document_id = wanted.document_id
                       AND ordinal BETWEEN ranked.ordinal - 1 AND ranked.ordinal + 1 OFFSET 0) c",
        pages = ranked.iter().map(|chunk| chunk.document_id).collect::<Vec<_>>(),
        digests = ranked.iter().map(|chunk| chunk.digest).collect::<Vec<_>>(),
    )
    .returning::<(BigInt, BigInt, Nullable<Text>, Integer, BigInt, Integer, Integer, Array<Text>, Nullable<Text>, Bool, Binary)>()
    .load(conn)
    .await?;
    chunks.sort_by_key(|chunk| (chunk.document_id, chunk.ordinal));
    chunks.dedup_by_key(|chunk| (chunk.document_id, chunk.ordinal));
    Ok(chunks)
}

pub(crate) struct StoredPage {
    pub snapshot_id: i64,
    pub url: String,
    pub title: String,
    pub version: Option<String>,
    /// The place in the searched indexes of the first that holds it.
    pub index_place: i32,
    pub provenance: Provenance,
}

#[derive(QueryableByName)]
struct PageRow {
    #[diesel(sql_type = Text)]
    url: String,
    #[diesel(sql_type = Text)]
    title: String,
    #[diesel(sql_type = Nullable<Text>)]
    version: Option<String>,
    #[diesel(sql_type = Integer)]
    index_place: i32,
    #[diesel(embed)]
    proof: Proof,
}

/// The pages as they were last chunked, in no order.
pub(crate) async fn pages(
    conn: &mut Conn,
    ids: &[i64],
    indexes: &[i32],
) -> Result<Vec<StoredPage>, StoreError> {
    let rows = sql!(
        "SELECT page.* FROM unnest($ids::bigint[]) wanted, LATERAL (
             SELECT d.shown_url AS url, coalesce(p.title, d.shown_url) AS title, proof.*,
                    (SELECT version FROM page_versions WHERE document_id = wanted),
                    (SELECT coalesce(min(array_position($indexes::integer[], index_number)) - 1, 0) FROM memberships
                     WHERE index_number = ANY ($indexes) AND document_id = wanted) AS index_place
             FROM chunked_pages p
             JOIN documents d ON d.id = p.document_id
             JOIN snapshot_proofs proof ON proof.snapshot_id = p.snapshot_id
             WHERE p.document_id = wanted OFFSET 0) page",
ids, indexes);
    let page = |PageRow { url, title, version, index_place, proof }| {
        Ok(StoredPage {
            snapshot_id: proof.snapshot_id,
            url,
            title,
            version,
            index_place,
            provenance: proof.provenance()?,
        })
    };
    rows.load(conn).await?.into_iter().map(page).collect()
}
