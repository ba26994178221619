//! What the operator sees of the store. The rows of these queries are the admin API's JSON.

pub mod activity;
pub mod document;
pub mod documents;
pub mod failures;
pub mod history;
pub mod lookup;
pub mod payments;
pub mod series;
pub mod sources;
pub mod stats;

use serde::Serialize;

use crate::{Conn, StoreError, indexes::Index, manual, prelude::*, schema::indexes};

/// The part of a list to return.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Window {
    pub limit: i64,
    pub offset: i64,
}

/// How a view refers to an index.
#[derive(Debug, Serialize, Queryable)]
pub struct IndexName {
    pub slug: String,
    pub name: String,
}

/// The number and slug of the first two indexes that have this name, in any case.
pub async fn indexes_named(conn: &mut Conn, name: &str) -> Result<Vec<(i32, String)>, StoreError> {
    let named = sql!(
        "SELECT number, slug FROM indexes WHERE lower(name) = lower($name) AND number <> $hidden
         ORDER BY number LIMIT 2",
        name,
        hidden = manual::INDEX_NUMBER
    );
    Ok(named.returning::<(Integer, Text)>().load(conn).await?)
}

/// Every index, unlisted ones too: the global one, and then the newest first.
pub async fn indexes(conn: &mut Conn, window: Window) -> Result<Vec<Index>, StoreError> {
    let ordered = indexes::table
        .filter(indexes::number.ne(manual::INDEX_NUMBER))
        .order((indexes::is_global.desc(), indexes::number.desc()));
    Ok(ordered.limit(window.limit).offset(window.offset).select(Index::as_select()).load(conn).await?)
}
