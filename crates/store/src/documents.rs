//! Documents: the latest state of each URL.

pub mod holds;
mod record;
mod snapshots;

use chrono::{DateTime, Utc};
use diesel::dsl::exists;
use url::Url;
use wuzzy_canonicalize::Procedure;

pub use self::{
    record::{Change, Derived, Page, record, record_all, record_derived},
    snapshots::Text,
};
use crate::{Conn, StoreError, prelude::*, schema::documents};

/// Why a page leaves search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Withdrawal {
    /// It was asked for, and has gone, moved, lost its text or said `noindex`.
    Gone,
    /// robots.txt forbids it.
    Forbidden,
    /// A placeholder has outlasted its hold. It stays known, so that it is not taken for the page's return.
    Replaced,
}

/// Takes a page out of search and keeps its history. Returns its id, if it was in search until now.
pub async fn withdraw(conn: &mut Conn, url: &Url, why: Withdrawal) -> Result<Option<i64>, StoreError> {
    // One statement, so that a caller with no transaction cannot leave the page in its indexes' postings.
    let withdrawn = sql!(
        "WITH document AS (
             UPDATE documents SET withdrawn_at = now(), is_forbidden = $is_forbidden, etag = NULL, last_modified = NULL,
                                  held_key = CASE WHEN $is_replaced THEN held_key END,
                                  held_since = CASE WHEN $is_replaced THEN held_since END
             WHERE url = $url AND withdrawn_at IS NULL RETURNING id),
         outdated AS (UPDATE memberships SET stale = true FROM document WHERE document_id = id)
         SELECT id FROM document",
        url = url.as_str(),
        is_forbidden = why == Withdrawal::Forbidden,
        is_replaced = why == Withdrawal::Replaced,
    );
    Ok(withdrawn.returning::<BigInt>().get_result(conn).await.optional()?)
}

/// Notes that robots.txt allows these pages again. They return to search once they have been fetched.
pub async fn lift_ban(conn: &mut Conn, ids: &[i64]) -> Result<(), StoreError> {
    let pages = documents::table.filter(documents::id.eq_any(ids));
    diesel::update(pages).set(documents::is_forbidden.eq(false)).execute(conn).await?;
    Ok(())
}

#[diesel::dsl::auto_type(no_type_alias)]
fn live_at<'a>(url: &'a str) -> _ {
    documents::table.filter(documents::url.eq(url)).filter(documents::withdrawn_at.is_null())
}

/// The id of the page at this URL, if it is in search.
pub async fn live_id(conn: &mut Conn, url: &Url) -> Result<Option<i64>, StoreError> {
    Ok(live_at(url.as_str()).select(documents::id).get_result(conn).await.optional()?)
}

/// Whether the page at this URL is in search and has a capture, so that another fetch would add nothing.
pub async fn is_live_and_captured(conn: &mut Conn, url: &Url) -> Result<bool, StoreError> {
    let captured = live_at(url.as_str()).filter(documents::capture_hash.is_not_null());
    Ok(diesel::select(exists(captured)).get_result(conn).await?)
}

/// Whether the page at this URL is in search as a browser built it.
pub async fn is_rendered(conn: &mut Conn, url: &Url) -> Result<bool, StoreError> {
    let is_rendered = sql!(
        "SELECT EXISTS (SELECT FROM documents d JOIN snapshots s ON s.id = d.snapshot_id
                        WHERE d.url = $url AND d.withdrawn_at IS NULL AND s.protocol = $protocol)",
        url = url.as_str(),
        protocol = Procedure::RenderedV1.protocol(),
    );
    Ok(is_rendered.returning::<Bool>().get_result(conn).await?)
}

/// Notes that the server called the page not modified, and returns its id.
pub async fn confirm(conn: &mut Conn, url: &Url, at: DateTime<Utc>) -> Result<Option<i64>, StoreError> {
    let page = documents::table.filter(documents::url.eq(url.as_str()));
    let confirm = diesel::update(page).set((documents::checked_at.eq(at), holds::released()));
    Ok(confirm.returning(documents::id).get_result(conn).await.optional()?)
}

/// Gives every index that holds a page that has moved the page that it moved to, unless that is private.
pub async fn hand_over(conn: &mut Conn, from_id: i64, to_id: i64) -> Result<(), StoreError> {
    sql!(
        "WITH paid AS (
             UPDATE paid_urls SET document_id = $to_id
             WHERE index_number = ANY (ARRAY(SELECT index_number FROM memberships WHERE document_id = $from_id))
               AND document_id = $from_id)
         INSERT INTO memberships (index_number, document_id)
         SELECT index_number, $to_id FROM memberships
         WHERE document_id = $from_id AND NOT (SELECT is_private FROM documents WHERE id = $to_id) ON CONFLICT DO NOTHING",
        from_id,
        to_id,
    )
    .execute(conn)
    .await?;
    Ok(())
}
