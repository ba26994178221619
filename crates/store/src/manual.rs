//! Wuzzy's own manual, which `up` offers to search while nothing else is stored.
//!
//! It is an index with a reserved number, which no list shows and no request can name. The pages that only it holds
//! are the view `manual_pages`; they are not the user's, so they are neither counted nor attested.

use url::Url;

use crate::{
    Conn, Db, StoreError,
    columns::{column, malformed},
    documents::{self, Page, Withdrawal},
    indexes::{self, Index},
    prelude::*,
    work,
};

/// Other indexes are numbered from 1.
pub const INDEX_NUMBER: i32 = 0;

/// Whether the store has no page of the user's, not even a withdrawn one.
pub async fn is_wanted(conn: &mut Conn) -> Result<bool, StoreError> {
    let is_empty = sql!("SELECT NOT EXISTS (SELECT FROM documents WHERE id NOT IN (TABLE manual_pages))");
    Ok(is_empty.returning::<Bool>().get_result(conn).await?)
}

/// Makes `pages` the manual. Its other pages, from another release or another port, leave search.
pub async fn replace(db: &Db, pages: &[Page<'_>]) -> Result<(), StoreError> {
    // Several `up`s may start at once. The lock ends with the connection.
    let conn = &mut db.dedicated().await?;
    conn.batch_execute("SELECT pg_advisory_lock(hashtext('wuzzy manual'))").await?;
    let outdated = sql!(
        "SELECT url FROM documents WHERE id IN (TABLE manual_pages) AND withdrawn_at IS NULL AND url <> ALL ($urls)",
        urls = column(pages, |page| page.url.as_str()),
    );
    for url in outdated.returning::<Text>().load::<String>(conn).await? {
        let url = Url::parse(&url).map_err(|_| malformed("url"))?;
        documents::withdraw(conn, &url, Withdrawal::Gone).await?;
    }
    conn.transaction(async |conn| add(conn, pages).await).await
}

async fn add(conn: &mut Conn, pages: &[Page<'_>]) -> Result<(), StoreError> {
    // The slugs that users get are in lower case.
    sql!(
        "INSERT INTO indexes (number, slug, name, owner, visibility, read_policy) OVERRIDING SYSTEM VALUE
         SELECT {INDEX_NUMBER}, 'Manual', 'Manual', owner, 'unlisted', 'open' FROM indexes WHERE is_global
         ON CONFLICT DO NOTHING"
    )
    .execute(conn)
    .await?;
    let recorded = documents::record_all(conn, pages).await?;
    indexes::join(conn, INDEX_NUMBER, &column(&recorded, |(id, _)| *id)).await?;
    // Nothing was fetched, so there is no robots.txt to check again.
    sql!(
        "DELETE FROM robots_checks r WHERE host IN (SELECT host FROM documents WHERE id IN (TABLE manual_pages))
         AND NOT EXISTS (SELECT FROM documents WHERE host = r.host AND id NOT IN (TABLE manual_pages))"
    )
    .execute(conn)
    .await?;
    work::announce(conn).await
}

/// `index` as it is to be read: with the manual's pages, if it is the global one and has none of its own.
pub async fn stand_in(conn: &mut Conn, index: Index) -> Result<Index, StoreError> {
    let has_only_the_manual = sql!(
        "SELECT EXISTS (SELECT FROM indexes WHERE number = {INDEX_NUMBER})
            AND NOT EXISTS (SELECT FROM memberships WHERE index_number = $number)",
        number = index.number,
    );
    if index.is_global && has_only_the_manual.returning::<Bool>().get_result(conn).await? {
        return Ok(Index { number: INDEX_NUMBER, ..index });
    }
    Ok(index)
}
