//! What the crawl of a buyer's site delivers, and what that costs.

use super::Source;
use crate::{Conn, StoreError, balances, indexes, prelude::*, schema::sources};

/// What some visits found.
#[derive(Debug, Default)]
pub struct Delivery {
    /// The pages that they led to.
    pub document_ids: Vec<i64>,
    /// Those of them that got another snapshot by these visits.
    pub changed_ids: Vec<i64>,
    /// How many were answers about pages that the index held.
    pub checks: i32,
}

/// What a [`Delivery`] came to.
#[derive(Debug, Default, Clone, Copy)]
pub struct Cost {
    pub snapshots: i32,
    /// Those of the snapshots that are of pages new to the index.
    pub new_pages: i32,
    pub checks: i32,
}

/// How many more pages the index's cap leaves room for, if it has one. URLs that are on order count.
pub async fn room_under_cap(conn: &mut Conn, index_number: i32) -> Result<Option<i64>, StoreError> {
    let room = sql!(
        "SELECT page_cap - (SELECT count(*) FROM memberships m JOIN documents d ON d.id = m.document_id
                            WHERE m.index_number = number AND d.withdrawn_at IS NULL)
                         - (SELECT count(*) FROM paid_urls WHERE index_number = number AND state = 'pending' AND NOT refresh)
         FROM indexes WHERE number = $index_number",
        index_number,
    );
    Ok(room.returning::<Nullable<BigInt>>().get_result(conn).await?)
}

/// Debits each snapshot that is new to the index, and adds the new pages to it. Call it in the transaction that stored
/// them, after [`balances::lock`]. It fails, so that all of that is undone, if the balance does not cover them.
pub async fn deliver(conn: &mut Conn, source: &Source, delivery: &Delivery) -> Result<Cost, StoreError> {
    let index_number = source.index_number;
    // A change that another index's crawl fetched first is paid for now, as if this one had. A snapshot that a new
    // procedure made is no change, and a page that was ordered by its URL was paid for by that order.
    let unpaid = sql!(
        "SELECT d.id, NOT is_held
         FROM documents d JOIN snapshots s ON s.id = d.snapshot_id,
         LATERAL (SELECT EXISTS (SELECT FROM memberships WHERE index_number = $index_number AND document_id = d.id)) m (is_held)
         WHERE d.id = ANY ($document_ids) AND d.withdrawn_at IS NULL
           AND (NOT is_held OR d.id = ANY ($changed_ids)
                OR EXISTS (SELECT FROM snapshots earlier JOIN snapshot_debits paid ON paid.snapshot_id = earlier.id
                           WHERE earlier.document_id = d.id AND earlier.protocol = s.protocol AND paid.index_number = $index_number)
                   AND NOT EXISTS (SELECT FROM paid_urls WHERE index_number = $index_number AND url = d.url))
         ORDER BY d.id",
        index_number,
        document_ids = &delivery.document_ids,
        changed_ids = &delivery.changed_ids,
    );
    let unpaid: Vec<(i64, bool)> = unpaid.returning::<(BigInt, Bool)>().load(conn).await?;
    let before = balances::lock(conn, index_number).await?;
    for (document_id, _) in &unpaid {
        if !balances::debit_snapshot(conn, index_number, *document_id).await? {
            return Err(StoreError::Setup("another crawl has spent the index's balance".to_owned()));
        }
    }
    let new: Vec<i64> = unpaid.iter().filter(|(_, is_new)| *is_new).map(|(id, _)| *id).collect();
    let cost = Cost {
        snapshots: before - balances::lock(conn, index_number).await?,
        new_pages: indexes::join(conn, index_number, &new).await? as i32,
        checks: delivery.checks,
    };
    diesel::update(sources::table.find(source.id))
        .set((
            sources::pages_brought.eq(sources::pages_brought + cost.new_pages),
            sources::unbilled_checks.eq(sources::unbilled_checks + cost.checks),
        ))
        .execute(conn)
        .await?;
    Ok(cost)
}

/// Debits the source's full hundreds of checks, and carries the rest on. Call it inside a transaction.
pub async fn bill_checks(conn: &mut Conn, source: &Source) -> Result<(), StoreError> {
    balances::lock(conn, source.index_number).await?;
    let row = sources::table.find(source.id);
    let unbilled: Option<i32> = row.select(sources::unbilled_checks).get_result(conn).await.optional()?;
    let unbilled = unbilled.unwrap_or(0).unsigned_abs();
    let billed = balances::debit_checks(conn, source.index_number, unbilled).await?.cast_signed();
    diesel::update(row)
        .set(sources::unbilled_checks.eq(sources::unbilled_checks - billed))
        .execute(conn)
        .await?;
    Ok(())
}
