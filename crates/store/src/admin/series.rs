//! Crawling over time.

use chrono::{DateTime, Duration, Utc};
use serde::Serialize;

use super::activity::{CHANGED, FAILED, SKIPPED};
use crate::{Conn, StoreError, row, sql};

row! {
    /// What happened in the stretch of time that starts `at`.
    #[derive(Debug, Serialize)]
    pub struct Point {
        pub at: DateTime<Utc>,
        /// Fetches that found a new or a changed page.
        pub changed: i64,
        pub unchanged: i64,
        pub skipped: i64,
        pub failed: i64,
    }
}

/// The last `points` stretches of length `step`, oldest first. The last of them is still running.
pub async fn load(conn: &mut Conn, step: Duration, points: i32) -> Result<Vec<Point>, StoreError> {
    // Stretches are counted from a Monday in UTC, in seconds, so that no time zone or clock change moves them.
    sql(format!(
        "WITH span AS (SELECT date_bin($1 * interval '1 second', now(), '2001-01-01Z') AS last, $1 * interval '1 second' AS step)
         SELECT at, changed, fetches - changed - skipped - failed AS unchanged, skipped, failed
         FROM span, generate_series(last - step * ($2 - 1), last, step) at,
              LATERAL (SELECT count(*) AS fetches, count(*) FILTER (WHERE {CHANGED}) AS changed,
                              count(*) FILTER (WHERE {SKIPPED}) AS skipped, count(*) FILTER (WHERE {FAILED}) AS failed
                       FROM fetch_log WHERE fetched_at >= at AND fetched_at < at + step) fetched
         ORDER BY at"
    ))
    .bind(step.num_seconds())
    .bind(points)
    .all(conn)
    .await
}
