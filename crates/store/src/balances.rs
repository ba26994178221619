//! The pages that an index's owner has paid for in advance.
//!
//! Call a debit in the transaction that delivers what it pays for, so that a crash undoes both or neither.

use crate::{Conn, StoreError, prelude::*};

/// How many pages a round may check for the price of one.
pub const CHECKS_PER_PAGE: u32 = 100;

/// An index's account, in pages.
#[derive(Debug, Clone, Copy, Queryable)]
pub struct Balance {
    pub bought: i32,
    /// Spent on snapshots that joined the index.
    pub snapshots: i32,
    /// Spent on rounds of checks.
    pub checks: i32,
    pub remaining: i32,
}

/// `None` for an index that was ordered by its URLs alone.
pub async fn of_index(conn: &mut Conn, index_number: i32) -> Result<Option<Balance>, StoreError> {
    let balance = sql!(
        "SELECT bought, snapshots, checks, remaining FROM balances WHERE index_number = $index_number",
        index_number
    );
    Ok(balance.returning::<(Integer, Integer, Integer, Integer)>().get_result(conn).await.optional()?)
}

/// Adds pages. Call it in the transaction that records their payment.
pub async fn credit(conn: &mut Conn, index_number: i32, pages: i32) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO balances AS b (index_number, bought) VALUES ($index_number, $pages)
         ON CONFLICT (index_number) DO UPDATE SET bought = b.bought + $pages",
        index_number,
        pages
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Spends one page on the document's current snapshot, unless the index has paid for that one before.
/// False if the balance is empty: the snapshot must then not join.
pub async fn debit_snapshot(
    conn: &mut Conn,
    index_number: i32,
    document_id: i64,
) -> Result<bool, StoreError> {
    let remaining = lock(conn, index_number).await?;
    let debit = sql!(
        "WITH debited AS (
             INSERT INTO snapshot_debits SELECT $index_number::integer, snapshot_id FROM documents
             WHERE id = $document_id AND $remaining > 0 ON CONFLICT DO NOTHING RETURNING 1),
         counted AS (
             UPDATE balances SET snapshots = snapshots + 1
             WHERE index_number = $index_number AND EXISTS (SELECT FROM debited))
         SELECT $remaining > 0 OR EXISTS (
             SELECT FROM snapshot_debits JOIN documents d USING (snapshot_id)
             WHERE index_number = $index_number AND d.id = $document_id)",
        index_number,
        document_id,
        remaining
    );
    Ok(debit.returning::<Bool>().get_result(conn).await?)
}

/// Spends a page for each full [`CHECKS_PER_PAGE`] of `checks`, as far as the balance goes.
/// Returns how many of the checks are paid for.
pub async fn debit_checks(conn: &mut Conn, index_number: i32, checks: u32) -> Result<u32, StoreError> {
    let pages = (checks / CHECKS_PER_PAGE).min(lock(conn, index_number).await?.unsigned_abs());
    sql!(
        "UPDATE balances SET checks = checks + $pages WHERE index_number = $index_number",
        index_number,
        pages = pages.cast_signed()
    )
    .execute(conn)
    .await?;
    Ok(pages * CHECKS_PER_PAGE)
}

/// The pages that remain, which nobody else can spend until the transaction ends.
pub async fn lock(conn: &mut Conn, index_number: i32) -> Result<i32, StoreError> {
    // The index first, as a deletion takes them: the other order could deadlock with one.
    let remaining = sql!(
        "SELECT remaining FROM balances
         WHERE index_number = (SELECT number FROM indexes WHERE number = $index_number FOR KEY SHARE)
         FOR NO KEY UPDATE",
        index_number
    );
    Ok(remaining.returning::<Integer>().get_result(conn).await.optional()?.unwrap_or(0))
}
