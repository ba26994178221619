//! What the keeper of index orders needs to know of their payments.

use wuzzy_store::{Conn, StoreError, prelude::*};

use crate::{
    schema::payments,
    state::{Lease, PaymentState},
};

/// Whether this attempt is still the payment's latest. If so, no other can begin until the transaction ends.
pub async fn lock_lease(conn: &mut Conn, lease: Lease) -> Result<bool, StoreError> {
    let attempt: Option<i32> = payments::table
        .find(lease.id)
        .select(payments::attempt)
        .for_share()
        .get_result(conn)
        .await
        .optional()?;
    Ok(attempt == Some(lease.attempt))
}

/// Those of these payments that may still settle.
pub async fn open_among(conn: &mut Conn, payment_ids: &[i64]) -> Result<Vec<i64>, StoreError> {
    let open = payments::table
        .filter(payments::id.eq_any(payment_ids))
        .filter(payments::state.eq_any(PaymentState::OPEN));
    Ok(open.select(payments::id).load(conn).await?)
}
