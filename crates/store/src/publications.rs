//! Publications: the operator's word that the private pages under some place belong in a public index too.

use serde::Serialize;
use url::Url;

use crate::{Conn, StoreError, indexes, prelude::*, work};

/// The publications `p` at or below `$url`.
const WITHIN: &str = "covers((SELECT place_of($url)), false, p.place)";

/// A publication that is in force.
#[derive(Debug, Clone, Serialize, Queryable)]
pub struct Publication {
    pub url: String,
    /// The slug of the public index.
    pub index: String,
    pub pages: i64,
}

/// Each private index that holds a page at or below `url`: its number, and the slug of its public half, which need
/// not exist yet. That of the global index is `None`.
pub async fn holders(conn: &mut Conn, url: &Url) -> Result<Vec<(i32, Option<String>)>, StoreError> {
    let holders = sql!(
        "SELECT number, nullif(split_part(slug, ':', 2), 'global') FROM indexes i
         WHERE is_private AND EXISTS (
             SELECT FROM memberships m JOIN documents d ON d.id = m.document_id
             WHERE m.index_number = i.number AND covers((SELECT place_of($url)), false, place_of(d.url)))",
        url = url.as_str(),
    );
    Ok(holders.returning::<(Integer, Nullable<Text>)>().load(conn).await?)
}

/// Puts the private index's pages at or below `url` in the other index, now and whenever they are crawled.
/// Call it inside a transaction.
pub async fn add(
    conn: &mut Conn,
    private_index: i32,
    url: &Url,
    index_number: i32,
) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO publications VALUES ($private_index, place_of($url), $url, $index_number) ON CONFLICT DO NOTHING",
        private_index,
        index_number,
        url = url.as_str(),
    )
    .execute(conn)
    .await?;
    let pages =
        sql!("SELECT document_id FROM published_pages WHERE index_number = $index_number", index_number);
    let pages: Vec<i64> = pages.returning::<BigInt>().load(conn).await?;
    indexes::join(conn, index_number, &pages).await?;
    work::announce(conn).await
}

/// Adds pages to a private index, and to the public one if they are published. Call it inside a transaction.
pub async fn join(conn: &mut Conn, private_index: i32, pages: &[i64]) -> Result<(), StoreError> {
    indexes::join(conn, private_index, pages).await?;
    // Keeps a publication from ending between this look at it and the commit.
    let published =
        sql!("SELECT FROM publications WHERE private_index = $private_index FOR SHARE", private_index);
    if published.execute(conn).await? > 0 {
        sql!(
            "INSERT INTO memberships (index_number, document_id)
             SELECT * FROM published_pages WHERE document_id = ANY ($pages) ON CONFLICT DO NOTHING",
            pages,
        )
        .execute(conn)
        .await?;
    }
    Ok(())
}

/// Ends the publications at or below `url`. Returns each index that had one, with the private pages that must now
/// leave it, which `retrieval` sees to in the same transaction.
pub async fn end(conn: &mut Conn, url: &Url) -> Result<Vec<(i32, Vec<i64>)>, StoreError> {
    let ending = sql!(
        "WITH ended AS (DELETE FROM publications p WHERE {WITHIN} RETURNING index_number)
         SELECT DISTINCT index_number FROM ended",
        url = url.as_str(),
    );
    let indexes: Vec<i32> = ending.returning::<Integer>().load(conn).await?;
    let leaving = sql!(
        "SELECT number, ARRAY(SELECT d.id FROM memberships m JOIN documents d ON d.id = m.document_id
                              WHERE m.index_number = number AND d.is_private
                              EXCEPT SELECT document_id FROM published_pages WHERE index_number = number)
         FROM unnest($indexes::integer[]) number",
        indexes,
    );
    Ok(leaving.returning::<(Integer, Array<BigInt>)>().load(conn).await?)
}

/// How many private pages a public index shows.
pub async fn pages_in(conn: &mut Conn, index_number: i32) -> Result<i64, StoreError> {
    let pages = sql!(
        "SELECT count(*) FROM memberships m JOIN documents d ON d.id = m.document_id
         WHERE m.index_number = $index_number AND d.is_private AND d.withdrawn_at IS NULL",
        index_number
    );
    Ok(pages.returning::<BigInt>().get_result(conn).await?)
}

/// Every publication, or those that cover `url` or lie below it.
pub async fn list(conn: &mut Conn, url: Option<&Url>) -> Result<Vec<Publication>, StoreError> {
    let publications = sql!(
        "SELECT p.url, (SELECT slug FROM indexes WHERE number = p.index_number),
                (SELECT count(*) FROM memberships m JOIN documents d ON d.id = m.document_id
                 WHERE m.index_number = p.private_index AND d.withdrawn_at IS NULL AND covers(p.place, false, place_of(d.url)))
         FROM publications p WHERE ({WITHIN} OR covers(p.place, false, place_of($url))) IS NOT false ORDER BY p.place",
        url = url.map(Url::as_str),
    );
    Ok(publications.returning::<(Text, Text, BigInt)>().load(conn).await?)
}
