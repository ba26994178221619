//! The list of documents.

use chrono::{DateTime, Utc};
use diesel::dsl::{count, exists, not, sql};
use serde::{Deserialize, Serialize};
use wuzzy_eas::{H256, Provenance};

use super::Window;
use crate::{
    Conn, StoreError,
    prelude::*,
    provenance::{AttestationStatus, Proof},
    schema::{attestations, documents, embedded_pages, manual_pages, memberships, snapshots},
};

/// When a row of `documents` was last asked for. A fetch that withdraws a page does not move `checked_at`.
const LAST_FETCH: &str = "CASE WHEN documents.withdrawn_at IS NULL THEN documents.checked_at ELSE greatest(
    documents.checked_at,
    (SELECT fetched_at FROM fetch_log f WHERE f.document_id = documents.id ORDER BY f.id DESC LIMIT 1)) END";

/// Which documents to list. No text in it may hold a NUL.
#[derive(Debug, Default)]
pub struct Selection<'a> {
    /// Part of the URL or the title, in any case.
    pub text: Option<&'a str>,
    /// In lower case, with its port if it has one.
    pub host: Option<&'a str>,
    pub index_number: Option<i32>,
    pub filter: Filter,
}

/// The state that listed documents must be in.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Unembedded,
    Unattested,
    Attested,
    /// Withdrawn from search.
    Unindexed,
    /// A change of its text is held back.
    Held,
}

/// One page of the list.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub total: i64,
    #[serde(flatten)]
    pub window: Window,
    /// The most recently fetched first.
    pub documents: Vec<Summary>,
}

/// A document as it stands now.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: i64,
    pub url: String,
    pub title: Option<String>,
    pub content_hash: String,
    /// The last fetch, even one that found no change.
    pub fetched_at: DateTime<Utc>,
    pub chunks: i32,
    pub embedded: bool,
    pub attestation_state: AttestationStatus,
    pub attestation_uid: Option<H256>,
    pub attestation_url: Option<String>,
    pub content_chars: i32,
    /// When it was withdrawn from search, if it is.
    pub unindexed_at: Option<DateTime<Utc>>,
    /// Whether it was robots.txt that withdrew it.
    pub forbidden: bool,
    /// Since when a change of it has been held back, if one is.
    pub held_since: Option<DateTime<Utc>>,
    /// Whether it came from a folder or from behind a login.
    pub private: bool,
    /// When the operator removed it, if they have.
    pub removed_at: Option<DateTime<Utc>>,
    /// Whether its text has been destroyed.
    pub erased: bool,
}

#[derive(QueryableByName)]
#[diesel(table_name = documents)]
pub(super) struct SummaryRow {
    id: i64,
    url: String,
    checked_at: DateTime<Utc>,
    #[diesel(sql_type = Nullable<Timestamptz>)]
    pub embedded_at: Option<DateTime<Utc>>,
    withdrawn_at: Option<DateTime<Utc>>,
    is_forbidden: bool,
    held_since: Option<DateTime<Utc>>,
    is_private: bool,
    removed_at: Option<DateTime<Utc>>,
    #[diesel(sql_type = Bool)]
    erased: bool,
    #[diesel(sql_type = Nullable<Text>)]
    title: Option<String>,
    #[diesel(embed)]
    pub proof: Proof,
    #[diesel(sql_type = Integer)]
    chunks: i32,
    #[diesel(sql_type = Integer)]
    content_chars: i32,
}

impl TryFrom<SummaryRow> for Summary {
    type Error = StoreError;

    fn try_from(row: SummaryRow) -> Result<Self, StoreError> {
        let Provenance { content_hash, attestation_uid, attestation_url, .. } = row.proof.provenance()?;
        Ok(Self {
            id: row.id,
            url: row.url,
            title: row.title,
            content_hash: hex::encode(content_hash),
            fetched_at: row.checked_at,
            chunks: row.chunks,
            embedded: row.embedded_at.is_some() && row.withdrawn_at.is_none(),
            attestation_state: row.proof.status,
            attestation_uid,
            attestation_url,
            content_chars: row.content_chars,
            unindexed_at: row.withdrawn_at,
            forbidden: row.is_forbidden,
            held_since: row.held_since,
            private: row.is_private,
            removed_at: row.removed_at,
            erased: row.erased,
        })
    }
}

/// Lists the documents that `selection` picks.
pub async fn list(conn: &mut Conn, selection: &Selection<'_>, window: Window) -> Result<Listing, StoreError> {
    let is_live = documents::withdrawn_at.is_null();
    let is_attested = || {
        exists(
            attestations::table
                .filter(attestations::snapshot_id.nullable().eq(documents::snapshot_id))
                .filter(attestations::state.eq(AttestationStatus::Confirmed)),
        )
    };
    let is_embedded = || {
        exists(
            embedded_pages::table.filter(embedded_pages::snapshot_id.nullable().eq(documents::snapshot_id)),
        )
    };
    let matching = || {
        let all = documents::table
            .left_join(snapshots::table.on(snapshots::id.nullable().eq(documents::snapshot_id)))
            .filter(documents::id.ne_all(manual_pages::table.select(manual_pages::document_id)))
            .into_boxed();
        let mut query = match selection.filter {
            Filter::All => all,
            Filter::Unembedded => all.filter(is_live.and(not(is_embedded()))),
            Filter::Unattested => all.filter(is_live.and(not(is_attested()))),
            Filter::Attested => all.filter(is_live.and(is_attested())),
            Filter::Held => all.filter(is_live.and(documents::held_since.is_not_null())),
            Filter::Unindexed => all.filter(documents::withdrawn_at.is_not_null()),
        };
        if let Some(text) = selection.text {
            let pattern = format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"));
            query = query.filter(documents::url.ilike(pattern.clone()).or(snapshots::title.ilike(pattern)));
        }
        if let Some(host) = selection.host {
            query = query.filter(documents::host.eq(host));
        }
        if let Some(number) = selection.index_number {
            let held = memberships::table.filter(memberships::index_number.eq(number));
            query = query.filter(documents::id.eq_any(held.select(memberships::document_id)));
        }
        query
    };
    let page: Vec<(i64, i64)> = matching()
        .select((documents::id, count(documents::id).over()))
        .order((sql::<Timestamptz>(LAST_FETCH).desc(), documents::id.desc()))
        .limit(window.limit)
        .offset(window.offset)
        .load(conn)
        .await?;
    let total = match page.last() {
        Some((_, total)) => *total,
        None if window.offset == 0 => 0,
        None => matching().count().get_result(conn).await?,
    };
    let rows = summaries(conn, page.into_iter().map(|(id, _)| id).collect()).await?;
    Ok(Listing {
        total,
        window,
        documents: rows.into_iter().map(Summary::try_from).collect::<Result<_, _>>()?,
    })
}

/// These documents, in this order.
pub(super) async fn summaries(conn: &mut Conn, ids: Vec<i64>) -> Result<Vec<SummaryRow>, StoreError> {
    // `length` refuses a NUL, so any is counted as a space.
    let rows = sql!(
        r"SELECT documents.id, shown_url AS url, {LAST_FETCH} AS checked_at, e.embedded_at, withdrawn_at, is_forbidden,
                 held_since, is_private, removed_at, s.erased_at IS NOT NULL AS erased, s.title, p.*,
                 coalesce((SELECT chunk_count FROM chunked_pages c WHERE c.document_id = documents.id), 0) AS chunks,
                 length(CASE WHEN position('\x00'::bytea IN s.markdown) = 0 THEN s.markdown
                             ELSE decode(replace(replace(encode(s.markdown, 'escape'), '\\', '/'), '\000', ' '), 'escape') END,
                        'UTF8') AS content_chars
          FROM unnest($ids::bigint[]) WITH ORDINALITY wanted (id, place)
          JOIN documents USING (id)
          JOIN snapshots s ON s.id = documents.snapshot_id
          JOIN snapshot_proofs p ON p.snapshot_id = s.id
          LEFT JOIN embedded_pages e ON e.document_id = documents.id AND e.snapshot_id = s.id
          ORDER BY place",
        ids
    );
    Ok(rows.load(conn).await?)
}
