//! Every URL that the crawls of each index know of, and which of them are queued.

pub mod holdings;
mod rows;

use chrono::{DateTime, Utc};
use diesel::dsl::{count, count_star};
use url::Url;
use uuid::Uuid;

pub use self::rows::{Claim, Found, Next, Queued, Status, Visited};
use crate::{Conn, StoreError, columns::column, prelude::*, schema::frontier, url_leases::LEASE_WANTED};

/// For a query that finds its rows by another key. The `+ 0` keeps a plan that was made while the frontier was empty
/// from reading all of an index's rows instead.
const IN_INDEX: &str = "index_number + 0 = $index_number";

/// A URL that gave no page is asked for in this many runs, and after that only as it ages.
pub const MISSES_BEFORE_GIVING_UP: i16 = 3;

#[diesel::dsl::auto_type(no_type_alias)]
fn of_index(index_number: i32) -> _ {
    frontier::table.filter(frontier::index_number.eq(index_number))
}

/// Queues those of the URLs that are new, at the back, in order.
pub async fn add(conn: &mut Conn, index_number: i32, found: &[Found]) -> Result<usize, StoreError> {
    let add = sql!(
        "INSERT INTO frontier (index_number, url, depth, is_markdown, stem_key, place)
         SELECT $index_number::integer, url, depth, is_markdown, hashtextextended(stem, 0), nextval('frontier_places')
         FROM unnest($urls::text[], $depths::integer[], $markdown::boolean[], $stems::text[]) f (url, depth, is_markdown, stem)
         ON CONFLICT DO NOTHING",
        index_number,
        urls = column(found, |one| one.url.as_str()),
        depths = column(found, |one| one.depth),
        markdown = column(found, |one| one.is_markdown),
        stems = column(found, |one| one.page_stem.as_str()),
    );
    Ok(add.execute(conn).await?)
}

/// Queues the host's URLs that are due: never answered, answered before `stale_before` or their `lastmod`, not
/// given up on yet, or withdrawn. A page that was withdrawn before `stale_before` can be given up on like any URL.
/// Those that are queued already keep their places.
pub async fn queue_due(
    conn: &mut Conn,
    index_number: i32,
    host: &str,
    stale_before: DateTime<Utc>,
) -> Result<(), StoreError> {
    sql!(
        "UPDATE frontier SET place = due.place
         FROM (SELECT url, nextval('frontier_places') AS place
               FROM (SELECT url FROM frontier f
                     WHERE host = $host AND index_number = $index_number AND place IS NULL
                       AND (checked_at IS NULL OR checked_at < greatest($stale_before, lastmod)
                            OR misses BETWEEN 1 AND {MISSES_BEFORE_GIVING_UP} - 1
                            OR (SELECT withdrawn_at > $stale_before OR withdrawn_at IS NOT NULL AND f.misses = 0
                                FROM documents WHERE id = f.document_id))
                     ORDER BY checked_at NULLS FIRST, depth FOR UPDATE SKIP LOCKED) oldest_first) due
         WHERE frontier.url = due.url AND index_number = $index_number",
        index_number,
        host,
        stale_before,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Queues the host's URLs that were given up on before this run, and returns how many those are.
pub async fn queue_given_up(
    conn: &mut Conn,
    index_number: i32,
    host: &str,
    run_began: DateTime<Utc>,
) -> Result<usize, StoreError> {
    let queue = sql!(
        "UPDATE frontier SET place = nextval('frontier_places')
         WHERE host = $host AND index_number = $index_number AND place IS NULL
           AND misses >= {MISSES_BEFORE_GIVING_UP} AND checked_at < $run_began",
        index_number,
        host,
        run_began,
    );
    Ok(queue.execute(conn).await?)
}

/// Has the next crawl of each index fetch a known URL in full, however fresh it is.
pub async fn make_due(conn: &mut Conn, url: &Url) -> Result<(), StoreError> {
    let never = frontier::checked_at.eq(None::<DateTime<Utc>>);
    diesel::update(frontier::table.filter(frontier::url.eq(url.as_str()))).set(never).execute(conn).await?;
    Ok(())
}

/// Makes known URLs seeds: at depth 0, first in the queue if they are new or stale, and queued anyway
/// unless they lead to a stored page.
pub async fn promote_seeds(
    conn: &mut Conn,
    index_number: i32,
    urls: &[&str],
    stale_before: DateTime<Utc>,
) -> Result<(), StoreError> {
    sql!(
        "UPDATE frontier f SET depth = 0, place = CASE
             WHEN checked_at IS NULL OR checked_at < $stale_before THEN n - cardinality($urls::text[]) - 1
             WHEN place IS NULL AND NOT EXISTS (SELECT FROM documents WHERE id = f.document_id AND withdrawn_at IS NULL)
                 THEN nextval('frontier_places')
             ELSE place END
         FROM unnest($urls::text[]) WITH ORDINALITY seed (url, n) WHERE f.url = seed.url AND {IN_INDEX}",
        index_number,
        urls,
        stale_before,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Takes a sitemap's dates, and queues the URLs that it says have changed: after their last check, or
/// since the sitemap was last read, as one that is rebuilt now and then says late. Returns how many.
pub async fn note_lastmod(
    conn: &mut Conn,
    index_number: i32,
    dates: &[(&str, DateTime<Utc>)],
    run_began: DateTime<Utc>,
) -> Result<i64, StoreError> {
    let note = sql!(
        "WITH newer AS (
             SELECT url, said, place IS NULL AND checked_at < $run_began AND (checked_at < said OR lastmod IS NOT NULL) AS due
             FROM unnest($urls::text[], $times::timestamptz[]) dates (url, said) JOIN frontier USING (url)
             WHERE {IN_INDEX} AND (lastmod IS NULL OR lastmod < said)),
         noted AS (
             UPDATE frontier f SET lastmod = said, place = CASE WHEN due THEN nextval('frontier_places') ELSE place END
             FROM newer WHERE f.url = newer.url AND {IN_INDEX} RETURNING due)
         SELECT count(*) FILTER (WHERE due) FROM noted",
        index_number,
        urls = column(dates, |date| date.0),
        times = column(dates, |date| date.1),
        run_began,
    );
    Ok(note.returning::<BigInt>().get_result(conn).await?)
}

/// Ties known URLs to the pages that name them as their markdown alternates.
pub async fn mark_alternates(
    conn: &mut Conn,
    index_number: i32,
    alternates: &[Found],
) -> Result<(), StoreError> {
    sql!(
        "UPDATE frontier f SET is_markdown = true, stem_key = hashtextextended(stem, 0)
         FROM unnest($urls::text[], $stems::text[]) alternate (url, stem)
         WHERE f.url = alternate.url AND {IN_INDEX}",
        index_number,
        urls = column(alternates, |one| one.url.as_str()),
        stems = column(alternates, |one| one.page_stem.as_str()),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Those of the URLs that are known.
pub async fn known_among(
    conn: &mut Conn,
    index_number: i32,
    urls: &[&str],
) -> Result<Vec<String>, StoreError> {
    Ok(of_index(index_number).filter(frontier::url.eq_any(urls)).select(frontier::url).load(conn).await?)
}

/// How many known URLs are this one with a query, counted up to `limit`.
pub async fn query_variants(
    conn: &mut Conn,
    index_number: i32,
    without_query: &str,
    limit: i64,
) -> Result<i64, StoreError> {
    // `@` is the character after `?`.
    let variants = sql!(
        "SELECT count(*) FROM (SELECT FROM frontier WHERE url >= $without_query || '?' AND url < $without_query || '@'
                               AND index_number = $index_number LIMIT $limit) variants",
        index_number,
        without_query,
        limit,
    );
    Ok(variants.returning::<BigInt>().get_result(conn).await?)
}

/// How many of the host's URLs are known, and how many of those are queued.
pub async fn size(conn: &mut Conn, index_number: i32, host: &str) -> Result<(i64, i64), StoreError> {
    let known = of_index(index_number).filter(frontier::host.eq(host));
    Ok(known.select((count_star(), count(frontier::place))).get_result(conn).await?)
}

/// The next URLs in the host's queue of markdown, or of other pages.
pub async fn queued_after(
    conn: &mut Conn,
    index_number: i32,
    host: &str,
    markdown: bool,
    place: i64,
) -> Result<Vec<Queued>, StoreError> {
    let queued = of_index(index_number)
        .filter(
            frontier::host.eq(host).and(frontier::is_markdown.eq(markdown)).and(frontier::place.gt(place)),
        )
        .order(frontier::place)
        .limit(256);
    Ok(queued
        .select((frontier::place.assume_not_null(), frontier::url, frontier::document_id.is_not_null()))
        .load(conn)
        .await?)
}

/// Leases those of the URLs that are still queued and that nobody else is fetching. A page that is new to the index
/// can be reused if it was checked after `reusable_after`, and its capture gives its links.
pub async fn claim(
    conn: &mut Conn,
    index_number: i32,
    holder: Uuid,
    urls: &[String],
    reusable_after: Option<DateTime<Utc>>,
) -> Result<Vec<Claim>, StoreError> {
    // Given `IS NOT NULL`, statistics from a time when nothing was queued would have it scan the queue's index.
    let claim = sql!(
        "WITH wanted AS (SELECT * FROM frontier WHERE url = ANY ($urls) AND index_number = $index_number
                        AND num_nonnulls(place) = 1 FOR UPDATE SKIP LOCKED),
         leased AS ({LEASE_WANTED})
         SELECT f.url, f.depth, f.misses, d.id IS NOT NULL,
                d.id IS NULL AND EXISTS (
                    SELECT FROM frontier t
                    WHERE t.stem_key = f.stem_key AND (t.is_markdown OR f.is_markdown) AND t.document_id IS NOT NULL
                      AND t.{IN_INDEX}
                      AND (SELECT withdrawn_at IS NULL AND url <> f.url FROM documents WHERE id = t.document_id)),
                CASE WHEN d.checked_at <= f.checked_at THEN d.etag END,
                CASE WHEN d.checked_at <= f.checked_at THEN d.last_modified END,
                (SELECT checked_at FROM documents
                 WHERE url = f.url AND f.checked_at IS NULL AND f.document_id IS NULL AND withdrawn_at IS NULL
                   AND capture_hash IS NOT NULL AND checked_at >= $reusable_after AND (checked_at < f.lastmod) IS NOT TRUE
                   AND (SELECT outcome = 'stored' AND reason IS NULL FROM url_outcomes WHERE url = f.url))
         FROM wanted f JOIN leased USING (url)
         LEFT JOIN documents d ON d.id = f.document_id AND d.url = f.url AND d.withdrawn_at IS NULL
         ORDER BY f.place",
        index_number,
        holder,
        urls,
        reusable_after,
    );
    Ok(claim
        .returning::<(Text, Integer, SmallInt, Bool, Bool, Nullable<Text>, Nullable<Text>, Nullable<Timestamptz>)>()
        .load(conn)
        .await?)
}

/// Takes distinct URLs out of the queue, and adds any that a redirect reached first.
pub async fn mark_visited(conn: &mut Conn, index_number: i32, visited: &[Visited]) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO frontier AS f (index_number, url, depth, is_markdown, stem_key, document_id, checked_at, misses)
         SELECT $index_number::integer, url, depth, is_markdown, hashtextextended(stem, 0), document_id, checked_at, missed::integer
         FROM unnest($urls::text[], $depths::integer[], $markdown::boolean[], $stems::text[], $document_ids::bigint[],
                     $times::timestamptz[], $missed::boolean[]) v (url, depth, is_markdown, stem, document_id, checked_at, missed)
         ON CONFLICT (url, index_number) DO UPDATE SET
             place = NULL,
             document_id = coalesce(excluded.document_id, f.document_id),
             checked_at = coalesce(excluded.checked_at, f.checked_at),
             misses = CASE WHEN excluded.misses = 0 OR excluded.checked_at IS NULL THEN excluded.misses
                           ELSE least(f.misses + 1, {MISSES_BEFORE_GIVING_UP}) END",
        index_number,
        urls = column(visited, |one| one.found.url.as_str()),
        depths = column(visited, |one| one.found.depth),
        markdown = column(visited, |one| one.found.is_markdown),
        stems = column(visited, |one| one.found.page_stem.as_str()),
        document_ids = column(visited, |one| one.document_id),
        times = column(visited, |one| (one.next != Next::NextRun).then_some(one.at)),
        missed = column(visited, |one| one.next != Next::WhenStale),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Takes URLs out of the queue, and changes nothing else about them.
pub async fn dequeue(conn: &mut Conn, index_number: i32, urls: &[&str]) -> Result<(), StoreError> {
    let queued = of_index(index_number).filter(frontier::url.eq_any(urls));
    diesel::update(queued).set(frontier::place.eq(None::<i64>)).execute(conn).await?;
    Ok(())
}

/// The next URLs after `url` in one origin, such as `https://example.com`, in the order of their text.
pub async fn statuses_after(
    conn: &mut Conn,
    index_number: i32,
    origin: &str,
    url: &str,
) -> Result<Vec<Status>, StoreError> {
    // `0` is the character after `/`.
    let statuses = sql!(
        "SELECT url, place IS NOT NULL, document_id IS NOT NULL,
                (SELECT withdrawn_at IS NULL AND d.url = f.url FROM documents d WHERE id = f.document_id) IS TRUE,
                CASE WHEN misses = 0 THEN checked_at END
         FROM frontier f WHERE url >= $origin || '/' AND url > $url AND url < $origin || '0'
           AND index_number = $index_number ORDER BY url LIMIT 2000",
        index_number,
        origin,
        url,
    );
    Ok(statuses.returning::<(Text, Bool, Bool, Bool, Nullable<Timestamptz>)>().load(conn).await?)
}
