//! The secret behind sign-in challenges, and the challenges that have been answered.

use chrono::{DateTime, TimeDelta, Utc};
use wuzzy_store::{Conn, StoreError, prelude::*};

use super::shared::now;
use crate::schema::{sign_in_secret, used_sign_ins};

/// Covers an API whose clock is behind the database's.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(5);

pub async fn secret(conn: &mut Conn) -> Result<Vec<u8>, StoreError> {
    Ok(sign_in_secret::table.select(sign_in_secret::secret).get_result(conn).await?)
}

/// False if the challenge has been answered before.
pub async fn mark_used(conn: &mut Conn, nonce: &str, expires_at: DateTime<Utc>) -> Result<bool, StoreError> {
    let row = (used_sign_ins::nonce.eq(nonce), used_sign_ins::expires_at.eq(expires_at));
    Ok(diesel::insert_into(used_sign_ins::table).values(row).on_conflict_do_nothing().execute(conn).await?
        == 1)
}

pub async fn tidy(conn: &mut Conn) -> Result<(), StoreError> {
    let expired = used_sign_ins::table.filter(used_sign_ins::expires_at.lt(now() - CLOCK_SLACK));
    diesel::delete(expired).execute(conn).await?;
    Ok(())
}
