//! The queue of URLs that buyers have ordered, as workers see it.
//!
//! A URL is queued while it is pending, or has `will_retry`. That marks one that was reported as failed and is
//! still being tried, or a stored one that is to be fetched again at no charge. A buyer never sees the latter fail.
//! Every index that has a URL queued gets the result of one fetch.

use std::time::Duration;

use chrono::{DateTime, Utc};
use url::Url;
use uuid::Uuid;

use crate::{Conn, StoreError, prelude::*, url_leases::LEASE_WANTED};

/// As the queue's partial indexes have it.
const QUEUED: &str = "(state = 'pending' OR will_retry)";

/// What one index has queued on one host.
#[derive(Debug, Clone, Queryable)]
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

/// A leased URL.
#[derive(Debug, Clone, Queryable)]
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

/// How often, and how soon, a URL is tried again.
#[derive(Debug, Clone)]
pub struct Retries {
    /// The attempt whose failure is reported to the buyer.
    pub reported_at: i16,
    /// The wait after each attempt but the last.
    pub waits: Vec<Duration>,
}

/// Which indexes hold a page, apart from those that are paying for it to be fetched.
#[derive(Debug, Clone, Copy, Queryable)]
pub struct OtherHolders {
    pub any: bool,
    /// One of them is the operator's.
    pub operators: bool,
}

/// What one index, or each, has queued on each host. Those that have waited longest come first.
pub async fn backlog(conn: &mut Conn, index_number: Option<i32>) -> Result<Vec<Backlog>, StoreError> {
    let backlog = sql!(
        "SELECT host, (SELECT owner FROM indexes WHERE number = p.index_number),
                extract(epoch FROM min(greatest(due_at, (SELECT expires_at FROM url_leases WHERE url = p.url))) - now())::float8
                    AS seconds_to_next,
                extract(epoch FROM min(due_at) FILTER (WHERE state = 'pending') - now())::float8,
                count(*) FILTER (WHERE state = 'pending')
         FROM paid_urls p
         WHERE {QUEUED} AND index_number = coalesce($index_number, index_number)
         GROUP BY host, index_number ORDER BY seconds_to_next",
        index_number,
    );
    Ok(backlog.returning::<(Text, Text, Double, Nullable<Double>, BigInt)>().load(conn).await?)
}

/// Leases up to `count` of the host's URLs that are due. Those that a buyer is waiting for come first.
pub async fn claim(
    conn: &mut Conn,
    holder: Uuid,
    host: &str,
    index_number: Option<i32>,
    count: usize,
) -> Result<Vec<Claim>, StoreError> {
    let claim = sql!(
        "WITH due AS (
             SELECT url, next_hop, attempts, will_retry, due_at FROM paid_urls p
             WHERE {QUEUED} AND host = $host AND due_at <= now() AND index_number = coalesce($index_number, index_number)
               AND (SELECT expires_at >= now() FROM url_leases WHERE url = p.url) IS NOT TRUE
             ORDER BY will_retry, due_at LIMIT $count FOR UPDATE SKIP LOCKED),
         wanted AS (SELECT DISTINCT ON (url) * FROM due ORDER BY url, will_retry, due_at),
         leased AS ({LEASE_WANTED})
         SELECT url, next_hop, EXISTS (SELECT FROM paid_urls p WHERE p.url = wanted.url AND {QUEUED} AND refresh), attempts, now()
         FROM wanted JOIN leased USING (url) ORDER BY will_retry, due_at, url",
        holder,
        host,
        index_number,
        count = count as i64,
    );
    Ok(claim.returning::<(Text, Nullable<Text>, Bool, SmallInt, Timestamptz)>().load(conn).await?)
}

/// Keeps the indexes that have the URLs queued from being deleted until the transaction ends. Call it first:
/// a deletion locks an index before its rows, and the other order could deadlock with it.
pub async fn lock_indexes(conn: &mut Conn, urls: &[&str]) -> Result<(), StoreError> {
    sql!(
        "SELECT FROM indexes WHERE number IN (SELECT index_number FROM paid_urls WHERE url = ANY ($urls) AND {QUEUED})
         ORDER BY number FOR KEY SHARE",
        urls,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Who else holds the page at `page_url`, which a fetch of `paid_url` has reached. `site_index` is the index
/// whose site that URL is part of, if it was not ordered by itself.
pub async fn other_holders(
    conn: &mut Conn,
    page_url: &Url,
    paid_url: &Url,
    site_index: Option<i32>,
) -> Result<OtherHolders, StoreError> {
    let holders = sql!(
        "SELECT count(*) > 0, coalesce(bool_or(i.is_operators), false)
         FROM documents d JOIN memberships m ON m.document_id = d.id JOIN indexes i ON i.number = m.index_number
         WHERE d.url = $page_url AND i.number IS DISTINCT FROM $site_index AND NOT EXISTS (
             SELECT FROM paid_urls WHERE index_number = i.number AND url = $paid_url AND {QUEUED} AND state <> 'stored')",
        page_url = page_url.as_str(),
        paid_url = paid_url.as_str(),
        site_index,
    );
    Ok(holders.returning::<(Bool, Bool)>().get_result(conn).await?)
}

/// Adds the document to every index that has the URL queued. Unless it was `fetched` for this claim, it does
/// not satisfy a refresh.
pub async fn deliver(
    conn: &mut Conn,
    claim: &Claim,
    document_id: i64,
    fetched: bool,
) -> Result<(), StoreError> {
    sql!(
        "WITH delivered AS (
             UPDATE paid_urls SET state = 'stored', document_id = $document_id, reason = NULL, refresh = false,
                                  will_retry = false, next_hop = NULL
             WHERE url = $url AND {QUEUED} AND (NOT refresh OR $fetched AND requested_at <= $claimed_at)
             RETURNING index_number)
         INSERT INTO memberships (index_number, document_id)
         SELECT index_number, $document_id FROM delivered ON CONFLICT DO NOTHING",
        url = &claim.url,
        claimed_at = claim.claimed_at,
        document_id,
        fetched,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Queues, at no charge, the stored URLs that lead to these documents.
pub async fn fetch_again(conn: &mut Conn, document_ids: &[i64]) -> Result<(), StoreError> {
    sql!(
        "UPDATE paid_urls SET will_retry = true, attempts = 0, due_at = now()
         WHERE index_number = ANY (ARRAY(SELECT DISTINCT index_number FROM memberships WHERE document_id = ANY ($document_ids)))
           AND document_id = ANY ($document_ids) AND state = 'stored'",
        document_ids,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Stops trying the URL, and reports it as failed.
pub async fn fail(conn: &mut Conn, claim: &Claim, reason: &str) -> Result<(), StoreError> {
    sql!(
        "UPDATE paid_urls SET state = CASE state WHEN 'stored' THEN state ELSE 'failed' END,
                              reason = $reason, attempts = attempts + 1, will_retry = false, next_hop = NULL
         WHERE url = $url AND {QUEUED} AND (NOT refresh OR requested_at <= $claimed_at)",
        url = &claim.url,
        claimed_at = claim.claimed_at,
        reason,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Sets a row that has now failed `n` times, given the [`Retries`] as `$reported_at` and `$waits`.
const AFTER_FAILURE: &str = "reason = $reason, (attempts, state, will_retry, due_at) = (
    SELECT n, CASE WHEN state = 'stored' THEN state WHEN n < $reported_at THEN 'pending' ELSE 'failed' END,
           (state = 'stored' OR n >= $reported_at) AND n <= cardinality(waits),
           now() + make_interval(secs => coalesce(waits[n], 0))
    FROM CAST($waits AS float8[]) waits, greatest(attempts + 1, $at_least) n)";

/// Counts an attempt that failed for a transient cause, and sets the time of the next.
pub async fn retry(
    conn: &mut Conn,
    url: &str,
    reason: &str,
    retries: &Retries,
    next_hop: Option<&str>,
) -> Result<(), StoreError> {
    sql!(
        "UPDATE paid_urls SET next_hop = $next_hop, {AFTER_FAILURE} WHERE {QUEUED} AND url = $url",
        url,
        reason,
        next_hop,
        at_least = 1_i16,
        reported_at = retries.reported_at,
        waits = retries.seconds(),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Reports all of a host's URLs as failed, to be retried later, and returns them.
pub async fn retry_host(
    conn: &mut Conn,
    host: &str,
    reason: &str,
    retries: &Retries,
) -> Result<Vec<String>, StoreError> {
    let retry = sql!(
        "UPDATE paid_urls SET next_hop = NULL, {AFTER_FAILURE} WHERE {QUEUED} AND host = $host RETURNING url",
        host,
        reason,
        at_least = retries.reported_at,
        reported_at = retries.reported_at,
        waits = retries.seconds(),
    );
    Ok(retry.returning::<Text>().load(conn).await?)
}

impl Retries {
    fn seconds(&self) -> Vec<f64> {
        self.waits.iter().map(Duration::as_secs_f64).collect()
    }
}

/// Makes the URL wait, and with it all that is queued on `host`, at no cost in attempts.
pub async fn postpone(
    conn: &mut Conn,
    url: &str,
    host: &str,
    wait: Duration,
    reason: &str,
) -> Result<(), StoreError> {
    sql!(
        "UPDATE paid_urls SET due_at = greatest(due_at, now() + make_interval(secs => $seconds)),
                              reason = CASE WHEN state = 'pending' THEN $reason ELSE reason END
         WHERE {QUEUED} AND (url = $url OR host = $host)",
        url,
        host,
        reason,
        seconds = wait.as_secs_f64(),
    )
    .execute(conn)
    .await?;
    Ok(())
}
