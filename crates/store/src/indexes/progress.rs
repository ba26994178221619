//! How far an index has come. All of it is derived, so it cannot disagree with the work that is owed.

use crate::{Conn, StoreError, row, sql};

/// Each paid URL of index `$1` as its buyer sees it.
const OUTCOMES: &str = "
    SELECT p.url,
           CASE WHEN p.state <> 'stored' THEN p.state
                WHEN d.withdrawn_at IS NOT NULL THEN 'failed'
                WHEN d.url <> p.url THEN 'redirected'
                ELSE 'stored' END AS state,
           CASE WHEN p.state = 'stored' THEN nullif(d.url, p.url) END AS redirected_to,
           CASE WHEN p.state <> 'stored' THEN p.reason
                WHEN d.withdrawn_at IS NOT NULL THEN 'its site has since withdrawn the page' END AS reason
    FROM paid_urls p LEFT JOIN documents d ON d.id = p.document_id
    WHERE p.index_number = $1";

row! {
    /// The totals of one index, all from the same instant.
    #[derive(Debug, Clone, Copy)]
    pub struct Totals {
        /// Pages that it holds.
        pub pages: i64,
        /// Changes that its postings do not reflect yet.
        pub stale: i64,
        /// Pages that are stale or have no vectors yet.
        pub stale_or_unembedded: i64,
        /// URLs that were paid for.
        pub requested: i64,
        pub pending: i64,
        pub failed: i64,
    }
}

row! {
    /// What became of one paid URL.
    #[derive(Debug, Clone)]
    pub struct Outcome {
        pub url: String,
        /// `stored`, `redirected`, `pending` or `failed`.
        pub state: String,
        pub redirected_to: Option<String>,
        pub reason: Option<String>,
    }
}

/// Counts an index's pages and paid URLs.
pub async fn totals(conn: &mut Conn, index_number: i32) -> Result<Totals, StoreError> {
    sql(format!(
        "SELECT * FROM
         (SELECT count(*) FILTER (WHERE d.withdrawn_at IS NULL) AS pages,
                 count(*) FILTER (WHERE m.stale) AS stale,
                 count(*) FILTER (WHERE m.stale OR d.withdrawn_at IS NULL AND d.embedded_at IS NULL)
                     AS stale_or_unembedded
          FROM memberships m JOIN documents d ON d.id = m.document_id WHERE m.index_number = $1) held,
         (SELECT count(*) AS requested,
                 count(*) FILTER (WHERE state = 'pending') AS pending,
                 count(*) FILTER (WHERE state = 'failed') AS failed
          FROM ({OUTCOMES}) outcomes) paid"
    ))
    .bind(index_number)
    .one(conn)
    .await
}

/// A run of an index's paid URLs, in the order of their text.
pub async fn outcomes(
    conn: &mut Conn,
    index_number: i32,
    offset: i64,
    limit: i64,
) -> Result<Vec<Outcome>, StoreError> {
    let page = sql(format!("{OUTCOMES} ORDER BY p.url OFFSET $2 LIMIT $3"));
    page.bind(index_number).bind(offset).bind(limit).all(conn).await
}

/// The first paid URLs of an index that yielded nothing.
pub async fn failures(conn: &mut Conn, index_number: i32, limit: i64) -> Result<Vec<Outcome>, StoreError> {
    let failed =
        sql(format!("SELECT * FROM ({OUTCOMES}) outcomes WHERE state = 'failed' ORDER BY url LIMIT $2"));
    failed.bind(index_number).bind(limit).all(conn).await
}
