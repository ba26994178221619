//! What the operator sees of the store. These queries only read, and their rows are the admin API's JSON.

pub mod activity;
pub mod documents;
pub mod payments;
pub mod series;
pub mod stats;

use serde::Serialize;

use crate::{Conn, StoreError, indexes::Index, sql};

/// The part of a list to return.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Window {
    pub limit: i64,
    pub offset: i64,
}

/// Every index, unlisted ones too: the global one, and then the newest first.
pub async fn indexes(conn: &mut Conn, window: Window) -> Result<Vec<Index>, StoreError> {
    let all = sql("SELECT * FROM indexes ORDER BY is_global DESC, number DESC LIMIT $1 OFFSET $2");
    all.bind(window.limit).bind(window.offset).all(conn).await
}
