//! How a source is doing.

use serde::Serialize;

use super::Source;
use crate::{Conn, StoreError, prelude::*};

/// What a source has come to.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// Its index's slug.
    pub index: String,
    /// Those in its scope that its index holds.
    pub pages: i64,
    /// Its URLs whose last try went wrong, by reason, commonest first.
    pub failures: Vec<Failures>,
}

/// URLs that failed for one reason.
#[derive(Debug, Clone, Serialize, Queryable)]
pub struct Failures {
    pub reason: String,
    pub count: i64,
    pub example: String,
}

/// Counts a source's pages and failures.
pub async fn of(conn: &mut Conn, source: &Source) -> Result<Summary, StoreError> {
    let (index_number, scope) = (source.index_number, &source.scope);
    let held = sql!(
        "SELECT slug, (SELECT count(*) FROM documents d JOIN memberships m ON m.document_id = d.id
                       WHERE m.index_number = number AND d.host = split_part($scope, '/', 1) AND d.withdrawn_at IS NULL
                         AND starts_with(substr(d.url, strpos(d.url, '//') + 2) || '/', $scope))
         FROM indexes WHERE number = $index_number",
        index_number,
        scope,
    );
    let (index, pages) = held.returning::<(Text, BigInt)>().get_result(conn).await?;
    let failed = sql!(
        "SELECT coalesce(reason, ''), count(*), min(url) FROM url_outcomes o
         WHERE host = split_part($scope, '/', 1) AND outcome = 'failed'
           AND (url = $url OR starts_with(substr(url, strpos(url, '//') + 2) || '/', $scope)
                              AND (EXISTS (SELECT FROM frontier WHERE url = o.url AND index_number = $index_number)
                                   OR url NOT LIKE 'http%' AND (SELECT is_private FROM indexes WHERE number = $index_number)))
         GROUP BY 1 ORDER BY 2 DESC, 1",
        index_number,
        scope,
        url = &source.url,
    );
    Ok(Summary { index, pages, failures: failed.returning::<(Text, BigInt, Text)>().load(conn).await? })
}
