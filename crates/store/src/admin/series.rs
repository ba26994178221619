//! Crawling over time.

use chrono::{DateTime, Duration, Utc};
use serde::Serialize;

use super::activity::{CHANGED, FAILED, SKIPPED};
use crate::{Conn, StoreError, prelude::*};

/// What happened in the period that starts `at`.
#[derive(Debug, Serialize, Queryable)]
pub struct Point {
    pub at: DateTime<Utc>,
    /// Fetches that found a new or a changed page.
    pub changed: i64,
    pub unchanged: i64,
    pub skipped: i64,
    pub failed: i64,
}

/// The last `points` periods of length `step`, oldest first. The last of them is still running.
pub async fn load(conn: &mut Conn, step: Duration, points: i32) -> Result<Vec<Point>, StoreError> {
    // Periods are counted from a Monday in UTC, in seconds, so that no time zone or clock change moves them.
    let periods = sql!(
        "WITH span AS (SELECT step, date_bin(step, now(), '2001-01-01Z') AS last
                       FROM make_interval(secs => $seconds::bigint) step)
         SELECT at, changed, fetches - changed - skipped - failed, skipped, failed
         FROM span, generate_series(last - step * ($points::integer - 1), last, step) at,
              LATERAL (SELECT count(*) AS fetches, count(*) FILTER (WHERE {CHANGED}) AS changed,
                              count(*) FILTER (WHERE {SKIPPED}) AS skipped, count(*) FILTER (WHERE {FAILED}) AS failed
                       FROM fetch_log WHERE fetched_at >= at AND fetched_at < at + step) fetched
         ORDER BY at", seconds = step.num_seconds(), points);
    Ok(periods.returning::<(Timestamptz, BigInt, BigInt, BigInt, BigInt)>().load(conn).await?)
}
