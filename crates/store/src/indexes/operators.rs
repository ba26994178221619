//! The operator's indexes beside the global one.

use crate::{Conn, StoreError, prelude::*};

/// The number of the operator's index with this slug, which is made if no index has it. Like the global one it is listed,
/// open to every reader and has no cap. `None` if the slug is a buyer's.
pub async fn find_or_create(conn: &mut Conn, slug: &str) -> Result<Option<i32>, StoreError> {
    sql!(
        "INSERT INTO indexes (slug, name, owner, visibility, read_policy, is_operators)
         SELECT $slug, $slug, owner, 'listed', 'open', true FROM indexes
         WHERE is_global AND NOT EXISTS (SELECT FROM indexes WHERE slug = $slug) ON CONFLICT DO NOTHING",
        slug,
    )
    .execute(conn)
    .await?;
    let found = sql!("SELECT number FROM indexes WHERE slug = $slug AND is_operators", slug);
    Ok(found.returning::<Integer>().get_result(conn).await.optional()?)
}
