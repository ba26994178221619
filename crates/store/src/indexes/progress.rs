//! How far an index has come. All of it is derived, so it cannot disagree with the work that is pending.

use crate::{Conn, StoreError, prelude::*, text_enum};

/// Each URL of index `$index_number` as its buyer sees it: those that were paid for by name, and those that the crawl
/// of its sites has tried. A page's markdown twin and a link that redirects out of a site are no failures.
pub(crate) const OUTCOMES: &str = "
    SELECT u.url,
           CASE WHEN u.state <> 'stored' THEN u.state
                WHEN d.withdrawn_at IS NOT NULL THEN 'failed'
                WHEN d.url <> u.url THEN 'redirected'
                ELSE 'stored' END AS state,
           CASE WHEN u.state = 'stored' THEN nullif(d.url, u.url) END AS redirected_to,
           CASE WHEN u.state <> 'stored' THEN u.reason
                WHEN d.removed_at IS NOT NULL THEN 'the operator has since removed the page'
                WHEN d.withdrawn_at IS NOT NULL THEN 'its site has since withdrawn the page' END AS reason,
           u.is_named
    FROM (SELECT url, state, document_id, reason, true AS is_named FROM paid_urls WHERE index_number = $index_number
          UNION ALL
          SELECT f.url, CASE WHEN m.document_id IS NULL THEN 'failed' ELSE 'stored' END, m.document_id, o.reason, false
          FROM frontier f LEFT JOIN memberships m USING (index_number, document_id) LEFT JOIN url_outcomes o USING (url)
          WHERE f.index_number = $index_number
            AND f.host = ANY (ARRAY(SELECT split_part(scope, '/', 1) FROM sources WHERE index_number = $index_number AND is_paid))
            AND (m.document_id IS NOT NULL OR f.place IS NULL
                 AND (o.outcome = 'failed' OR o.outcome = 'skipped' AND NOT f.is_markdown AND o.moved_to IS NULL))
            AND NOT EXISTS (SELECT FROM paid_urls WHERE index_number = $index_number AND url = f.url)) u
    LEFT JOIN documents d ON d.id = u.document_id";

/// The totals of one index, all from the same instant.
#[derive(Debug, Clone, Copy, Queryable)]
pub struct Totals {
    /// Pages that it holds.
    pub pages: i64,
    /// Changes that its postings do not reflect yet.
    pub stale: i64,
    /// Pages that are stale or have no vectors yet.
    pub stale_or_unembedded: i64,
    /// URLs that were paid for by name.
    pub requested: i64,
    pub pending: i64,
    pub failed: i64,
}

text_enum! {
    /// A URL's state, as its buyer sees it.
    pub enum UrlState { Stored = "stored", Redirected = "redirected", Pending = "pending", Failed = "failed" }
}

const SHOWN: &str = "url, state, redirected_to, reason";
type OutcomeColumns = (Text, Text, Nullable<Text>, Nullable<Text>);

/// What became of one URL.
#[derive(Debug, Clone, Queryable)]
pub struct Outcome {
    pub url: String,
    pub state: UrlState,
    pub redirected_to: Option<String>,
    pub reason: Option<String>,
}

/// Counts an index's pages and URLs.
pub async fn totals(conn: &mut Conn, index_number: i32) -> Result<Totals, StoreError> {
    let totals = sql!(
        "SELECT * FROM
         (SELECT count(*) FILTER (WHERE d.withdrawn_at IS NULL) AS pages,
                 count(*) FILTER (WHERE m.stale) AS stale,
                 count(*) FILTER (WHERE m.stale OR d.withdrawn_at IS NULL AND e.embedded_at IS NULL)
                     AS stale_or_unembedded
          FROM memberships m JOIN documents d ON d.id = m.document_id
          LEFT JOIN embedded_pages e USING (document_id, snapshot_id) WHERE m.index_number = $index_number) held,
         (SELECT count(*) FILTER (WHERE is_named) AS requested,
                 count(*) FILTER (WHERE state = 'pending') AS pending,
                 count(*) FILTER (WHERE state = 'failed') AS failed
          FROM ({OUTCOMES}) outcomes) paid", index_number);
    Ok(totals.returning::<(BigInt, BigInt, BigInt, BigInt, BigInt, BigInt)>().get_result(conn).await?)
}

/// Whether a site that was ordered for the index is being crawled, or waits to be. As with a URL, the retries
/// that follow a reported failure do not count.
pub async fn sites_have_work(conn: &mut Conn, index_number: i32) -> Result<bool, StoreError> {
    let due = sql!(
        "SELECT EXISTS (SELECT FROM sources WHERE index_number = $index_number AND is_paid
                        AND (due_at <= now() OR is_midway AND due_at IS NOT NULL AND failed_runs = 0))",
        index_number
    );
    Ok(due.returning::<Bool>().get_result(conn).await?)
}

/// A run of an index's URLs, in the order of their text.
pub async fn outcomes(
    conn: &mut Conn,
    index_number: i32,
    offset: i64,
    limit: i64,
) -> Result<Vec<Outcome>, StoreError> {
    let page = sql!(
        "SELECT {SHOWN} FROM ({OUTCOMES}) outcomes ORDER BY url OFFSET $offset LIMIT $limit",
        index_number,
        offset,
        limit
    );
    Ok(page.returning::<OutcomeColumns>().load(conn).await?)
}

/// The first URLs of an index that yielded nothing.
pub async fn failures(conn: &mut Conn, index_number: i32, limit: i64) -> Result<Vec<Outcome>, StoreError> {
    let failed = sql!(
        "SELECT {SHOWN} FROM ({OUTCOMES}) outcomes WHERE state = 'failed' ORDER BY url LIMIT $limit",
        index_number,
        limit
    );
    Ok(failed.returning::<OutcomeColumns>().load(conn).await?)
}
