//! What becomes of a page's vectors when it is chunked again.
//!
//! A chunk that is still there keeps its vector. If the page has changed, the other vectors go. If only the chunking
//! has, as after an upgrade, each stands in for the chunk that took its place, so that no page drops out of vector
//! search while it waits to be embedded again.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};

/// The chunks that some unchanged pages had before they were chunked again.
pub(crate) struct FormerChunks {
    pages: Vec<i64>,
    /// Each one's page, digest and middle byte.
    chunks: Vec<(i64, i64, i32)>,
}

impl FormerChunks {
    /// Call this before the pages' chunks are replaced.
    pub async fn read(conn: &mut Conn, pages: &[i64]) -> Result<Self, StoreError> {
        let chunks = sql!(
            "SELECT document_id, digest, (start_byte + end_byte) / 2 FROM chunks WHERE document_id = ANY (ARRAY(
                 SELECT p.document_id FROM chunked_pages p WHERE p.document_id = ANY ($pages)
                 AND p.snapshot_id = (SELECT snapshot_id FROM documents WHERE id = p.document_id)))",
            pages,
        );
        let chunks = chunks.returning::<(BigInt, BigInt, Integer)>().load(conn).await?;
        Ok(Self { pages: pages.to_vec(), chunks })
    }

    /// Call this afterwards, in the same transaction.
    pub async fn hand_over_vectors(self, conn: &mut Conn) -> Result<(), StoreError> {
        let Self { pages, chunks } = self;
        sql!("DELETE FROM recut_vectors WHERE document_id = ANY ($pages)", pages = &pages)
            .execute(conn)
            .await?;
        let (ids, digests, middles): (Vec<_>, Vec<_>, Vec<_>) = chunks.into_iter().collect();
        // `width_bucket` finds by binary search the last chunk that starts at or before a byte.
        sql!(
            "INSERT INTO recut_vectors
             SELECT document_id, former.digest, new.digests[greatest(width_bucket(former.middle, new.starts), 1)]
             FROM unnest($ids::bigint[], $digests::bigint[], $middles::integer[]) former (document_id, digest, middle)
             JOIN (SELECT document_id, array_agg(start_byte ORDER BY ordinal) AS starts,
                          array_agg(digest ORDER BY ordinal) AS digests
                   FROM chunks WHERE document_id = ANY ($ids) GROUP BY document_id) new USING (document_id)
             WHERE former.digest <> ALL (new.digests)
             ON CONFLICT DO NOTHING",
            ids,
            digests,
            middles,
        )
        .execute(conn)
        .await?;
        sql!(
            "WITH current AS (
                 DELETE FROM chunk_vectors v WHERE document_id = ANY ($pages) AND {HAS_NO_CHUNK} AND NOT EXISTS (
                     SELECT FROM recut_vectors r WHERE r.document_id = v.document_id AND r.digest = v.digest OFFSET 0))
             DELETE FROM next_chunk_vectors v WHERE document_id = ANY ($pages) AND {HAS_NO_CHUNK}",
            pages,
        )
        .execute(conn)
        .await?;
        Ok(())
    }
}

const HAS_NO_CHUNK: &str =
    "NOT EXISTS (SELECT FROM chunks c WHERE c.document_id = v.document_id AND c.digest = v.digest OFFSET 0)";

/// Drops the old vectors of pages whose new chunks now have their own.
pub(super) async fn drop_stand_ins(conn: &mut Conn, pages: &[i64]) -> Result<(), StoreError> {
    sql!(
        "WITH recut AS (DELETE FROM recut_vectors WHERE document_id = ANY ($pages) RETURNING document_id, digest)
         DELETE FROM chunk_vectors WHERE document_id = ANY ($pages)
         AND (document_id, digest) IN (SELECT document_id, digest FROM recut)",
        pages,
    )
    .execute(conn)
    .await?;
    Ok(())
}
