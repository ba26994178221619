//! What an index's crawls have stored of a host.

use crate::{Conn, StoreError, prelude::*};

/// A host's pages in search, as they stand to some URLs that the caller names.
#[derive(Debug, Queryable)]
pub struct Holdings {
    pub has_named: bool,
    pub has_others: bool,
    /// Those of the named that no other index holds.
    pub held_here_alone: Vec<String>,
}

/// What the index has of the host.
pub async fn of_host(
    conn: &mut Conn,
    index_number: i32,
    host: &str,
    named: &[String],
) -> Result<Holdings, StoreError> {
    let holdings = sql!(
        "WITH stored AS NOT MATERIALIZED (
             SELECT f.url, document_id FROM frontier f
             WHERE index_number = $index_number AND host = $host
               AND (SELECT withdrawn_at IS NULL FROM documents WHERE id = f.document_id))
         SELECT EXISTS (SELECT FROM stored WHERE url = ANY ($named)), EXISTS (SELECT FROM stored WHERE url <> ALL ($named)),
                ARRAY(SELECT url FROM stored s WHERE url = ANY ($named) AND NOT EXISTS (
                          SELECT FROM memberships WHERE document_id = s.document_id AND index_number <> $index_number))",
        index_number,
        host,
        named,
    );
    Ok(holdings.returning::<(Bool, Bool, Array<Text>)>().get_result(conn).await?)
}
