//! The queue of URLs that buyers are owed, as workers see it.
//!
//! A URL is owed while it is pending, or failed with `will_retry`. Every index that is owed a URL gets the
//! result of one fetch.

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Conn, StoreError, row, sql, url_leases::leasing};

row! {
    /// What one index is owed on one host.
    #[derive(Debug, Clone)]
    pub struct Backlog {
        pub host: String,
        /// The index's owner.
        pub buyer: String,
        /// Until a URL is both due and not leased. Zero or less: now.
        pub seconds_to_next: f64,
        /// Until a pending URL is due, leased or not.
        pub seconds_to_pending: Option<f64>,
        pub pending: i64,
    }
}

row! {
    /// A leased URL.
    #[derive(Debug, Clone)]
    pub struct Claim {
        pub url: String,
        /// Where to take up a redirect that had to wait.
        pub next_hop: Option<String>,
        /// Whether any buyer wants it fetched even if it is stored.
        pub refresh: bool,
        pub attempts: i16,
        /// A refresh that is asked for after this needs another fetch.
        pub claimed_at: DateTime<Utc>,
    }
}

/// How often, and how soon, a URL is tried again.
#[derive(Debug, Clone)]
pub struct Retries {
    /// The attempt whose failure is reported to the buyer.
    pub reported_at: i16,
    /// The wait after each attempt but the last.
    pub waits: Vec<Duration>,
}

/// What one index, or each, is owed on each host. Those that have waited longest come first.
pub async fn backlog(conn: &mut Conn, index_number: Option<i32>) -> Result<Vec<Backlog>, StoreError> {
    sql("SELECT host, (SELECT owner FROM indexes WHERE number = p.index_number) AS buyer,
                extract(epoch FROM min(greatest(due_at, (SELECT expires_at FROM url_leases WHERE url = p.url))) - now())::float8
                    AS seconds_to_next,
                extract(epoch FROM min(due_at) FILTER (WHERE state = 'pending') - now())::float8 AS seconds_to_pending,
                count(*) FILTER (WHERE state = 'pending') AS pending
         FROM paid_urls p
         WHERE (state = 'pending' OR will_retry) AND index_number = coalesce($1, index_number)
         GROUP BY host, index_number ORDER BY seconds_to_next")
    .bind(index_number)
    .all(conn)
    .await
}

/// Leases the host's next URL that is due.
pub async fn claim(
    conn: &mut Conn,
    holder: Uuid,
    host: &str,
    index_number: Option<i32>,
) -> Result<Option<Claim>, StoreError> {
    sql(leasing!(
        "SELECT url, next_hop, attempts FROM paid_urls p
         WHERE (state = 'pending' OR will_retry) AND host = $2 AND due_at <= now()
           AND index_number = coalesce($3, index_number)
           AND (SELECT expires_at >= now() FROM url_leases WHERE url = p.url) IS NOT TRUE
         ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED",
        "SELECT wanted.*, now() AS claimed_at,
                EXISTS (SELECT FROM paid_urls p WHERE p.url = wanted.url AND (state = 'pending' OR will_retry) AND refresh)
                    AS refresh
         FROM wanted JOIN leased USING (url)"
    ))
    .bind(holder)
    .bind(host)
    .bind(index_number)
    .optional(conn)
    .await
}

/// Keeps the indexes that are owed the URL from being deleted until the transaction ends. Call it first:
/// a deletion locks an index before its rows, and the other order could deadlock with it.
pub async fn hold_indexes(conn: &mut Conn, url: &str) -> Result<(), StoreError> {
    sql("SELECT FROM indexes
         WHERE number IN (SELECT index_number FROM paid_urls WHERE url = $1 AND (state = 'pending' OR will_retry))
         ORDER BY number FOR KEY SHARE")
    .bind(url)
    .execute(conn)
    .await
    .map(drop)
}

/// Adds the document to every index that is owed the URL. Unless it was `fetched` for this claim, it does
/// not satisfy a refresh.
pub async fn deliver(
    conn: &mut Conn,
    claim: &Claim,
    document_id: i64,
    fetched: bool,
) -> Result<(), StoreError> {
    sql("WITH delivered AS (
             UPDATE paid_urls SET state = 'stored', document_id = $3, reason = NULL, refresh = false,
                                  will_retry = false, next_hop = NULL
             WHERE url = $1 AND (state = 'pending' OR will_retry) AND (NOT refresh OR $4 AND requested_at <= $2)
             RETURNING index_number)
         INSERT INTO memberships (index_number, document_id)
         SELECT index_number, $3 FROM delivered ON CONFLICT DO NOTHING")
    .bind(&claim.url)
    .bind(claim.claimed_at)
    .bind(document_id)
    .bind(fetched)
    .execute(conn)
    .await
    .map(drop)
}

/// Reports the URL as failed for good.
pub async fn fail(conn: &mut Conn, claim: &Claim, reason: &str) -> Result<(), StoreError> {
    sql("UPDATE paid_urls SET state = 'failed', reason = $3, attempts = attempts + 1, will_retry = false, next_hop = NULL
         WHERE url = $1 AND (state = 'pending' OR will_retry) AND (NOT refresh OR requested_at <= $2)")
    .bind(&claim.url)
    .bind(claim.claimed_at)
    .bind(reason)
    .execute(conn)
    .await
    .map(drop)
}

/// Sets the row after its `$attempts`-th failure, given `$2` the reason, and `$3` and `$4` the [`Retries`].
macro_rules! after_failure {
    ($attempts:literal, $rows:literal) => {
        concat!(
            "UPDATE paid_urls SET reason = $2, next_hop = $5, (attempts, state, will_retry, due_at) = (
                 SELECT n, CASE WHEN n < $3 THEN 'pending' ELSE 'failed' END, n BETWEEN $3 AND cardinality($4),
                        now() + make_interval(secs => coalesce($4[n], 0))
                 FROM (SELECT ",
            $attempts,
            ") attempt (n))
             WHERE (state = 'pending' OR will_retry) AND ",
            $rows
        )
    };
}

/// Counts an attempt that failed for a passing cause, and sets the time of the next.
pub async fn retry(
    conn: &mut Conn,
    url: &str,
    reason: &str,
    retries: &Retries,
    next_hop: Option<&str>,
) -> Result<(), StoreError> {
    count_failure(conn, after_failure!("attempts + 1", "url = $1"), url, reason, retries, next_hop)
        .await
        .map(drop)
}

/// Reports all of a host's URLs as failed, to be retried later, and returns how many there are.
pub async fn retry_host(
    conn: &mut Conn,
    host: &str,
    reason: &str,
    retries: &Retries,
) -> Result<usize, StoreError> {
    let statement = after_failure!("greatest(attempts + 1, $3)", "host = $1");
    count_failure(conn, statement, host, reason, retries, None).await
}

async fn count_failure(
    conn: &mut Conn,
    statement: &'static str,
    key: &str,
    reason: &str,
    retries: &Retries,
    next_hop: Option<&str>,
) -> Result<usize, StoreError> {
    let waits: Vec<f64> = retries.waits.iter().map(Duration::as_secs_f64).collect();
    sql(statement)
        .bind(key)
        .bind(reason)
        .bind(retries.reported_at)
        .bind(waits)
        .bind(next_hop)
        .execute(conn)
        .await
}

/// Makes the URL wait, and with it all that is owed on `host`, at no cost in attempts.
pub async fn postpone(
    conn: &mut Conn,
    url: &str,
    host: &str,
    wait: Duration,
    reason: &str,
) -> Result<(), StoreError> {
    sql("UPDATE paid_urls SET due_at = greatest(due_at, now() + make_interval(secs => $3)),
                              reason = CASE WHEN state = 'pending' THEN $4 ELSE reason END
         WHERE (state = 'pending' OR will_retry) AND (url = $1 OR host = $2)")
    .bind(url)
    .bind(host)
    .bind(wait.as_secs_f64())
    .bind(reason)
    .execute(conn)
    .await
    .map(drop)
}
