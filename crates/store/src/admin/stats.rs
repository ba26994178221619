//! Totals for the whole store.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::activity::{FAILED, SKIPPED};
use crate::{Conn, StoreError, prelude::*};

/// Hosts beyond the largest this many are counted and not listed.
const MOST_HOSTS: i64 = 1000;

/// The totals, and how the documents divide by host and by procedure.
#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub totals: Totals,
    /// Largest first.
    pub hosts: Vec<Host>,
    pub protocols: Vec<Protocol>,
}

/// Counts from one instant.
#[derive(Debug, Serialize, QueryableByName)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    /// Withdrawn ones included.
    #[diesel(sql_type = BigInt)]
    pub documents: i64,
    #[diesel(sql_type = BigInt)]
    pub embedded: i64,
    /// Documents that are withdrawn from search.
    #[diesel(sql_type = BigInt)]
    pub unindexed: i64,
    #[diesel(sql_type = BigInt)]
    pub host_count: i64,
    /// Documents in search whose current snapshot is attested.
    #[diesel(sql_type = BigInt)]
    pub attested: i64,
    #[diesel(sql_type = BigInt)]
    pub chunks: i64,
    #[diesel(sql_type = BigInt)]
    pub fetches: i64,
    #[diesel(sql_type = BigInt)]
    pub skipped: i64,
    #[diesel(sql_type = BigInt)]
    pub failed: i64,
    #[diesel(sql_type = Nullable<Timestamptz>)]
    pub first_fetched_at: Option<DateTime<Utc>>,
    #[diesel(sql_type = Nullable<Timestamptz>)]
    pub last_fetched_at: Option<DateTime<Utc>>,
}

/// A host, and how many documents came from it.
#[derive(Debug, Serialize, Queryable)]
pub struct Host {
    pub host: String,
    pub documents: i64,
}

/// A hashing procedure, and how many documents' current snapshots it made.
#[derive(Debug, Serialize, Queryable)]
#[serde(rename_all = "camelCase")]
pub struct Protocol {
    pub protocol: String,
    pub protocol_version: i16,
    pub documents: i64,
}

/// Counts what the store holds.
pub async fn load(conn: &mut Conn) -> Result<Stats, StoreError> {
    let totals = sql!(
        "SELECT count(*) AS documents,
                (SELECT count(*) FROM documents JOIN embedded_pages USING (snapshot_id)
                 WHERE withdrawn_at IS NULL AND id NOT IN (TABLE manual_pages)) AS embedded,
                count(withdrawn_at) AS unindexed,
                count(DISTINCT host) AS host_count,
                (SELECT count(*) FROM documents JOIN attestations USING (snapshot_id)
                 WHERE state = 'confirmed' AND withdrawn_at IS NULL) AS attested,
                (SELECT coalesce(sum(chunk_count), 0) FROM chunked_pages
                 WHERE document_id NOT IN (TABLE manual_pages)) AS chunks,
                (SELECT count(*) FROM fetch_log) AS fetches,
                (SELECT count(*) FROM fetch_log WHERE {SKIPPED}) AS skipped,
                (SELECT count(*) FROM fetch_log WHERE {FAILED}) AS failed,
                (SELECT min(fetched_at) FROM fetch_log) AS first_fetched_at,
                (SELECT max(fetched_at) FROM fetch_log) AS last_fetched_at
         FROM documents WHERE id NOT IN (TABLE manual_pages)"
    );
    let hosts = sql!(
        "SELECT host, count(*) FROM documents WHERE id NOT IN (TABLE manual_pages)
         GROUP BY host ORDER BY 2 DESC, 1 LIMIT {MOST_HOSTS}"
    );
    let protocols = sql!("SELECT protocol, protocol_version, count(*) FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
         WHERE d.id NOT IN (TABLE manual_pages) GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2");
    Ok(Stats {
        totals: totals.get_result(conn).await?,
        hosts: hosts.returning::<(Text, BigInt)>().load(conn).await?,
        protocols: protocols.returning::<(Text, SmallInt, BigInt)>().load(conn).await?,
    })
}
