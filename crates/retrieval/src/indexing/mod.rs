//! Brings each index's postings in line with its pages.
//!
//! A page is chunked once, however many indexes hold it, and changes in all of them in one transaction. So a
//! search sees postings, statistics and chunks that agree. Writers share one lock; readers never wait.

mod analysis;
mod erasing;
mod lock;
mod merging;
mod page;
mod segment;
mod statistics;
mod superseded;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wuzzy_store::prelude::*;
use wuzzy_store::schema::{documents, memberships};
use wuzzy_store::{Conn, StoreError};
use wuzzy_text::ANALYSER_VERSION;

pub use self::analysis::chunks_of;
pub(crate) use self::analysis::model_input;
pub use self::erasing::{erase, evict};
pub use self::merging::tidy;
pub use self::page::searchable_part;
use crate::Bm25;
use crate::schema::{chunked_pages, search_build};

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

/// A page with a stale membership.
#[derive(Queryable)]
struct Stale {
    id: i64,
    is_withdrawn: bool,
    /// Whether the store has the chunks of its current snapshot.
    is_chunked: bool,
}

/// How many pages wait to be indexed.
pub async fn count_stale(conn: &mut Conn) -> Result<i64, StoreError> {
    let pages = diesel::dsl::count(memberships::document_id).aggregate_distinct();
    Ok(memberships::table.filter(memberships::stale).select(pages).get_result(conn).await?)
}

/// Has every page chunked and indexed again. Each is found by its old chunks until then.
pub async fn start_over(conn: &mut Conn) -> Result<(), StoreError> {
    conn.transaction(async |conn| {
        lock::acquire(conn).await?;
        let version = search_build::analyser_version.eq(ANALYSER_VERSION as i32);
        diesel::update(search_build::table).set(version).execute(conn).await?;
        diesel::update(chunked_pages::table).set(chunked_pages::outdated.eq(true)).execute(conn).await?;
        let fresh = memberships::table.filter(memberships::stale.eq(false));
        diesel::update(fresh).set(memberships::stale.eq(true)).execute(conn).await?;
        Ok(())
    })
    .await
}

/// [`start_over`], if the store was indexed by an earlier analyser.
pub async fn follow_analyser(conn: &mut Conn) -> Result<(), StoreError> {
    let recorded: Option<i32> =
        search_build::table.select(search_build::analyser_version).get_result(conn).await?;
    if recorded < Some(ANALYSER_VERSION as i32) { start_over(conn).await } else { Ok(()) }
}

/// Indexes some stale pages, those of the newest index first. It passes over any that are being written.
pub async fn index_batch(conn: &mut Conn, bm25: Bm25) -> Result<Indexed, StoreError> {
    conn.transaction(async |conn| {
        lock::acquire(conn).await?;
        let (indexes, stale) = claim(conn).await?;
        if stale.is_empty() {
            return Ok(Indexed::default());
        }
        let ids = |wanted: fn(&Stale) -> bool| {
            stale.iter().filter(|page| wanted(page)).map(|page| page.id).collect::<Vec<_>>()
        };
        let (all, outdated) = (ids(|_| true), ids(|page| page.is_withdrawn || !page.is_chunked));

        // Postings and other versions are found by way of the old rows, so that comes before those are replaced.
        let held = segment::remove_pages(conn, &indexes, &outdated).await?;
        let mut related = superseded::related(conn, &outdated).await?;
        let chunks =
            page::replace(conn, &outdated, &ids(|page| !page.is_withdrawn && !page.is_chunked)).await?;

        let searchable: FxHashSet<_> = ids(|page| !page.is_withdrawn).into_iter().collect();
        let mut additions: BTreeMap<i32, Vec<i64>> = BTreeMap::new();
        for (index, document) in mark_indexed(conn, &indexes, &all).await? {
            if searchable.contains(&document) && !held.contains(&(index, document)) {
                additions.entry(index).or_default().push(document);
            }
        }
        for (index, documents) in additions {
            segment::add_pages(conn, index, &documents, bm25).await?;
        }
        related.extend(superseded::related(conn, &all).await?);
        superseded::update(conn, &indexes, &related).await?;
        Ok(Indexed { documents: stale.len(), chunks })
    })
    .await
}

/// Picks a batch, and locks it against change: its indexes cannot be deleted, nor its pages crawled, until the end.
async fn claim(conn: &mut Conn) -> Result<(Vec<i32>, Vec<Stale>), StoreError> {
    let picked: Vec<i64> = sql!(
        "SELECT DISTINCT document_id FROM (
             SELECT document_id, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes AS bytes_before
             FROM (SELECT document_id FROM memberships WHERE stale
                   ORDER BY index_number DESC, document_id DESC LIMIT {BATCH_PAGES}) stale,
                  LATERAL (SELECT octet_length(s.markdown) AS bytes FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
                           WHERE d.id = stale.document_id OFFSET 0) sized) batch
         WHERE bytes_before < {BATCH_BYTES}"
    )
    .returning::<BigInt>()
    .load(conn)
    .await?;
    let indexes = sql!(
        "SELECT number FROM indexes
         WHERE number IN (SELECT index_number FROM memberships WHERE document_id = ANY ($picked))
         ORDER BY number FOR KEY SHARE",
        picked = &picked,
    )
    .returning::<Integer>()
    .load(conn)
    .await?;
    let picked = documents::table.filter(documents::id.eq_any(picked)).select(documents::id);
    let locked: Vec<i64> = picked.for_share().skip_locked().load(conn).await?;
    let stale = sql!(
        "SELECT d.id, d.withdrawn_at IS NOT NULL,
                EXISTS (SELECT FROM chunked_pages p WHERE p.document_id = d.id AND p.snapshot_id = d.snapshot_id
                        AND NOT p.outdated AND p.canonical_url IS NOT DISTINCT FROM d.canonical_url OFFSET 0)
         FROM documents d WHERE d.id = ANY ($locked)",
        locked,
    );
    Ok((indexes, stale.returning::<(BigInt, Bool, Bool)>().load(conn).await?))
}

/// Marks the memberships of these pages as up to date, and returns them all.
async fn mark_indexed(
    conn: &mut Conn,
    indexes: &[i32],
    pages: &[i64],
) -> Result<Vec<(i32, i64)>, StoreError> {
    // With `= ANY` for the indexes too, Postgres would look up every pair of an index and a page.
    let marking = sql!(
        "UPDATE memberships SET stale = false
         WHERE document_id = ANY ($pages) AND array_position($indexes::integer[], index_number) > 0
         RETURNING index_number, document_id",
        pages,
        indexes,
    );
    Ok(marking.returning::<(Integer, BigInt)>().load(conn).await?)
}
