//! Brings each index's postings in line with its pages.
//!
//! A page is chunked once, however many indexes hold it, and changes in all of them in one transaction. So a
//! search sees postings, statistics and chunks that agree. Writers take turns under one lock; readers never wait.

mod merging;
mod page;
mod segment;
mod statistics;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wuzzy_store::{AsyncConnection, Conn, StoreError, row, sql};
use wuzzy_text::ANALYSER_VERSION;

pub use self::merging::tidy;
pub use self::page::chunks_of;
pub(crate) use self::page::model_input;
use crate::Bm25;

/// A batch keeps its pages from being crawled again, so it is sized to take about a second.
const BATCH_PAGES: i64 = 2000;
const BATCH_BYTES: i64 = 4 << 20;

/// What indexing did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Indexed {
    /// Pages that were added to, changed in or removed from an index.
    pub documents: usize,
    /// Chunks that were cut.
    pub chunks: usize,
}

row! {
    /// A page with a stale membership.
    struct Stale {
        id: i64,
        is_withdrawn: bool,
        /// Whether the store has the chunks of its current snapshot.
        is_chunked: bool,
    }
}

/// How many pages wait to be indexed.
pub async fn count_stale(conn: &mut Conn) -> Result<i64, StoreError> {
    sql("SELECT count(DISTINCT document_id) FROM memberships WHERE stale").value(conn).await
}

/// Has every page chunked and indexed again. Each stays searchable until its turn comes.
pub async fn start_over(conn: &mut Conn) -> Result<(), StoreError> {
    conn.transaction(async |conn| {
        take_turn(conn).await?;
        sql("UPDATE search_build SET analyser_version = $1")
            .bind(ANALYSER_VERSION as i32)
            .execute(conn)
            .await?;
        sql("UPDATE chunked_pages SET outdated = true").execute(conn).await?;
        sql("UPDATE memberships SET stale = true WHERE NOT stale").execute(conn).await?;
        Ok(())
    })
    .await
}

/// [`start_over`], if the store was indexed by an earlier analyser.
pub async fn follow_analyser(conn: &mut Conn) -> Result<(), StoreError> {
    let recorded: Option<i32> = sql("SELECT analyser_version FROM search_build").value(conn).await?;
    if recorded < Some(ANALYSER_VERSION as i32) { start_over(conn).await } else { Ok(()) }
}

/// Indexes some stale pages, those of the newest index first. It passes over any that are being written.
pub async fn index_batch(conn: &mut Conn, bm25: Bm25) -> Result<Indexed, StoreError> {
    conn.transaction(async |conn| {
        take_turn(conn).await?;
        let (indexes, stale) = claim(conn).await?;
        if stale.is_empty() {
            return Ok(Indexed::default());
        }
        let ids = |wanted: fn(&Stale) -> bool| {
            stale.iter().filter(|page| wanted(page)).map(|page| page.id).collect::<Vec<_>>()
        };
        let outdated = ids(|page| page.is_withdrawn || !page.is_chunked);

        // Postings are taken out by way of the old chunks, so that comes before those are replaced.
        let held = segment::remove_pages(conn, &indexes, &outdated).await?;
        let chunks =
            page::replace(conn, &outdated, &ids(|page| !page.is_withdrawn && !page.is_chunked)).await?;

        let searchable: FxHashSet<_> = ids(|page| !page.is_withdrawn).into_iter().collect();
        let mut additions: BTreeMap<i32, Vec<i64>> = BTreeMap::new();
        for (index, document) in settle_memberships(conn, &indexes, &ids(|_| true)).await? {
            if searchable.contains(&document) && !held.contains(&(index, document)) {
                additions.entry(index).or_default().push(document);
            }
        }
        for (index, documents) in additions {
            segment::add_pages(conn, index, &documents, bm25).await?;
        }
        Ok(Indexed { documents: stale.len(), chunks })
    })
    .await
}

/// Waits until no other transaction is writing this store's chunks or postings.
async fn take_turn(conn: &mut Conn) -> Result<(), StoreError> {
    sql("SELECT pg_advisory_xact_lock('segments'::regclass::oid::integer, 0)").execute(conn).await.map(drop)
}

/// Picks a batch, and locks it against change: its indexes cannot be deleted, nor its pages crawled, until the end.
async fn claim(conn: &mut Conn) -> Result<(Vec<i32>, Vec<Stale>), StoreError> {
    let picked: Vec<i64> = sql(
        "SELECT DISTINCT document_id FROM (
             SELECT document_id, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes AS bytes_before
             FROM (SELECT document_id FROM memberships WHERE stale
                   ORDER BY index_number DESC, document_id DESC LIMIT $1) stale,
                  LATERAL (SELECT octet_length(s.markdown) AS bytes FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
                           WHERE d.id = stale.document_id OFFSET 0) sized) batch
         WHERE bytes_before < $2",
    )
    .bind(BATCH_PAGES)
    .bind(BATCH_BYTES)
    .values(conn)
    .await?;
    let indexes = sql("SELECT number FROM indexes
                       WHERE number IN (SELECT index_number FROM memberships WHERE document_id = ANY ($1))
                       ORDER BY number FOR KEY SHARE")
    .bind(&picked)
    .values(conn)
    .await?;
    let locked: Vec<i64> = sql("SELECT id FROM documents WHERE id = ANY ($1) FOR SHARE SKIP LOCKED")
        .bind(&picked)
        .values(conn)
        .await?;
    let stale = sql("SELECT d.id, d.withdrawn_at IS NOT NULL AS is_withdrawn,
                            EXISTS (SELECT FROM chunked_pages p WHERE p.document_id = d.id
                                    AND p.snapshot_id = d.snapshot_id AND NOT p.outdated OFFSET 0) AS is_chunked
                     FROM documents d WHERE d.id = ANY ($1)")
    .bind(locked)
    .all(conn)
    .await?;
    Ok((indexes, stale))
}

/// Marks the memberships of these pages as up to date, and returns them all.
async fn settle_memberships(
    conn: &mut Conn,
    indexes: &[i32],
    documents: &[i64],
) -> Result<Vec<(i32, i64)>, StoreError> {
    sql("UPDATE memberships SET stale = false WHERE document_id = ANY ($1) AND array_position($2, index_number) > 0
         RETURNING index_number, document_id")
    .bind(documents)
    .bind(indexes)
    .all(conn)
    .await
}
