//! The list of documents, and all that is known of one.

use chrono::{DateTime, Utc};
use serde::Serialize;
use wuzzy_eas::{H256, Provenance};

use super::{
    Window,
    activity::{self, Fetch},
};
use crate::{Conn, FromRow, Row, StoreError, provenance, row, sql};

/// How many snapshots, and how many fetches, a document is shown with.
const HISTORY: i64 = 50;
const PREVIEW_CHARS: usize = 300;

const ATTESTED: &str =
    "EXISTS (SELECT FROM attestations a WHERE a.snapshot_id = d.snapshot_id AND a.state = 'confirmed')";

/// The columns of a [`Summary`], for documents `d`. `length` refuses a NUL, so any is counted as a space.
const SUMMARY: &str = r"
    d.id, d.url, d.checked_at, d.embedded_at, d.withdrawn_at, s.title, p.*,
    coalesce((SELECT chunk_count FROM chunked_pages c WHERE c.document_id = d.id), 0) AS chunks,
    length(CASE WHEN position('\x00'::bytea IN s.markdown) = 0 THEN s.markdown
                ELSE decode(replace(replace(encode(s.markdown, 'escape'), '\\', '/'), '\000', ' '), 'escape') END,
           'UTF8') AS content_chars";
const WITH_SNAPSHOT: &str =
    "JOIN snapshots s ON s.id = d.snapshot_id JOIN snapshot_proofs p ON p.snapshot_id = s.id";

/// Which documents to list. No text in it may hold a NUL.
#[derive(Debug, Default)]
pub struct Selection<'a> {
    /// Part of the URL or the title, in any case.
    pub text: Option<&'a str>,
    /// With its port, if it has one.
    pub host: Option<&'a str>,
    pub index_number: Option<i32>,
    /// `unembedded`, `unattested`, `attested`, `unindexed`, or else all.
    pub filter: &'a str,
}

/// A stretch of the list.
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
    pub attestation_uid: Option<H256>,
    pub attestation_url: Option<String>,
    pub content_chars: i32,
    /// When it was withdrawn from search, if it is.
    pub unindexed_at: Option<DateTime<Utc>>,
}

impl FromRow for Summary {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let Provenance { content_hash, attestation_uid, attestation_url, .. } = Provenance::from_row(row)?;
        let embedded_at: Option<DateTime<Utc>> = row.get("embedded_at")?;
        let unindexed_at: Option<DateTime<Utc>> = row.get("withdrawn_at")?;
        Ok(Self {
            id: row.get("id")?,
            url: row.get("url")?,
            title: row.get("title")?,
            content_hash: hex::encode(content_hash),
            fetched_at: row.get("checked_at")?,
            chunks: row.get("chunks")?,
            embedded: embedded_at.is_some() && unindexed_at.is_none(),
            attestation_uid,
            attestation_url,
            content_chars: row.get("content_chars")?,
            unindexed_at,
        })
    }
}

/// A document with its text and its history.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    #[serde(flatten)]
    pub summary: Summary,
    pub raw_hash: String,
    pub protocol: String,
    pub protocol_version: i16,
    /// `allowed`, as nothing else is stored. Null once withdrawn, which robots.txt may have caused.
    pub robots_status: Option<&'static str>,
    /// Of the last fetch.
    pub http_status: Option<i16>,
    pub embedded_at: Option<DateTime<Utc>>,
    /// When the attestation's transaction was signed.
    pub attested_at: Option<DateTime<Utc>>,
    pub content: String,
    /// The indexes that hold it.
    pub indexes: Vec<Holder>,
    /// Newest first, like `fetches`.
    pub snapshots: Vec<Snapshot>,
    pub fetches: Vec<Fetch>,
    pub chunk_list: Vec<Chunk>,
}

impl FromRow for Document {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let summary = Summary::from_row(row)?;
        Ok(Self {
            raw_hash: hex::encode(row.get::<Vec<u8>, _>("raw_hash")?),
            protocol: row.get("protocol")?,
            protocol_version: row.get("protocol_version")?,
            robots_status: summary.unindexed_at.is_none().then_some("allowed"),
            http_status: None,
            embedded_at: row.get("embedded_at")?,
            attested_at: row.get("attested_at")?,
            content: String::from_utf8_lossy(&row.get::<Vec<u8>, _>("markdown")?).into_owned(),
            summary,
            indexes: Vec::new(),
            snapshots: Vec::new(),
            fetches: Vec::new(),
            chunk_list: Vec::new(),
        })
    }
}

row! {
    /// An index that holds a document.
    #[derive(Debug, Serialize)]
    pub struct Holder {
        pub slug: String,
        pub name: String,
    }
}

/// One version of a document.
#[derive(Debug, Serialize)]
pub struct Snapshot {
    pub number: i32,
    pub title: Option<String>,
    /// Of its attestation: `owed`, `confirmed` or `revoked`.
    pub state: String,
    /// Unlike a search result's, it still names a revoked attestation.
    pub provenance: Provenance,
}

impl FromRow for Snapshot {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let state: String = row.get("state")?;
        let provenance =
            if state == "owed" { provenance::unattested(row) } else { provenance::anchored(row) }?;
        Ok(Self { number: row.get("number")?, title: row.get("title")?, state, provenance })
    }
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

impl FromRow for Chunk {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let markdown: Vec<u8> = row.get("markdown")?;
        let text = String::from_utf8_lossy(&markdown);
        Ok(Self {
            ordinal: row.get("ordinal")?,
            token_count: text.chars().count().div_ceil(4),
            preview: text.chars().take(PREVIEW_CHARS).collect(),
            embedded: row.get("embedded")?,
        })
    }
}

/// Lists the documents that `selection` picks.
pub async fn list(conn: &mut Conn, selection: &Selection<'_>, window: Window) -> Result<Listing, StoreError> {
    let state = match selection.filter {
        "unembedded" => "d.withdrawn_at IS NULL AND d.embedded_at IS NULL".to_owned(),
        "unattested" => format!("d.withdrawn_at IS NULL AND NOT {ATTESTED}"),
        "attested" => ATTESTED.to_owned(),
        "unindexed" => "d.withdrawn_at IS NOT NULL".to_owned(),
        _ => "true".to_owned(),
    };
    // Each choice gets a statement of its own, since one plan cannot suit them all.
    let text = match selection.text {
        Some(_) => "(strpos(lower(d.url), lower($1)) > 0 OR strpos(lower(s.title), lower($1)) > 0)",
        None => "$1 IS NULL",
    };
    let host = if selection.host.is_some() { "d.host = lower($2)" } else { "$2 IS NULL" };
    let index = match selection.index_number {
        Some(_) => "d.id IN (SELECT document_id FROM memberships WHERE index_number = $3)",
        None => "$3 IS NULL",
    };
    let matches = sql(format!(
        "WITH found AS (SELECT d.id, d.checked_at FROM documents d LEFT JOIN snapshots s ON s.id = d.snapshot_id
                        WHERE {state} AND {text} AND {host} AND {index})
         SELECT (SELECT count(*) FROM found),
                ARRAY(SELECT id FROM found ORDER BY checked_at DESC, id DESC LIMIT $4 OFFSET $5)"
    ));
    let matches = matches.bind(selection.text).bind(selection.host).bind(selection.index_number);
    let (total, ids): (i64, Vec<i64>) = matches.bind(window.limit).bind(window.offset).one(conn).await?;

    let summaries = sql(format!(
        "SELECT {SUMMARY} FROM unnest($1) WITH ORDINALITY wanted (id, place) JOIN documents d USING (id)
         {WITH_SNAPSHOT} ORDER BY place"
    ));
    Ok(Listing { total, window, documents: summaries.bind(ids).all(conn).await? })
}

/// One document, if there is one with this id.
pub async fn find(conn: &mut Conn, id: i64) -> Result<Option<Document>, StoreError> {
    let document = sql(format!(
        "SELECT {SUMMARY}, s.markdown,
                (SELECT max(signed_at) FROM attestations a JOIN chain_transactions USING (batch_id)
                 WHERE a.snapshot_id = s.id AND a.state = 'confirmed') AS attested_at
         FROM documents d {WITH_SNAPSHOT} WHERE d.id = $1"
    ));
    let Some(document) = document.bind(id).optional::<Document>(conn).await? else { return Ok(None) };
    let indexes = sql("SELECT slug, name FROM memberships JOIN indexes ON number = index_number
                       WHERE document_id = $1 ORDER BY is_global DESC, slug");
    let snapshots =
        sql("SELECT s.number, s.title, p.* FROM snapshots s JOIN snapshot_proofs p ON p.snapshot_id = s.id
                         WHERE s.document_id = $1 ORDER BY s.number DESC LIMIT $2");
    let chunks = sql("SELECT ordinal, markdown,
                             EXISTS (SELECT FROM chunk_vectors v
                                     WHERE v.document_id = c.document_id AND v.digest = c.digest) AS embedded
                      FROM chunks c WHERE document_id = $1 ORDER BY ordinal");
    let fetches = activity::of_document(conn, id, HISTORY).await?;
    Ok(Some(Document {
        http_status: fetches.first().and_then(|fetch| fetch.http_status),
        indexes: indexes.bind(id).all(conn).await?,
        snapshots: snapshots.bind(id).bind(HISTORY).all(conn).await?,
        fetches,
        chunk_list: chunks.bind(id).all(conn).await?,
        ..document
    }))
}
