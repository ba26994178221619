//! Keeps each index's list of the pages that it also holds in a more current form.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};

/// The pages whose place on such a list can depend on these.
pub(super) async fn related(conn: &mut Conn, pages: &[i64]) -> Result<Vec<i64>, StoreError> {
    Ok(sql!("SELECT related_pages($pages)", pages).returning::<Array<BigInt>>().get_result(conn).await?)
}

/// Works out again which of `pages` are superseded in each of the indexes.
pub(super) async fn update(conn: &mut Conn, indexes: &[i32], pages: &[i64]) -> Result<(), StoreError> {
    use crate::schema::superseded_pages::dsl::{document_id, index_number, superseded_pages};
    let listed = superseded_pages.filter(index_number.eq_any(indexes)).filter(document_id.eq_any(pages));
    diesel::delete(listed).execute(conn).await?;
    sql!(
        "INSERT INTO superseded_pages
         SELECT number, find_superseded(NULL, number, $pages) FROM unnest($indexes::integer[]) number",
        pages,
        indexes,
    )
    .execute(conn)
    .await?;
    Ok(())
}
