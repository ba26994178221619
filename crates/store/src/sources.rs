//! Sources: what to crawl, how often, and for which index.
//!
//! An operator's index has one source for each host or folder. A buyer's has one for each site that was ordered.
//! A transaction that also touches the index's balance does that first, as the crawl does.

pub mod deliveries;
pub mod runs;
pub mod summary;

use chrono::{DateTime, TimeDelta, Utc};
use diesel::dsl::now;
use url::Url;

use crate::{
    Conn, StoreError,
    prelude::*,
    schema::{forgotten_patterns, sources},
};

/// A row of `sources`. Its migration explains the columns.
#[derive(Debug, Clone, Queryable, QueryableByName, Selectable)]
#[diesel(table_name = sources)]
pub struct Source {
    pub id: i64,
    pub index_number: i32,
    pub url: String,
    pub more_urls: Vec<String>,
    pub is_paid: bool,
    pub is_inferred: bool,
    pub landed_url: Option<String>,
    pub scope: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub max_pages: Option<i32>,
    pub pages_brought: i32,
    pub unbilled_checks: i32,
    pub render: bool,
    pub login_setting: Option<String>,
    pub refresh_every: Option<TimeDelta>,
    /// It has work left, or is running, while this is past.
    pub due_at: Option<DateTime<Utc>>,
    pub round_began_at: Option<DateTime<Utc>>,
    pub failed_runs: i16,
    pub last_run_at: Option<DateTime<Utc>>,
    pub stop_reason: Option<String>,
}

/// What an operator or a buyer chooses about a source.
#[derive(Debug, Clone)]
pub struct NewSource {
    pub index_number: i32,
    pub url: Url,
    pub more_urls: Vec<String>,
    pub is_paid: bool,
    pub is_inferred: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub max_pages: Option<i32>,
    pub render: bool,
    pub login_setting: Option<String>,
    pub refresh_every: Option<TimeDelta>,
}

impl NewSource {
    /// An operator's, with nothing chosen.
    pub fn new(index_number: i32, url: Url) -> Self {
        Self {
            index_number,
            url,
            more_urls: Vec::new(),
            is_paid: false,
            is_inferred: false,
            include: Vec::new(),
            exclude: Vec::new(),
            max_pages: None,
            render: false,
            login_setting: None,
            refresh_every: None,
        }
    }
}

/// The [`Source::scope`] of an operator's source: the URL's whole host, or its folder. A buyer's is narrowed when it
/// first runs.
pub fn scope_of(url: &Url) -> String {
    let folder = if url.scheme() == "file" { url.path().trim_end_matches('/') } else { "" };
    format!("{}{folder}/", url.authority())
}

/// Saves a source. An operator's replaces the one that the index has for that host or folder.
///
/// A buyer's falls due at once. If the index has it already, `max_pages` is added to what it had, and it keeps its
/// schedule unless a new one is given.
pub async fn save(conn: &mut Conn, new: &NewSource) -> Result<Source, StoreError> {
    let (index_number, url, scope) = (new.index_number, new.url.as_str(), scope_of(&new.url));
    // A source that is running gets a new `due_at`, which makes its worker start it again on the new terms.
    let save = match new.is_paid {
        true => sql!(
            "INSERT INTO sources AS s (index_number, url, scope, is_paid, max_pages, refresh_every, due_at)
             VALUES ($index_number, $url, $scope, true, $max_pages, $every, now())
             ON CONFLICT (index_number, url) WHERE is_paid DO UPDATE
             SET max_pages = s.max_pages + coalesce(excluded.max_pages, 0), due_at = now(), failed_runs = 0,
                 refresh_every = coalesce(excluded.refresh_every, s.refresh_every), stop_reason = NULL
             RETURNING *",
            index_number,
            url,
            scope,
            max_pages = new.max_pages,
            every = new.refresh_every,
        ),
        false => sql!(
            "INSERT INTO sources AS s (index_number, url, scope, more_urls, include, exclude, render, login_setting,
                                       is_inferred, refresh_every, due_at)
             VALUES ($index_number, $url, $scope, $more_urls, $include, $exclude, $render, $login_setting,
                     $is_inferred, $every, now() + $every)
             ON CONFLICT (index_number, scope) WHERE NOT is_paid DO UPDATE
             SET url = excluded.url, more_urls = excluded.more_urls, include = excluded.include,
                 exclude = excluded.exclude, render = excluded.render, login_setting = excluded.login_setting,
                 refresh_every = excluded.refresh_every, is_inferred = excluded.is_inferred,
                 due_at = CASE WHEN s.refresh_every = excluded.refresh_every THEN greatest(s.due_at, now()) ELSE excluded.due_at END
             RETURNING *",
            index_number,
            url,
            scope,
            more_urls = &new.more_urls,
            include = &new.include,
            exclude = &new.exclude,
            render = new.render,
            is_inferred = new.is_inferred,
            login_setting = new.login_setting.as_deref(),
            every = new.refresh_every,
        ),
    };
    Ok(save.get_result(conn).await?)
}

/// Every source, by index and then oldest first.
pub async fn list(conn: &mut Conn) -> Result<Vec<Source>, StoreError> {
    let all = sources::table.order((sources::index_number, sources::id));
    Ok(all.select(Source::as_select()).load(conn).await?)
}

/// An index's sources, oldest first.
pub async fn of_index(conn: &mut Conn, index_number: i32) -> Result<Vec<Source>, StoreError> {
    let own = sources::table.filter(sources::index_number.eq(index_number)).order(sources::id);
    Ok(own.select(Source::as_select()).load(conn).await?)
}

/// Has a worker begin a round of checks of each of the index's paid sources now. Returns how many those are.
pub async fn make_due(conn: &mut Conn, index_number: i32) -> Result<usize, StoreError> {
    let paid = sources::table.filter(sources::index_number.eq(index_number).and(sources::is_paid));
    let anew =
        (sources::is_midway.eq(false), sources::failed_runs.eq(0), sources::stop_reason.eq(None::<String>));
    Ok(diesel::update(paid).set((sources::due_at.eq(now), anew)).execute(conn).await?)
}

/// After the index's balance has grown, has its paid sources that had stopped go on from where they were. Each may
/// bring `more_pages` more: give 0 if the pages were bought for one site, which [`save`] allows for.
pub async fn resume(conn: &mut Conn, index_number: i32, more_pages: i32) -> Result<(), StoreError> {
    // One that is running gets a new `due_at` too, which makes its worker start it again with the new balance.
    sql!(
        "UPDATE sources
         SET max_pages = max_pages + $more_pages, failed_runs = 0, stop_reason = NULL,
             is_midway = is_midway OR stop_reason IS NOT NULL AND (due_at <= now()) IS NOT TRUE,
             due_at = CASE WHEN stop_reason IS NOT NULL OR due_at <= now() THEN now() ELSE due_at END
         WHERE index_number = $index_number AND is_paid",
        index_number,
        more_pages,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Changes how often the index's paid sources are checked, counting from their last round.
pub async fn schedule(
    conn: &mut Conn,
    index_number: i32,
    every: Option<TimeDelta>,
) -> Result<(), StoreError> {
    sql!(
        "UPDATE sources SET refresh_every = $every,
                due_at = CASE WHEN is_midway OR due_at <= now() THEN due_at ELSE round_began_at + $every END
         WHERE index_number = $index_number AND is_paid",
        index_number,
        every,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Deletes a source. Its pages stay, and its patterns are kept for [`anew`].
pub async fn forget(conn: &mut Conn, id: i64) -> Result<(), StoreError> {
    sql!(
        "WITH gone AS (DELETE FROM sources WHERE id = $id RETURNING index_number, scope, include, exclude)
         INSERT INTO forgotten_patterns SELECT * FROM gone
         ON CONFLICT (index_number, scope) DO UPDATE SET include = excluded.include, exclude = excluded.exclude",
        id
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// An operator's source for a host or folder that has none, with the patterns that it had before it was forgotten.
pub async fn anew(conn: &mut Conn, index_number: i32, url: Url) -> Result<NewSource, StoreError> {
    let patterns: Option<(Vec<String>, Vec<String>)> = forgotten_patterns::table
        .find((index_number, scope_of(&url)))
        .select((forgotten_patterns::include, forgotten_patterns::exclude))
        .get_result(conn)
        .await
        .optional()?;
    let (include, exclude) = patterns.unwrap_or_default();
    Ok(NewSource { include, exclude, ..NewSource::new(index_number, url) })
}
