//! When each host's stored pages are compared with its robots.txt.

use crate::{Conn, StoreError, prelude::*, schema::documents};

/// The longest that RFC 9309 lets a robots.txt be relied on.
const CHECK_EVERY: &str = "interval '24 h'";

/// Whether robots.txt allowed the document `d` within the hour for which a crawler trusts the file.
pub(crate) const RECENTLY_ALLOWED: &str = "greatest(d.checked_at, (SELECT checked_at FROM robots_checks WHERE host = d.host)) > now() - interval '1 h'";

/// A page that is in search, or that is out of it only because of robots.txt.
#[derive(Debug, Queryable)]
pub struct Subject {
    pub id: i64,
    pub url: String,
    pub is_forbidden: bool,
}

/// Schedules the first check of hosts whose pages have just been fetched. A private page's key has no host.
pub(crate) async fn add_hosts(conn: &mut Conn, hosts: &[&str]) -> Result<(), StoreError> {
    sql!(
        "INSERT INTO robots_checks (host, due_at)
         SELECT DISTINCT host, now() + {CHECK_EVERY} FROM unnest($hosts::text[]) host
         WHERE host <> '' ORDER BY host ON CONFLICT DO NOTHING",
        hosts,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Has a worker check the hosts of these documents now.
pub(crate) async fn make_due(conn: &mut Conn, document_ids: &[i64]) -> Result<(), StoreError> {
    // A row that is locked is being claimed for a check, made due, or noted as just checked.
    sql!(
        "UPDATE robots_checks SET due_at = now()
         WHERE host IN (SELECT host FROM robots_checks
                        WHERE host IN (SELECT host FROM documents WHERE id = ANY ($document_ids)) AND due_at > now()
                        FOR UPDATE SKIP LOCKED)",
        document_ids,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Takes some hosts that are due. One whose check fails, or is cut short, falls due again in an hour.
pub async fn claim_due(conn: &mut Conn, limit: i64) -> Result<Vec<String>, StoreError> {
    let claim = sql!(
        "UPDATE robots_checks SET due_at = now() + interval '1 h'
         WHERE host = ANY (ARRAY(SELECT host FROM robots_checks WHERE due_at <= now()
                                 ORDER BY due_at LIMIT $limit FOR UPDATE SKIP LOCKED))
         RETURNING host",
        limit,
    );
    Ok(claim.returning::<Text>().load(conn).await?)
}

/// Notes that all the host's pages have been compared with its robots.txt.
pub async fn note_checked(conn: &mut Conn, host: &str) -> Result<(), StoreError> {
    sql!(
        "UPDATE robots_checks SET checked_at = now(), due_at = now() + {CHECK_EVERY} WHERE host = $host",
        host,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// The next pages after `url` in one origin, such as `https://example.com`, in the order of their URLs.
pub async fn subjects_after(conn: &mut Conn, origin: &str, url: &str) -> Result<Vec<Subject>, StoreError> {
    // `0` is the character after `/`.
    let (start, end) = (format!("{origin}/"), format!("{origin}0"));
    let pages = documents::table
        .filter(documents::url.ge(start).and(documents::url.gt(url)).and(documents::url.lt(end)))
        .filter(documents::withdrawn_at.is_null().or(documents::is_forbidden))
        .order(documents::url)
        .limit(2000);
    Ok(pages.select((documents::id, documents::url, documents::is_forbidden)).load(conn).await?)
}
