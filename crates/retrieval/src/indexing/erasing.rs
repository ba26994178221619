//! Takes pages out of search at once, and leaves none of their terms behind.

use wuzzy_store::prelude::*;
use wuzzy_store::schema::memberships;
use wuzzy_store::{Conn, StoreError};

use super::{lock, page, segment, superseded};
use crate::Bm25;

/// Destroys the chunks, vectors and postings of withdrawn pages. Call it inside a transaction.
pub async fn erase(conn: &mut Conn, pages: &[i64], bm25: Bm25) -> Result<(), StoreError> {
    lock::acquire(conn).await?;
    let holding = memberships::table.filter(memberships::document_id.eq_any(pages));
    let indexes: Vec<i32> = holding.select(memberships::index_number).distinct().load(conn).await?;
    rewrite_without(conn, &indexes, pages, bm25).await?;
    let related = superseded::related(conn, pages).await?;
    page::replace(conn, pages, &[]).await?;
    superseded::update(conn, &indexes, &related).await
}

/// Takes pages out of one index, and leaves them in any other. Call it inside a transaction.
pub async fn evict(conn: &mut Conn, index: i32, pages: &[i64], bm25: Bm25) -> Result<(), StoreError> {
    lock::acquire(conn).await?;
    rewrite_without(conn, &[index], pages, bm25).await?;
    let held = memberships::table.filter(memberships::index_number.eq(index));
    diesel::delete(held.filter(memberships::document_id.eq_any(pages))).execute(conn).await?;
    let related = superseded::related(conn, pages).await?;
    superseded::update(conn, &[index], &related).await
}

/// Writes again each segment that has the pages, or dead slots, which may be those of their earlier texts.
async fn rewrite_without(
    conn: &mut Conn,
    indexes: &[i32],
    pages: &[i64],
    bm25: Bm25,
) -> Result<(), StoreError> {
    segment::remove_pages(conn, indexes, pages).await?;
    let worn = sql!(
        "SELECT id, index_number FROM segments WHERE index_number IS NULL OR index_number = ANY ($indexes) AND live_chunks < slots",
        indexes,
    );
    for (id, index) in
        worn.returning::<(BigInt, Nullable<Integer>)>().load::<(i64, Option<i32>)>(conn).await?
    {
        let kept = segment::delete(conn, &[id]).await?;
        if let Some(index) = index {
            segment::add_pages(conn, index, &kept, bm25).await?;
        }
    }
    Ok(())
}
