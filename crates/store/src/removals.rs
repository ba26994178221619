//! Removals: what the operator has taken out of every index, and keeps out.

use chrono::{DateTime, Utc};
use serde::Serialize;
use url::Url;

use crate::{Conn, StoreError, paid_urls, prelude::*, robots_checks, work};

/// Why a URL that a removal covers gives no page.
pub const REASON: &str = "removed by the operator";

/// Writers of pages share it, so that none stores a page while a removal is being made.
const LOCK: &str = "hashtext('wuzzy removals')";

/// The documents `d` that the [`Target`] `$url`, `$is_exact` covers. Comparing hosts first spares most of the work.
const COVERED: &str = "starts_with(d.host, (SELECT substring(place_of($url) FROM '^[^/:]*')))
    AND covers((SELECT place_of($url)), $is_exact, place_of(d.url))";

/// What a removal covers: a URL by http or https and with any query, and all that lies below it.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub url: &'a Url,
    /// What lies below it is left alone.
    pub is_exact: bool,
}

/// A removal that is in force.
#[derive(Debug, Clone, Serialize, Queryable)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub url: String,
    #[serde(rename = "only")]
    pub is_exact: bool,
    pub removed_at: DateTime<Utc>,
    /// The stored pages that it covers.
    pub pages: i64,
    /// Those of them whose text is erased.
    pub erased: i64,
}

/// The stored pages that a target covers, in search or not.
pub async fn covered(conn: &mut Conn, Target { url, is_exact }: Target<'_>) -> Result<Vec<i64>, StoreError> {
    let pages = sql!("SELECT id FROM documents d WHERE {COVERED} ORDER BY id", url = url.as_str(), is_exact);
    Ok(pages.returning::<BigInt>().load(conn).await?)
}

/// Makes a removal, and returns the stored pages that it covers. Call it inside a transaction.
pub async fn add(conn: &mut Conn, target: Target<'_>) -> Result<Vec<i64>, StoreError> {
    sql!("SELECT pg_advisory_xact_lock({LOCK})").execute(conn).await?;
    sql!(
        "INSERT INTO removals (place, is_exact, url) VALUES (place_of($url), $is_exact, $url) ON CONFLICT DO NOTHING",
        url = target.url.as_str(),
        is_exact = target.is_exact,
    )
    .execute(conn)
    .await?;
    let pages = covered(conn, target).await?;
    sql!(
        "WITH removed AS (
             UPDATE documents SET removed_at = now(), withdrawn_at = coalesce(withdrawn_at, now()),
                                  etag = NULL, last_modified = NULL, held_key = NULL, held_since = NULL
             WHERE id = ANY ($pages) AND removed_at IS NULL RETURNING id)
         UPDATE memberships SET stale = true FROM removed WHERE document_id = id",
        pages = &pages,
    )
    .execute(conn)
    .await?;
    work::announce(conn).await?;
    Ok(pages)
}

/// Ends the removals that a target covers, and returns how many pages are back in search; `None` if there was no
/// such removal. An erased page has to be fetched again first. Call it inside a transaction.
pub async fn undo(
    conn: &mut Conn,
    Target { url, is_exact }: Target<'_>,
) -> Result<Option<usize>, StoreError> {
    sql!("SELECT pg_advisory_xact_lock({LOCK})").execute(conn).await?;
    let ending = sql!(
        "DELETE FROM removals WHERE covers((SELECT place_of($url)), $is_exact, place) AND is_exact >= $is_exact",
        url = url.as_str(),
        is_exact,
    );
    if ending.execute(conn).await? == 0 {
        return Ok(None);
    }
    let freeing = sql!(
        "WITH freed AS (
             UPDATE documents d SET removed_at = NULL, withdrawn_at = CASE
                 WHEN (SELECT erased_at IS NULL FROM snapshots WHERE id = d.snapshot_id) THEN nullif(withdrawn_at, removed_at)
                 ELSE withdrawn_at END
             WHERE removed_at IS NOT NULL AND NOT is_removed(url) RETURNING id, withdrawn_at IS NULL AS is_back),
         outdated AS (UPDATE memberships SET stale = true FROM freed WHERE document_id = id)
         SELECT * FROM freed"
    );
    let freed: Vec<(i64, bool)> = freeing.returning::<(BigInt, Bool)>().load(conn).await?;
    let those = |wanted| Vec::from_iter(freed.iter().filter(|page| page.1 == wanted).map(|page| page.0));
    let back = those(true);
    robots_checks::make_due(conn, &back).await?;
    paid_urls::fetch_again(conn, &those(false)).await?;
    work::announce(conn).await?;
    Ok(Some(back.len()))
}

/// Every removal, oldest first.
pub async fn list(conn: &mut Conn) -> Result<Vec<Removal>, StoreError> {
    let removals = sql!(
        "WITH pages AS MATERIALIZED (
             SELECT place_of(d.url) AS place, s.erased_at FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
             WHERE d.removed_at IS NOT NULL)
         SELECT r.url, r.is_exact, r.removed_at, count(p.place), count(p.erased_at)
         FROM removals r LEFT JOIN pages p ON split_part(p.place, '/', 1) = r.host AND covers(r.place, r.is_exact, p.place)
         GROUP BY r.place, r.is_exact ORDER BY r.removed_at, r.place"
    );
    Ok(removals.returning::<(Text, Bool, Timestamptz, BigInt, BigInt)>().load(conn).await?)
}

/// Whether any removal is in force.
pub async fn exist(conn: &mut Conn) -> Result<bool, StoreError> {
    Ok(sql!("SELECT EXISTS (TABLE removals)").returning::<Bool>().get_result(conn).await?)
}

/// Those of the URLs that a removal covers.
pub async fn among(conn: &mut Conn, urls: &[&str]) -> Result<Vec<String>, StoreError> {
    let removed = sql!(
        "SELECT url FROM unnest($urls::text[]) url WHERE EXISTS (TABLE removals) AND is_removed(url)",
        urls
    );
    Ok(removed.returning::<Text>().load(conn).await?)
}

/// [`among`], and the URLs that are known to redirect to a removed page of the index.
pub async fn among_paid(
    conn: &mut Conn,
    index_number: Option<i32>,
    urls: &[&str],
) -> Result<Vec<String>, StoreError> {
    let removed = sql!(
        "SELECT u.url FROM unnest($urls::text[]) u (url)
         WHERE EXISTS (TABLE removals) AND (is_removed(u.url) OR EXISTS (
             SELECT FROM paid_urls p JOIN documents d ON d.id = p.document_id
             WHERE p.index_number = $index_number AND p.url = u.url AND d.removed_at IS NOT NULL))",
        urls,
        index_number,
    );
    Ok(removed.returning::<Text>().load(conn).await?)
}

/// [`among`], with an answer that stays true until the transaction ends.
pub async fn lock_among(conn: &mut Conn, urls: &[&str]) -> Result<Vec<String>, StoreError> {
    sql!("SELECT pg_advisory_xact_lock_shared({LOCK})").execute(conn).await?;
    among(conn, urls).await
}

/// Destroys the texts, titles, anchors and captures of removed pages. Returns how many of their snapshots are on
/// Arweave, out of reach. Call it inside a transaction, in which `retrieval` erases what it made of them.
pub async fn erase(conn: &mut Conn, pages: &[i64]) -> Result<i64, StoreError> {
    // The header of an archive's item has the title.
    let erasing = sql!(
        "WITH pages AS (
             UPDATE documents SET capture_hash = NULL, extraction = NULL
             WHERE id = ANY ($pages) AND removed_at IS NOT NULL RETURNING id),
         bodies AS (DELETE FROM captures WHERE document_id IN (TABLE pages)),
         texts AS (
             UPDATE snapshots SET markdown = '', title = NULL, anchor_offsets = '{{}}', anchor_names = '{{}}',
                                  erased_at = coalesce(erased_at, now())
             WHERE document_id IN (TABLE pages) RETURNING id),
         items AS (UPDATE archives SET header = '' WHERE snapshot_id IN (TABLE texts) RETURNING uploaded_at)
         SELECT count(uploaded_at) FROM items",
        pages,
    );
    Ok(erasing.returning::<BigInt>().get_result(conn).await?)
}
