//! Storing a page's text, whether it was just fetched or derived from a capture.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use diesel::upsert::excluded;
use url::Url;
use wuzzy_canonicalize::Extraction;

use super::{
    holds,
    snapshots::{self, Text},
};
use crate::{
    Conn, StoreError,
    captures::{self, Capture, NewCapture},
    columns::column,
    prelude::*,
    private, robots_checks,
    schema::{documents, memberships},
};

/// A fetched page.
#[derive(Debug, Clone)]
pub struct Page<'a> {
    /// The final URL, after redirects; for a private page, its [key](private::key_of).
    pub url: &'a Url,
    pub text: Text<'a>,
    pub etag: Option<&'a str>,
    pub last_modified: Option<&'a str>,
    /// The body that the text was read from.
    pub capture: Option<&'a Capture>,
}

/// What another procedure made of a page's latest capture.
#[derive(Debug, Clone)]
pub struct Derived<'a> {
    pub document_id: i64,
    pub capture_hash: &'a [u8],
    /// `None` if it gave no text. The page then keeps the snapshot that it has.
    pub text: Option<Text<'a>>,
}

/// What recording a page did to the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// The URL was new.
    Created,
    /// It has another snapshot now, new or earlier, or it had been withdrawn.
    Changed,
    /// It has the same snapshot.
    Unchanged,
}

/// What every fetch of a page writes.
#[derive(Insertable)]
#[diesel(table_name = documents, treat_none_as_default_value = false)]
struct Check<'a> {
    url: &'a str,
    host: String,
    checked_at: DateTime<Utc>,
    etag: Option<&'a str>,
    last_modified: Option<&'a str>,
    extraction: Option<&'a str>,
}

/// A locked document, as it was before this change.
#[derive(Queryable, Selectable)]
#[diesel(table_name = documents)]
struct Before {
    id: i64,
    url: String,
    snapshot_id: Option<i64>,
    withdrawn_at: Option<DateTime<Utc>>,
    canonical_url: Option<String>,
    capture_hash: Option<Vec<u8>>,
}

/// A document and the text that it is to have.
struct Update<'a> {
    before: &'a Before,
    text: &'a Text<'a>,
    capture: Option<&'a Capture>,
}

/// [`record_all`] for one page.
pub async fn record(conn: &mut Conn, page: &Page<'_>) -> Result<(i64, Change), StoreError> {
    Ok(record_all(conn, std::slice::from_ref(page)).await?[0])
}

/// Stores pages, and returns each one's id and what changed. Of several pages at one URL, the first counts.
/// Call it inside a transaction.
pub async fn record_all(conn: &mut Conn, pages: &[Page<'_>]) -> Result<Vec<(i64, Change)>, StoreError> {
    if pages.is_empty() {
        return Ok(Vec::new());
    }
    // The upsert locks the documents, and every writer takes those locks in the order of their URLs.
    let by_url: BTreeMap<&str, &Page> = pages.iter().rev().map(|page| (page.url.as_str(), page)).collect();
    let checks: Vec<Check> = by_url.values().map(|page| Check::of(page)).collect();
    let locked: Vec<Before> = diesel::insert_into(documents::table)
        .values(&checks)
        .on_conflict(documents::url)
        .do_update()
        .set((
            documents::checked_at.eq(excluded(documents::checked_at)),
            documents::etag.eq(excluded(documents::etag)),
            documents::last_modified.eq(excluded(documents::last_modified)),
            documents::extraction.eq(excluded(documents::extraction)),
            holds::released(),
        ))
        .returning(Before::as_returning())
        .get_results(conn)
        .await?;
    if locked.iter().any(|before| before.snapshot_id.is_none()) {
        robots_checks::add_hosts(conn, &column(pages, |page| page.url.authority())).await?;
    }
    let updates = column(&locked, |before| {
        let page = by_url[before.url.as_str()];
        Update { before, text: &page.text, capture: page.capture }
    });
    let changes = locked.iter().zip(apply(conn, &updates).await?);
    let mut results: HashMap<&str, _> =
        changes.map(|(it, change)| (it.url.as_str(), (it.id, change))).collect();
    let result_of = |page: &Page| {
        let (id, change) = results.get_mut(page.url.as_str()).expect("each URL was upserted");
        (*id, std::mem::replace(change, Change::Unchanged))
    };
    Ok(pages.iter().map(result_of).collect())
}

/// Stores what `extraction` made of captures, and returns how many pages changed. A page that has been fetched or
/// withdrawn meanwhile is left alone. Call it inside a transaction.
pub async fn record_derived(
    conn: &mut Conn,
    extraction: Extraction,
    derived: &[Derived<'_>],
) -> Result<u64, StoreError> {
    let locked: Vec<Before> = documents::table
        .filter(documents::id.eq_any(column(derived, |one| one.document_id)))
        .filter(documents::withdrawn_at.is_null().and(documents::extraction.ne(extraction.name())))
        .order(documents::url)
        .select(Before::as_select())
        .for_no_key_update()
        .load(conn)
        .await?;
    let (mut read, mut updates) = (Vec::new(), Vec::new());
    for before in &locked {
        let is_its_capture = |one: &&Derived| {
            one.document_id == before.id && before.capture_hash.as_deref() == Some(one.capture_hash)
        };
        if let Some(one) = derived.iter().find(is_its_capture) {
            read.push(before.id);
            updates.extend(one.text.as_ref().map(|text| Update { before, text, capture: None }));
        }
    }
    diesel::update(documents::table.filter(documents::id.eq_any(read)))
        .set(documents::extraction.eq(extraction.name()))
        .execute(conn)
        .await?;
    Ok(apply(conn, &updates).await?.into_iter().filter(|change| *change != Change::Unchanged).count() as u64)
}

impl<'a> Check<'a> {
    fn of(page: &Page<'a>) -> Self {
        Self {
            url: page.url.as_str(),
            host: Url::parse(private::shown(page.url.as_str()))
                .map_or_else(|_| String::new(), |url| url.authority().to_owned()),
            checked_at: page.text.fetched_at,
            etag: page.etag,
            last_modified: page.last_modified,
            // With none, no other procedure is ever run on the capture.
            extraction: (page.capture.is_some() && page.text.format.own_procedure().is_none())
                .then(|| Extraction::of(page.text.procedure).name()),
        }
    }
}

/// The columns of a document that follow its text.
struct After<'a> {
    id: i64,
    snapshot_id: i64,
    canonical_url: Option<&'a str>,
    capture_hash: Option<&'a [u8]>,
}

/// Points each document at the snapshot of its text, keeps its capture, and marks what search must redo.
async fn apply(conn: &mut Conn, updates: &[Update<'_>]) -> Result<Vec<Change>, StoreError> {
    let wanted = column(updates, |it| snapshots::Wanted {
        document_id: it.before.id,
        current_id: it.before.snapshot_id,
        text: it.text,
    });
    let snapshot_ids = snapshots::find_or_add(conn, &wanted).await?;
    let (mut changes, mut rows, mut bodies, mut stale, mut replaced) =
        (vec![], vec![], vec![], vec![], vec![]);
    for (&Update { before, text, capture }, snapshot_id) in updates.iter().zip(snapshot_ids) {
        let change = match before.snapshot_id {
            None => Change::Created,
            Some(id) if id == snapshot_id && before.withdrawn_at.is_none() => Change::Unchanged,
            Some(_) => Change::Changed,
        };
        changes.push(change);
        let after = After {
            id: before.id,
            snapshot_id,
            canonical_url: text.canonical_url.map(Url::as_str),
            capture_hash: capture.map(|_| &text.raw_hash.0[..]).or(before.capture_hash.as_deref()),
        };
        let affects_search =
            change != Change::Unchanged || after.canonical_url != before.canonical_url.as_deref();
        if !affects_search && after.capture_hash == before.capture_hash.as_deref() {
            continue;
        }
        bodies.extend(
            capture.map(|capture| NewCapture::of(before.id, &text.raw_hash, text.fetched_at, capture)),
        );
        if change != Change::Created {
            replaced.push(before.id);
            stale.extend(affects_search.then_some(before.id));
        }
        rows.push(after);
    }
    if rows.is_empty() {
        return Ok(changes);
    }
    sql!(
        "UPDATE documents d
         SET snapshot_id = a.snapshot_id, canonical_url = a.canonical_url, capture_hash = a.capture_hash,
             withdrawn_at = NULL, is_forbidden = false
         FROM unnest($ids::bigint[], $snapshot_ids::bigint[], $canonical_urls::text[], $capture_hashes::bytea[])
              a (id, snapshot_id, canonical_url, capture_hash)
         WHERE d.id = a.id",
        ids = column(&rows, |row| row.id),
        snapshot_ids = column(&rows, |row| row.snapshot_id),
        canonical_urls = column(&rows, |row| row.canonical_url),
        capture_hashes = column(&rows, |row| row.capture_hash),
    )
    .execute(conn)
    .await?;
    captures::add(conn, &bodies).await?;
    if !replaced.is_empty() {
        captures::supersede(conn, &replaced).await?;
        mark_stale(conn, &stale).await?;
    }
    Ok(changes)
}

async fn mark_stale(conn: &mut Conn, ids: &[i64]) -> Result<(), StoreError> {
    let held = memberships::table.filter(memberships::document_id.eq_any(ids));
    diesel::update(held).set(memberships::stale.eq(true)).execute(conn).await?;
    Ok(())
}
