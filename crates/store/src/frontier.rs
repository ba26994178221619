//! Every URL that the operator's crawls know of, and which of them are queued.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Conn, StoreError, columns::column, row, sql, url_leases::leasing};

/// A URL that gave no page is asked for in this many runs, and after that only as it ages.
const MISSES_BEFORE_REST: i16 = 3;

/// A URL to know of.
#[derive(Debug, Clone)]
pub struct Found {
    pub url: String,
    pub depth: i32,
    pub is_markdown: bool,
    /// What it has in common with its markdown or HTML twin.
    pub twin_stem: String,
}

row! {
    /// A leased URL.
    #[derive(Debug, Clone)]
    pub struct Claim {
        pub url: String,
        pub depth: i32,
        /// Whether the page at this very URL is in search.
        pub is_stored: bool,
        /// Whether its twin is in search, and it is not.
        pub has_twin: bool,
        /// Given only if the frontier has the links of the version that they name.
        pub etag: Option<String>,
        pub last_modified: Option<String>,
    }
}

/// When a URL that leaves the queue should be asked for again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// It gave a definite answer: once that is old, or its sitemap says so.
    WhenStale,
    /// It gave no page, but might: in the next few runs.
    ForAWhile,
    /// Nothing was learnt: in the next run.
    NextRun,
}

/// A URL that leaves the queue.
#[derive(Debug, Clone)]
pub struct Visited {
    pub found: Found,
    pub next: Next,
    pub document_id: Option<i64>,
}

row! {
    /// Where a URL stands at the end of a run.
    #[derive(Debug, Clone)]
    pub struct Standing {
        pub url: String,
        pub is_queued: bool,
        pub is_stored: bool,
        pub checked_at: Option<DateTime<Utc>>,
    }
}

/// Queues those of the URLs that are new, at the back, in order.
pub async fn add(conn: &mut Conn, found: &[Found]) -> Result<usize, StoreError> {
    sql("INSERT INTO frontier (url, depth, is_markdown, twin_key, place)
         SELECT url, depth, is_markdown, hashtextextended(stem, 0), nextval('frontier_places')
         FROM unnest($1, $2, $3, $4) f (url, depth, is_markdown, stem) ON CONFLICT DO NOTHING")
    .bind(column(found, |one| one.url.as_str()))
    .bind(column(found, |one| one.depth))
    .bind(column(found, |one| one.is_markdown))
    .bind(column(found, |one| one.twin_stem.as_str()))
    .execute(conn)
    .await
}

/// Queues the host's URLs that are due: never answered, answered before `stale_before` or their `lastmod`,
/// withdrawn, or recently without a page. Those that are queued already keep their places.
pub async fn queue_due(conn: &mut Conn, host: &str, stale_before: DateTime<Utc>) -> Result<(), StoreError> {
    sql("UPDATE frontier SET place = due.place
         FROM (SELECT url, nextval('frontier_places') AS place
               FROM (SELECT url FROM frontier f
                     WHERE host = $1 AND place IS NULL
                       AND (checked_at IS NULL OR checked_at < greatest($2, lastmod) OR misses BETWEEN 1 AND $3 - 1
                            OR misses = 0 AND (SELECT withdrawn_at IS NOT NULL FROM documents WHERE id = f.document_id))
                     ORDER BY checked_at NULLS FIRST, depth FOR UPDATE SKIP LOCKED) oldest_first) due
         WHERE frontier.url = due.url")
    .bind(host)
    .bind(stale_before)
    .bind(MISSES_BEFORE_REST)
    .execute(conn)
    .await
    .map(drop)
}

/// Makes known URLs seeds: at depth 0, first in the queue if they are new or stale, and queued anyway
/// unless they lead to a stored page.
pub async fn promote_seeds(
    conn: &mut Conn,
    urls: &[&str],
    stale_before: DateTime<Utc>,
) -> Result<(), StoreError> {
    sql("UPDATE frontier f SET depth = 0, place = CASE
             WHEN checked_at IS NULL OR checked_at < $2 THEN n - cardinality($1) - 1
             WHEN place IS NULL AND NOT EXISTS (SELECT FROM documents WHERE id = f.document_id AND withdrawn_at IS NULL)
                 THEN nextval('frontier_places')
             ELSE place END
         FROM unnest($1) WITH ORDINALITY seed (url, n) WHERE f.url = seed.url")
    .bind(urls)
    .bind(stale_before)
    .execute(conn)
    .await
    .map(drop)
}

/// Takes a sitemap's dates, and queues the URLs that it says have changed: after their last check, or
/// since the sitemap was last read, as one that is rebuilt now and then says late. Returns how many.
pub async fn note_lastmod(
    conn: &mut Conn,
    dates: &[(&str, DateTime<Utc>)],
    run_began: DateTime<Utc>,
) -> Result<i64, StoreError> {
    sql("WITH newer AS (
             SELECT url, said, place IS NULL AND checked_at < $3 AND (checked_at < said OR lastmod IS NOT NULL) AS due
             FROM unnest($1, $2) dates (url, said) JOIN frontier USING (url)
             WHERE lastmod IS NULL OR lastmod < said),
         noted AS (
             UPDATE frontier f SET lastmod = said, place = CASE WHEN due THEN nextval('frontier_places') ELSE place END
             FROM newer WHERE f.url = newer.url RETURNING due)
         SELECT count(*) FILTER (WHERE due) FROM noted")
    .bind(column(dates, |date| date.0))
    .bind(column(dates, |date| date.1))
    .bind(run_began)
    .value(conn)
    .await
}

/// Ties known URLs, as markdown, to the pages that name them as their twins.
pub async fn mark_twins(conn: &mut Conn, twins: &[Found]) -> Result<(), StoreError> {
    sql("UPDATE frontier f SET is_markdown = true, twin_key = hashtextextended(stem, 0)
         FROM unnest($1, $2) twin (url, stem) WHERE f.url = twin.url")
    .bind(column(twins, |twin| twin.url.as_str()))
    .bind(column(twins, |twin| twin.twin_stem.as_str()))
    .execute(conn)
    .await
    .map(drop)
}

/// For each URL, whether it is known.
pub async fn knows(conn: &mut Conn, urls: &[&str]) -> Result<Vec<bool>, StoreError> {
    sql("SELECT EXISTS (SELECT FROM frontier f WHERE f.url = u.url) FROM unnest($1) WITH ORDINALITY u (url, n) ORDER BY n")
        .bind(urls)
        .values(conn)
        .await
}

/// How many known URLs are this one with a query, counted up to `limit`.
pub async fn query_variants(conn: &mut Conn, without_query: &str, limit: i64) -> Result<i64, StoreError> {
    // `@` is the character after `?`.
    sql("SELECT count(*) FROM (SELECT FROM frontier WHERE url >= $1 || '?' AND url < $1 || '@' LIMIT $2) variants")
        .bind(without_query)
        .bind(limit)
        .value(conn)
        .await
}

/// How many of the host's URLs are known, and how many of those are queued.
pub async fn size(conn: &mut Conn, host: &str) -> Result<(i64, i64), StoreError> {
    sql("SELECT count(*), count(place) FROM frontier WHERE host = $1").bind(host).one(conn).await
}

/// The next places and URLs in the host's queue of markdown, or of other pages.
pub async fn queued_after(
    conn: &mut Conn,
    host: &str,
    markdown: bool,
    place: i64,
) -> Result<Vec<(i64, String)>, StoreError> {
    sql("SELECT place, url FROM frontier WHERE host = $1 AND is_markdown = $2 AND place > $3 ORDER BY place LIMIT 256")
        .bind(host)
        .bind(markdown)
        .bind(place)
        .all(conn)
        .await
}

/// Leases those of the URLs that are still queued and that nobody else is fetching.
pub async fn claim(conn: &mut Conn, holder: Uuid, urls: &[String]) -> Result<Vec<Claim>, StoreError> {
    // Given `IS NOT NULL`, statistics from a time when nothing was queued would have it scan the queue's index.
    sql(leasing!(
        "SELECT * FROM frontier WHERE url = ANY ($2) AND num_nonnulls(place) = 1 FOR UPDATE SKIP LOCKED",
        "SELECT f.url, f.depth, d.id IS NOT NULL AS is_stored,
                CASE WHEN d.checked_at <= f.checked_at THEN d.etag END AS etag,
                CASE WHEN d.checked_at <= f.checked_at THEN d.last_modified END AS last_modified,
                d.id IS NULL AND EXISTS (
                    SELECT FROM frontier t
                    WHERE t.twin_key = f.twin_key AND t.is_markdown <> f.is_markdown AND t.document_id IS NOT NULL
                      AND (SELECT withdrawn_at IS NULL AND url <> f.url FROM documents WHERE id = t.document_id)
                ) AS has_twin
         FROM wanted f JOIN leased USING (url)
         LEFT JOIN documents d ON d.id = f.document_id AND d.url = f.url AND d.withdrawn_at IS NULL
         ORDER BY f.place"
    ))
    .bind(holder)
    .bind(urls)
    .all(conn)
    .await
}

/// Takes distinct URLs out of the queue, and adds any that a redirect reached first.
pub async fn settle(conn: &mut Conn, visited: &[Visited], at: DateTime<Utc>) -> Result<(), StoreError> {
    sql("INSERT INTO frontier AS f (url, depth, is_markdown, twin_key, document_id, checked_at, misses)
         SELECT url, depth, is_markdown, hashtextextended(stem, 0), document_id, checked_at, missed::integer
         FROM unnest($1, $2, $3, $4, $5, $6, $7) v (url, depth, is_markdown, stem, document_id, checked_at, missed)
         ON CONFLICT (url) DO UPDATE SET
             place = NULL,
             document_id = coalesce(excluded.document_id, f.document_id),
             checked_at = coalesce(excluded.checked_at, f.checked_at),
             misses = CASE WHEN excluded.misses = 0 OR excluded.checked_at IS NULL THEN excluded.misses
                           ELSE least(f.misses + 1, $8) END")
    .bind(column(visited, |one| one.found.url.as_str()))
    .bind(column(visited, |one| one.found.depth))
    .bind(column(visited, |one| one.found.is_markdown))
    .bind(column(visited, |one| one.found.twin_stem.as_str()))
    .bind(column(visited, |one| one.document_id))
    .bind(column(visited, |one| (one.next != Next::NextRun).then_some(at)))
    .bind(column(visited, |one| one.next != Next::WhenStale))
    .bind(MISSES_BEFORE_REST)
    .execute(conn)
    .await
    .map(drop)
}

/// Takes URLs out of the queue, and changes nothing else about them.
pub async fn dequeue(conn: &mut Conn, urls: &[&str]) -> Result<(), StoreError> {
    sql("UPDATE frontier SET place = NULL WHERE url = ANY ($1)").bind(urls).execute(conn).await.map(drop)
}

/// The next URLs after `url` in one origin, such as `https://example.com`, in the order of their text.
pub async fn standings_after(conn: &mut Conn, origin: &str, url: &str) -> Result<Vec<Standing>, StoreError> {
    // `0` is the character after `/`.
    sql("SELECT url, place IS NOT NULL AS is_queued, CASE WHEN misses = 0 THEN checked_at END AS checked_at,
                (SELECT withdrawn_at IS NULL AND d.url = f.url FROM documents d WHERE id = f.document_id) IS TRUE AS is_stored
         FROM frontier f WHERE url >= $1 || '/' AND url > $2 AND url < $1 || '0' ORDER BY url LIMIT 2000")
    .bind(origin)
    .bind(url)
    .all(conn)
    .await
}
