//! Indexes, each a membership view of the one document store.

pub mod manage;
pub mod operators;
pub mod orders;
pub mod own;
pub mod progress;
pub mod site_orders;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Conn, StoreError, manual, prelude::*, schema::indexes, text_enum};

text_enum! {
    /// Whether the catalog shows an index to everyone.
    pub enum Visibility { Listed = "listed", Unlisted = "unlisted" }
}

text_enum! {
    /// Who may read an index: anyone, or its owner and the wallets on its allowlist.
    pub enum ReadPolicy { Open = "open", Allowlist = "allowlist" }
}

/// A row of `indexes`.
#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = indexes)]
pub struct Index {
    pub id: Uuid,
    /// The key that other tables use. It is never shown, since it counts private indexes too.
    pub number: i32,
    pub slug: String,
    pub name: String,
    /// A lower-case wallet address.
    pub owner: String,
    pub visibility: Visibility,
    pub read_policy: ReadPolicy,
    /// Wallets that may read it, beside the owner.
    pub allowlist: Vec<String>,
    pub page_cap: Option<i32>,
    pub is_global: bool,
    /// A payment created it, so its owner and allowlist hold even with the meter off.
    pub paid: bool,
    /// It is the global index, or one that `crawl --into` made.
    pub is_operators: bool,
    pub created_at: DateTime<Utc>,
}

impl Index {
    /// Whether anyone can both find and read it.
    pub fn is_public(&self) -> bool {
        is_public(self.visibility, self.read_policy)
    }
}

fn is_public(visibility: Visibility, read_policy: ReadPolicy) -> bool {
    visibility == Visibility::Listed && read_policy == ReadPolicy::Open
}

/// The operator's index, which a request without an index means.
pub async fn global(conn: &mut Conn) -> Result<Index, StoreError> {
    Ok(indexes::table.filter(indexes::is_global).select(Index::as_select()).get_result(conn).await?)
}

/// The index with this id or slug, unless it is [private](crate::private).
pub async fn find(conn: &mut Conn, reference: &str) -> Result<Option<Index>, StoreError> {
    if reference.contains('\0') {
        return Ok(None);
    }
    let (id, slug) = (Uuid::parse_str(reference.trim()).ok(), reference.trim().to_ascii_lowercase());
    let named = indexes::table.filter(indexes::id.nullable().eq(id).or(indexes::slug.eq(slug)));
    let named = named.filter(indexes::is_private.eq(false));
    let found: Vec<Index> =
        named.filter(indexes::number.ne(manual::INDEX_NUMBER)).select(Index::as_select()).load(conn).await?;
    // An id wins over a slug that is spelt like one.
    Ok(found.into_iter().max_by_key(|index| Some(index.id) == id))
}

/// Adds documents to an index, and returns how many were new to it.
pub async fn join(conn: &mut Conn, index_number: i32, document_ids: &[i64]) -> Result<usize, StoreError> {
    let insert = sql!(
        "INSERT INTO memberships (index_number, document_id)
         SELECT $index_number, id FROM unnest($document_ids::bigint[]) id ORDER BY id ON CONFLICT DO NOTHING",
        index_number,
        document_ids
    );
    Ok(insert.execute(conn).await?)
}

/// Gives the global index the slug, and all the operator's indexes the owner, that the operator has set.
pub(crate) async fn configure_global(
    conn: &mut Conn,
    slug: Option<&str>,
    owner: Option<&str>,
) -> Result<(), StoreError> {
    if slug.is_none() && owner.is_none() {
        return Ok(());
    }
    let update = sql!(
        "UPDATE indexes SET slug = coalesce(CASE WHEN is_global THEN $slug END, slug), owner = coalesce($owner, owner)
         WHERE is_global AND slug <> $slug OR is_operators AND owner <> $owner",
        slug,
        owner
    );
    match update.execute(conn).await.map_err(StoreError::from) {
        Err(error) if error.is_unique_violation() => Err(StoreError::Setup(
            "WUZZY_GLOBAL_INDEX_SLUG: another index has that slug; choose another".to_owned(),
        )),
        outcome => outcome.map(drop),
    }
}
