//! All that is known of one document.

use chrono::{DateTime, Utc};
use diesel::dsl::max;
use serde::Serialize;

use super::{
    IndexName,
    activity::{self, Fetch},
    documents::{Summary, summaries},
    history::{self, Snapshot},
};
use crate::{
    Conn, StoreError,
    prelude::*,
    provenance::AttestationStatus,
    schema::{attestations, chain_transactions, indexes, memberships, snapshots},
};

/// How many snapshots, and how many fetches, a document is shown with.
const HISTORY: i64 = 50;
const PREVIEW_CHARS: usize = 300;

/// A document with its text and its history.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    #[serde(flatten)]
    pub summary: Summary,
    pub raw_hash: String,
    pub protocol: String,
    pub protocol_version: i16,
    /// Of the last fetch.
    pub http_status: Option<i16>,
    pub embedded_at: Option<DateTime<Utc>>,
    /// When the attestation's transaction was signed.
    pub attested_at: Option<DateTime<Utc>>,
    pub content: String,
    /// The indexes that hold it.
    pub indexes: Vec<IndexName>,
    /// Newest first, like `fetches`.
    pub snapshots: Vec<Snapshot>,
    pub fetches: Vec<Fetch>,
    pub chunk_list: Vec<Chunk>,
}

/// One of the passages that a document is searched by.
#[derive(Debug, Serialize)]
pub struct Chunk {
    pub ordinal: i32,
    /// An estimate: a quarter of its characters.
    pub token_count: usize,
    pub preview: String,
    pub embedded: bool,
}

/// The document with this id, if there is one.
pub async fn find(conn: &mut Conn, id: i64) -> Result<Option<Document>, StoreError> {
    let Some(row) = summaries(conn, vec![id]).await?.pop() else { return Ok(None) };
    let (snapshot_id, embedded_at, provenance) =
        (row.proof.snapshot_id, row.embedded_at, row.proof.provenance()?);
    let summary = Summary::try_from(row)?;
    let markdown: Vec<u8> =
        snapshots::table.find(snapshot_id).select(snapshots::markdown).get_result(conn).await?;
    let fetches =
        activity::list(conn, &activity::Selection { document_id: Some(id), ..Default::default() }, HISTORY)
            .await?;
    Ok(Some(Document {
        raw_hash: hex::encode(provenance.raw_hash),
        protocol: provenance.protocol,
        protocol_version: provenance.protocol_version.into(),
        http_status: fetches.first().and_then(|fetch| fetch.http_status),
        embedded_at,
        attested_at: attested_at(conn, snapshot_id).await?,
        content: String::from_utf8_lossy(&markdown).into_owned(),
        indexes: holders(conn, id).await?,
        snapshots: history::list(conn, id, i64::MAX, HISTORY).await?,
        chunk_list: chunks(conn, id).await?,
        fetches,
        summary,
    }))
}

async fn attested_at(conn: &mut Conn, snapshot_id: i64) -> Result<Option<DateTime<Utc>>, StoreError> {
    let transactions = attestations::table
        .inner_join(chain_transactions::table.on(chain_transactions::batch_id.eq(attestations::batch_id)))
        .filter(attestations::snapshot_id.eq(snapshot_id))
        .filter(attestations::state.eq(AttestationStatus::Confirmed));
    Ok(transactions.select(max(chain_transactions::signed_at)).get_result(conn).await?)
}

pub(super) async fn holders(conn: &mut Conn, id: i64) -> Result<Vec<IndexName>, StoreError> {
    let holding = memberships::table
        .inner_join(indexes::table.on(indexes::number.eq(memberships::index_number)))
        .filter(memberships::document_id.eq(id))
        .order((indexes::is_global.desc(), indexes::slug));
    Ok(holding.select((indexes::slug, indexes::name)).load(conn).await?)
}

async fn chunks(conn: &mut Conn, id: i64) -> Result<Vec<Chunk>, StoreError> {
    let rows = sql!("SELECT ordinal, markdown,
                EXISTS (SELECT FROM chunk_vectors v WHERE v.document_id = c.document_id AND v.digest = c.digest)
         FROM chunks c WHERE document_id = $id ORDER BY ordinal", id);
    let chunk = |(ordinal, markdown, embedded): (i32, Vec<u8>, bool)| {
        let text = String::from_utf8_lossy(&markdown);
        let preview = text.chars().take(PREVIEW_CHARS).collect();
        Chunk { ordinal, token_count: text.chars().count().div_ceil(4), preview, embedded }
    };
    Ok(rows.returning::<(Integer, Binary, Bool)>().load(conn).await?.into_iter().map(chunk).collect())
}
