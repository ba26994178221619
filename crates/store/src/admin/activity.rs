//! The log of fetches.

use chrono::{DateTime, Utc};
use diesel::dsl::sql;
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Conn, StoreError,
    prelude::*,
    schema::{fetch_log, memberships, paid_urls},
};

// The indexes of migration 0006 have these conditions.
pub(super) const FAILED: &str = "error IS NOT NULL AND skipped_reason IS NULL";
pub(super) const SKIPPED: &str = "skipped_reason IS NOT NULL";
pub(super) const CHANGED: &str = "content_changed";
/// As migration 0025 indexes it.
const HOST: &str = "split_part(fetch_log.url, '/', 3)";

/// Which fetches to list.
#[derive(Debug, Default)]
pub struct Selection<'a> {
    pub filter: Filter,
    /// Only those with a lower id.
    pub before: Option<i64>,
    /// In lower case, with its port if it has one.
    pub host: Option<&'a str>,
    /// As it was asked for.
    pub url: Option<&'a str>,
    /// Those of its pages and its paid URLs, and those under its sources that gave no page.
    pub index_number: Option<i32>,
    pub document_id: Option<i64>,
}

/// The outcome that listed fetches must have had.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Failed,
    Skipped,
    Changed,
}

/// One request for a page.
#[derive(Debug, Serialize, Queryable, Selectable)]
#[diesel(table_name = fetch_log)]
pub struct Fetch {
    pub id: i64,
    pub url: String,
    /// Where redirects led, if anywhere.
    pub final_url: Option<String>,
    pub document_id: Option<i64>,
    pub http_status: Option<i16>,
    #[serde(serialize_with = "as_hex")]
    pub raw_hash: Option<Vec<u8>>,
    #[serde(serialize_with = "as_hex")]
    pub content_hash: Option<Vec<u8>>,
    pub content_changed: bool,
    pub skipped_reason: Option<String>,
    pub error: Option<String>,
    pub fetched_at: DateTime<Utc>,
}

fn as_hex<S: Serializer>(hash: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    hash.as_ref().map(hex::encode).serialize(serializer)
}

/// The newest of the fetches that `selection` picks.
pub async fn list(conn: &mut Conn, selection: &Selection<'_>, limit: i64) -> Result<Vec<Fetch>, StoreError> {
    let earlier = fetch_log::table.filter(fetch_log::id.lt(selection.before.unwrap_or(i64::MAX)));
    let mut query =
        earlier.select(Fetch::as_select()).into_boxed().filter(sql::<Bool>(match selection.filter {
            Filter::All => "true",
            Filter::Failed => FAILED,
            Filter::Skipped => SKIPPED,
            Filter::Changed => CHANGED,
        }));
    if let Some(host) = selection.host {
        query = query.filter(sql::<Text>(HOST).eq(host));
    }
    if let Some(url) = selection.url {
        query = query.filter(fetch_log::url.eq(url));
    }
    if let Some(id) = selection.document_id {
        query = query.filter(fetch_log::document_id.eq(id));
    }
    if let Some(number) = selection.index_number {
        let held = memberships::table.filter(memberships::index_number.eq(number));
        let paid = paid_urls::table.filter(paid_urls::index_number.eq(number));
        let is_under_source = sql::<Bool>(
            "EXISTS (SELECT FROM sources s
                     WHERE starts_with(substr(fetch_log.url, strpos(fetch_log.url, '//') + 2), s.scope)
                       AND s.index_number = ",
        );
        query = query.filter(
            fetch_log::document_id
                .eq_any(held.select(memberships::document_id.nullable()))
                .or(fetch_log::url.eq_any(paid.select(paid_urls::url)))
                .or(fetch_log::document_id
                    .is_null()
                    .and(is_under_source.bind::<Integer, _>(number).sql(")"))),
        );
    }
    Ok(query.order(fetch_log::id.desc()).limit(limit).load(conn).await?)
}
