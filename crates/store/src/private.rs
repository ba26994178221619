//! Private pages: those from a folder, or from behind a login.
//!
//! They are stored under URLs that no buyer can spell, in indexes that [`indexes::find`] and the catalog never give.
//! The database refuses one to any other index, unless the operator has [published](crate::publications) it.

use url::Url;

use crate::{
    Conn, StoreError,
    indexes::{self, Index},
    prelude::*,
    schema::indexes as table,
};

/// Starts the slug of a private index, and the stored URL of a page from behind a login.
const MARK: &str = "private:";
/// The private half of the global index has this name, whatever that one's slug is.
const GLOBAL: &str = "global";

/// SQL for the rows `m` that belong to `$halves`: one index, or an index and then its private half. Both halves
/// hold a published page, and only the private half's row counts.
pub const IN_HALVES: &str = "m.index_number = ANY ($halves)
    AND (m.index_number = ($halves::integer[])[cardinality($halves)]
         OR NOT (SELECT is_private FROM documents WHERE id = m.document_id))";

/// What the private page at `url` is stored under.
pub fn key_of(url: &Url) -> Url {
    match url.scheme() {
        "file" => url.clone(),
        _ => Url::parse(&format!("{MARK}{url}")).expect("any URL can follow a scheme"),
    }
}

/// The URL that a stored one stands for.
pub fn shown(key: &str) -> &str {
    key.strip_prefix(MARK).unwrap_or(key)
}

/// The public index that a request names, if there is one, and the slug of its private half.
async fn halves(conn: &mut Conn, reference: Option<&str>) -> Result<(Option<Index>, String), StoreError> {
    let public = match reference {
        None => Some(indexes::global(conn).await?),
        Some(reference) => indexes::find(conn, reference).await?,
    };
    let typed = reference.unwrap_or_default().trim().to_ascii_lowercase().replace('\0', " ");
    let name = match &public {
        Some(index) if index.is_global => GLOBAL,
        Some(index) => &index.slug,
        None => shown(&typed),
    };
    let slug = format!("{MARK}{name}");
    Ok((public, slug))
}

async fn by_slug(conn: &mut Conn, slug: &str) -> Result<Option<Index>, StoreError> {
    Ok(table::table
        .filter(table::slug.eq(slug))
        .select(Index::as_select())
        .get_result(conn)
        .await
        .optional()?)
}

/// What the operator reads for an id or slug, or for none: the public index and its private half, as far as they
/// exist. Never call it for anyone else.
pub async fn owners_view(conn: &mut Conn, reference: Option<&str>) -> Result<Vec<Index>, StoreError> {
    let (public, slug) = halves(conn, reference).await?;
    Ok(public.into_iter().chain(by_slug(conn, &slug).await?).collect())
}

/// The private half of the index with this slug, or of the global one. It is made if need be.
pub async fn index_for(conn: &mut Conn, slug: Option<&str>) -> Result<Index, StoreError> {
    let (_, slug) = halves(conn, slug).await?;
    // Nobody has the key of its owner, so no wallet could read it even if a request could name it.
    sql!(
        "INSERT INTO indexes (slug, name, owner, visibility, read_policy)
         SELECT $slug, $slug, '0x' || repeat('0', 40), 'unlisted', 'allowlist' ON CONFLICT (slug) DO NOTHING",
        slug = &slug,
    )
    .execute(conn)
    .await?;
    Ok(by_slug(conn, &slug).await?.ok_or(diesel::result::Error::NotFound)?)
}

/// A private page that is in search.
#[derive(Debug, Clone, Queryable)]
pub struct Held {
    /// As it is shown.
    pub url: String,
    /// Of its latest capture.
    pub raw_hash: Option<Vec<u8>>,
}

/// The pages that a private index holds at or below `root`.
pub async fn held_under(conn: &mut Conn, index_number: i32, root: &Url) -> Result<Vec<Held>, StoreError> {
    let held = sql!(
        "SELECT d.shown_url, d.capture_hash FROM memberships m JOIN documents d ON d.id = m.document_id
         WHERE m.index_number = $index_number AND d.withdrawn_at IS NULL
           AND (d.shown_url = rtrim($root, '/') OR starts_with(d.shown_url, rtrim($root, '/') || '/'))
         ORDER BY d.id",
        index_number,
        root = root.as_str(),
    );
    Ok(held.returning::<(Text, Nullable<Binary>)>().load(conn).await?)
}
