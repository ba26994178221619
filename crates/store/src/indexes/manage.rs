//! Creating, listing, changing and deleting indexes.

use serde::{Deserialize, Serialize};

use super::{Index, ReadPolicy, Visibility, own::Owner};
use crate::{Conn, StoreError, manual, prelude::*, schema::indexes};

/// An index that does not exist yet. An order keeps one as JSON until its payment settles.
#[derive(Debug, Clone, Serialize, Deserialize, Insertable)]
#[diesel(table_name = indexes)]
pub struct NewIndex {
    pub name: String,
    pub owner: String,
    pub visibility: Visibility,
    pub read_policy: ReadPolicy,
    pub allowlist: Vec<String>,
    pub page_cap: i32,
    pub paid: bool,
}

impl NewIndex {
    /// Whether anyone will be able to both find and read it.
    pub fn is_public(&self) -> bool {
        super::is_public(self.visibility, self.read_policy)
    }
}

/// Creates an index, unless the slug is taken.
pub async fn create(conn: &mut Conn, slug: &str, new: &NewIndex) -> Result<Option<Index>, StoreError> {
    let insert = diesel::insert_into(indexes::table).values((indexes::slug.eq(slug), new));
    Ok(insert
        .on_conflict(indexes::slug)
        .do_nothing()
        .returning(Index::as_returning())
        .get_result(conn)
        .await
        .optional()?)
}

/// The first of `stem`, `stem-2`, `stem-3`… that no index has.
pub async fn free_slug(conn: &mut Conn, stem: &str) -> Result<String, StoreError> {
    let first_free = sql!("WITH RECURSIVE tried (n, slug) AS (
             SELECT 1, $stem::text
             UNION ALL
             SELECT n + 1, $stem || '-' || n + 1 FROM tried WHERE EXISTS (SELECT FROM indexes WHERE slug = tried.slug))
         SELECT slug FROM tried ORDER BY n DESC LIMIT 1", stem);
    Ok(first_free.returning::<Text>().get_result(conn).await?)
}

/// Listed indexes and those that `caller` owns or is a reader of: the global one first, then oldest first.
pub async fn catalog(
    conn: &mut Conn,
    caller: &Owner,
    offset: i64,
    limit: i64,
) -> Result<Vec<Index>, StoreError> {
    let listed = indexes::table.filter(indexes::visibility.eq(Visibility::Listed)).into_boxed();
    let shown = match caller {
        Owner::Wallet(wallet) => listed
            .or_filter(indexes::owner.eq(wallet).or(indexes::allowlist.overlaps_with(vec![wallet.as_str()]))),
        Owner::Operator => listed.or_filter(indexes::paid.eq(false)),
        Owner::Anyone => listed,
    };
    let page = shown
        .filter(indexes::number.ne(manual::INDEX_NUMBER).and(indexes::is_private.eq(false)))
        .order((indexes::is_global.desc(), indexes::number))
        .offset(offset)
        .limit(limit);
    Ok(page.select(Index::as_select()).load(conn).await?)
}

/// Keeps other orders for the index, and its deletion, waiting until the transaction ends.
pub async fn lock(conn: &mut Conn, number: i32) -> Result<Option<Index>, StoreError> {
    let locked = indexes::table.filter(indexes::number.eq(number)).for_no_key_update();
    Ok(locked.select(Index::as_select()).get_result(conn).await.optional()?)
}

/// Replaces the wallets that may read an index.
pub async fn set_allowlist(
    conn: &mut Conn,
    number: i32,
    wallets: &[String],
) -> Result<Option<Index>, StoreError> {
    let update =
        diesel::update(indexes::table.filter(indexes::number.eq(number))).set(indexes::allowlist.eq(wallets));
    Ok(update.returning(Index::as_returning()).get_result(conn).await.optional()?)
}

/// Removes an index with its memberships and paid URLs. Documents and their history stay.
pub async fn delete(conn: &mut Conn, number: i32) -> Result<(), StoreError> {
    diesel::delete(indexes::table.filter(indexes::number.eq(number))).execute(conn).await?;
    Ok(())
}
