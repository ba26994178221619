//! Creating, listing, changing and deleting indexes.

use serde::{Deserialize, Serialize};

use super::{Index, ReadPolicy, Visibility};
use crate::{Conn, StoreError, sql};

/// An index that does not exist yet. An order keeps one as JSON until its payment settles.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewIndex {
    pub name: String,
    pub owner: String,
    pub visibility: Visibility,
    pub read_policy: ReadPolicy,
    pub allowlist: Vec<String>,
    pub page_cap: i32,
    pub paid: bool,
}

/// Creates an index, unless the slug is taken.
pub async fn create(conn: &mut Conn, slug: &str, new: &NewIndex) -> Result<Option<Index>, StoreError> {
    sql("INSERT INTO indexes (slug, name, owner, visibility, read_policy, allowlist, page_cap, paid)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (slug) DO NOTHING RETURNING *")
    .bind(slug)
    .bind(&new.name)
    .bind(&new.owner)
    .bind(new.visibility)
    .bind(new.read_policy)
    .bind(&new.allowlist)
    .bind(new.page_cap)
    .bind(new.paid)
    .optional(conn)
    .await
}

/// The first of `stem`, `stem-2`, `stem-3`… that no index has.
pub async fn free_slug(conn: &mut Conn, stem: &str) -> Result<String, StoreError> {
    sql("WITH RECURSIVE tried (n, slug) AS (
             SELECT 1, $1
             UNION ALL
             SELECT n + 1, $1 || '-' || n + 1 FROM tried WHERE EXISTS (SELECT FROM indexes WHERE slug = tried.slug))
         SELECT slug FROM tried ORDER BY n DESC LIMIT 1")
    .bind(stem)
    .value(conn)
    .await
}

/// Listed indexes and those that `owner` owns: the global one first, then oldest first.
pub async fn catalog(
    conn: &mut Conn,
    owner: Option<&str>,
    offset: i64,
    limit: i64,
) -> Result<Vec<Index>, StoreError> {
    let page = sql("SELECT * FROM indexes WHERE visibility = 'listed' OR owner = $1
                    ORDER BY is_global DESC, number OFFSET $2 LIMIT $3");
    page.bind(owner).bind(offset).bind(limit).all(conn).await
}

/// Keeps other orders for the index, and its deletion, waiting until the transaction ends.
pub async fn lock(conn: &mut Conn, number: i32) -> Result<Option<Index>, StoreError> {
    sql("SELECT * FROM indexes WHERE number = $1 FOR NO KEY UPDATE").bind(number).optional(conn).await
}

/// Replaces the wallets that may read an index.
pub async fn set_allowlist(
    conn: &mut Conn,
    number: i32,
    wallets: &[String],
) -> Result<Option<Index>, StoreError> {
    let update = sql("UPDATE indexes SET allowlist = $2 WHERE number = $1 RETURNING *");
    update.bind(number).bind(wallets).optional(conn).await
}

/// Removes an index with its memberships and paid URLs. Documents and their history stay.
pub async fn delete(conn: &mut Conn, number: i32) -> Result<(), StoreError> {
    sql("DELETE FROM indexes WHERE number = $1").bind(number).execute(conn).await.map(drop)
}
