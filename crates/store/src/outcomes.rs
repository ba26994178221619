//! What last became of each URL that was considered, even with no request. It is for the operator's eyes: a buyer
//! is shown only the URLs that their own index asked for.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Conn, StoreError, columns::column, prelude::*, schema::url_outcomes, text_enum};

text_enum! {
    /// A URL gave a page, led to one elsewhere, was passed over by rule, or went wrong.
    pub enum Kind { Stored = "stored", Moved = "moved", Skipped = "skipped", Failed = "failed" }
}

/// What became of a URL.
#[derive(Debug, Clone, Serialize, Queryable, Selectable)]
#[diesel(table_name = url_outcomes)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub url: String,
    pub outcome: Kind,
    /// In words. A stored page has one only if its capture alone might not give its links.
    pub reason: Option<String>,
    /// Where its redirects led.
    pub moved_to: Option<String>,
    pub decided_at: DateTime<Utc>,
}

impl Outcome {
    /// One that is decided now.
    pub fn new(url: impl Into<String>, outcome: Kind, reason: Option<String>) -> Self {
        Self { url: url.into(), outcome, reason, moved_to: None, decided_at: Utc::now() }
    }
}

/// Replaces what was known of these URLs. Of several outcomes for one URL, the last counts.
pub async fn record(conn: &mut Conn, outcomes: &[Outcome]) -> Result<(), StoreError> {
    write(conn, outcomes, true).await
}

/// Records the outcomes of URLs that have none. That one crawl passed a URL over must not hide what another found.
pub async fn record_if_unknown(conn: &mut Conn, outcomes: &[Outcome]) -> Result<(), StoreError> {
    write(conn, outcomes, false).await
}

/// Notes that the pages at these URLs were not modified, so that what was known of them when they were stored holds.
/// If another outcome has replaced that, a reason stands in for any that was lost.
pub async fn confirm(conn: &mut Conn, urls: &[&str]) -> Result<(), StoreError> {
    if urls.is_empty() {
        return Ok(());
    }
    sql!(
        "UPDATE url_outcomes SET outcome = 'stored', moved_to = NULL, decided_at = now(),
             reason = CASE WHEN outcome = 'stored' THEN reason ELSE 'not modified, after a check that did not reach it' END
         WHERE url = ANY ($urls)",
        urls,
    )
    .execute(conn)
    .await?;
    Ok(())
}

async fn write(conn: &mut Conn, outcomes: &[Outcome], replaces: bool) -> Result<(), StoreError> {
    if outcomes.is_empty() {
        return Ok(());
    }
    sql!(
        "INSERT INTO url_outcomes (url, outcome, reason, moved_to, decided_at)
         SELECT DISTINCT ON (url) url, outcome, reason, moved_to, decided_at
         FROM unnest($urls::text[], $kinds::text[], $reasons::text[], $targets::text[], $times::timestamptz[])
              WITH ORDINALITY o (url, outcome, reason, moved_to, decided_at, n)
         WHERE $replaces OR NOT EXISTS (SELECT FROM url_outcomes WHERE url = o.url OFFSET 0)
         ORDER BY url, n DESC
         ON CONFLICT (url) DO UPDATE
         SET outcome = excluded.outcome, reason = excluded.reason, moved_to = excluded.moved_to,
             decided_at = excluded.decided_at
         WHERE $replaces",
        urls = column(outcomes, |one| one.url.as_str()),
        kinds = column(outcomes, |one| one.outcome),
        reasons = column(outcomes, |one| one.reason.as_deref()),
        targets = column(outcomes, |one| one.moved_to.as_deref()),
        times = column(outcomes, |one| one.decided_at),
        replaces,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// What became of the URL, if it was ever considered. Give it without a fragment.
pub async fn of_url(conn: &mut Conn, url: &str) -> Result<Option<Outcome>, StoreError> {
    Ok(url_outcomes::table.find(url).select(Outcome::as_select()).get_result(conn).await.optional()?)
}
