//! The URLs of an index that gave no page: those that a buyer paid for, and those that the operator's crawls found.

use super::Window;
use crate::{Conn, StoreError, indexes::progress::OUTCOMES, prelude::*};

const CRAWLED: &str = "
    SELECT o.url, o.reason FROM sources s
    JOIN url_outcomes o ON o.host = split_part(s.scope, '/', 1) AND o.outcome = 'failed'
    WHERE s.index_number = $index_number AND NOT s.is_paid
      AND (o.url = s.url OR EXISTS (SELECT FROM frontier WHERE url = o.url AND index_number = $index_number))";

/// How many there are, and a run of them with their reasons, in the order of their text.
pub async fn list(
    conn: &mut Conn,
    index_number: i32,
    window: Window,
) -> Result<(i64, Vec<(String, String)>), StoreError> {
    let failures = sql!(
        "WITH failed AS (SELECT url, reason FROM ({OUTCOMES}) paid WHERE state = 'failed' UNION {CRAWLED})
         SELECT (SELECT count(*) FROM failed), coalesce(array_agg(url ORDER BY url), ARRAY[]::text[]),
                coalesce(array_agg(coalesce(reason, '') ORDER BY url), ARRAY[]::text[])
         FROM (SELECT * FROM failed ORDER BY url OFFSET $offset LIMIT $limit) run",
        index_number,
        offset = window.offset,
        limit = window.limit
    );
    let (total, urls, reasons): (i64, Vec<String>, Vec<String>) =
        failures.returning::<(BigInt, Array<Text>, Array<Text>)>().get_result(conn).await?;
    Ok((total, urls.into_iter().zip(reasons).collect()))
}
