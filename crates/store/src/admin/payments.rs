//! The ledger, without the nonces and the answers that it keeps for buyers.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::Window;
use crate::{Conn, StoreError, row, sql};

/// Payments that may yet move money.
const OPEN: &str = "state IN ('verified', 'settling', 'refused')";

/// A stretch of the ledger, and its totals.
#[derive(Debug, Serialize)]
pub struct Ledger {
    /// Payments that pass the filter.
    pub total: i64,
    #[serde(flatten)]
    pub window: Window,
    /// Payments whose outcome is not known yet.
    pub open: i64,
    /// All that has settled, by route, largest first.
    pub revenue: Vec<Revenue>,
    /// Newest first.
    pub payments: Vec<Payment>,
}

row! {
    /// What one route has earned.
    #[derive(Debug, Serialize)]
    pub struct Revenue {
        pub route: String,
        pub payments: i64,
        /// In millionths of a dollar.
        pub amount: i64,
    }
}

row! {
    /// One authorization.
    #[derive(Debug, Serialize)]
    #[serde(rename_all = "camelCase")]
    pub struct Payment {
        pub id: i64,
        pub payer: String,
        /// In millionths of a dollar.
        pub amount: i64,
        pub route: String,
        pub description: String,
        pub state: String,
        pub reason: Option<String>,
        pub chain_id: i64,
        pub transaction_hash: Option<String>,
        pub claimed_at: DateTime<Utc>,
        pub settled_at: Option<DateTime<Utc>>,
    }
}

/// `filter` is `settled`, `open`, `expired`, or else all of those. Other rows are not payments: they only
/// proved a wallet, or were never verified and may name any payer.
pub async fn list(conn: &mut Conn, filter: &str, window: Window) -> Result<Ledger, StoreError> {
    let condition = match filter {
        "settled" => "state = 'settled'",
        "open" => OPEN,
        "expired" => "state = 'expired'",
        _ => "state NOT IN ('presented', 'identified')",
    };
    let counts = sql(format!(
        "SELECT (SELECT count(*) FROM payments WHERE {condition}), (SELECT count(*) FROM payments WHERE {OPEN})"
    ));
    let revenue = sql("SELECT route, count(*) AS payments, sum(amount)::bigint AS amount FROM payments
                       WHERE state = 'settled' GROUP BY route ORDER BY amount DESC, route");
    let payments = sql(format!(
        "SELECT id, payer, amount, route, description, state, reason, chain_id, claimed_at, settled_at,
                '0x' || encode(transaction_hash, 'hex') AS transaction_hash
         FROM payments WHERE {condition} ORDER BY id DESC LIMIT $1 OFFSET $2"
    ));
    let (total, open) = counts.one(conn).await?;
    let payments = payments.bind(window.limit).bind(window.offset).all(conn).await?;
    Ok(Ledger { total, window, open, revenue: revenue.all(conn).await?, payments })
}
