//! Which payments were orders for which index. The ledger itself is billing's.

use std::collections::HashMap;

use super::IndexName;
use crate::{Conn, StoreError, prelude::*};

/// Orders that are paid for, and those that still may be.
const ORDERS: &str =
    "(TABLE index_payments UNION ALL SELECT payment_id, index_number FROM index_orders) orders";

/// Notes the index that an order was carried out for.
pub async fn record(conn: &mut Conn, payment_id: i64, slug: &str) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO index_payments SELECT $payment_id, number FROM indexes WHERE slug = $slug",
        payment_id,
        slug
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// The ids of the payments for an index.
pub async fn of_index(conn: &mut Conn, index_number: i32) -> Result<Vec<i64>, StoreError> {
    let ids = sql!("SELECT payment_id FROM {ORDERS} WHERE index_number = $index_number", index_number);
    Ok(ids.returning::<BigInt>().load(conn).await?)
}

/// The index of each of these payments that has one.
pub async fn indexes(conn: &mut Conn, ids: Vec<i64>) -> Result<HashMap<i64, IndexName>, StoreError> {
    let named = sql!(
        "SELECT payment_id, slug, name FROM {ORDERS} JOIN indexes ON number = index_number
         WHERE payment_id = ANY ($ids::bigint[])",
        ids
    );
    Ok(named
        .returning::<(BigInt, (Text, Text))>()
        .load::<(i64, IndexName)>(conn)
        .await?
        .into_iter()
        .collect())
}
