//! What the operator sees of the store. These queries only read, and their rows are the admin API's JSON.

pub mod activity;
pub mod document;
pub mod documents;
pub mod series;
pub mod stats;

use serde::Serialize;

use crate::{Conn, StoreError, indexes::Index, manual, prelude::*, schema::indexes};

/// The part of a list to return.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Window {
    pub limit: i64,
    pub offset: i64,
}

/// Every index, unlisted ones too: the global one, and then the newest first.
pub async fn indexes(conn: &mut Conn, window: Window) -> Result<Vec<Index>, StoreError> {
    let ordered = indexes::table
        .filter(indexes::number.ne(manual::INDEX_NUMBER))
        .order((indexes::is_global.desc(), indexes::number.desc()));
    Ok(ordered.limit(window.limit).offset(window.offset).select(Index::as_select()).load(conn).await?)
}
