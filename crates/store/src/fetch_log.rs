//! The append-only record of requests for pages.

use chrono::{DateTime, Utc};
use url::Url;

use crate::{Conn, StoreError, columns::column, prelude::*};

/// One request for a page, with any redirects that followed it.
#[derive(Debug, Clone)]
pub struct Fetch<'a> {
    pub url: &'a Url,
    /// Where redirects led, if anywhere.
    pub final_url: Option<&'a Url>,
    pub http_status: Option<i16>,
    pub raw_hash: Option<&'a [u8]>,
    pub content_hash: Option<&'a [u8]>,
    pub content_changed: bool,
    pub skipped_reason: Option<String>,
    pub error: Option<String>,
    pub fetched_at: DateTime<Utc>,
}

/// Adds the fetches, each to the history of the document where it landed, or else where it began.
pub async fn append(conn: &mut Conn, fetches: &[Fetch<'_>]) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO fetch_log (url, final_url, http_status, raw_hash, content_hash, content_changed,
                                skipped_reason, error, fetched_at, document_id)
         SELECT f.*, coalesce((SELECT id FROM documents WHERE url = f.landed),
                              (SELECT id FROM documents WHERE url = f.asked))
         FROM unnest($asked::text[], $landed::text[], $statuses::smallint[], $raw_hashes::bytea[], $content_hashes::bytea[],
                     $changed::boolean[], $skipped::text[], $errors::text[], $times::timestamptz[]) f (asked, landed)",
        asked = column(fetches, |fetch| fetch.url.as_str()),
        landed = column(fetches, |fetch| fetch.final_url.map(Url::as_str)),
        statuses = column(fetches, |fetch| fetch.http_status),
        raw_hashes = column(fetches, |fetch| fetch.raw_hash),
        content_hashes = column(fetches, |fetch| fetch.content_hash),
        changed = column(fetches, |fetch| fetch.content_changed),
        skipped = column(fetches, |fetch| fetch.skipped_reason.as_deref()),
        errors = column(fetches, |fetch| fetch.error.as_deref()),
        times = column(fetches, |fetch| fetch.fetched_at),
    )
    .execute(conn)
    .await?;
    Ok(())
}
