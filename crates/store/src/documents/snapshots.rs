//! Snapshots: each text that a document has had. Receipts quote them, so they never change, short of being erased.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use url::Url;
use wuzzy_canonicalize::{Content, Format, Hash, Procedure};

use crate::{Conn, StoreError, columns::column, prelude::*, schema::snapshots};

/// One procedure's result for one response body.
#[derive(Debug, Clone)]
pub struct Text<'a> {
    pub content: &'a Content,
    pub format: Format,
    pub procedure: Procedure,
    pub raw_hash: Hash,
    /// The page's `rel=canonical`. It belongs to the document, and makes no new snapshot.
    pub canonical_url: Option<&'a Url>,
    pub fetched_at: DateTime<Utc>,
}

/// A text that a locked document is to have.
pub(super) struct Wanted<'a> {
    pub document_id: i64,
    /// `None` for a new document.
    pub current_id: Option<i64>,
    pub text: &'a Text<'a>,
}

/// What makes two snapshots of a document the same. Their bodies may differ, as in a timestamp that is not text.
#[derive(PartialEq, Queryable, Selectable, Insertable)]
#[diesel(table_name = snapshots, treat_none_as_default_value = false)]
struct Identity {
    document_id: i64,
    content_hash: Vec<u8>,
    title: Option<String>,
    anchor_offsets: Vec<i32>,
    anchor_names: Vec<String>,
    format: String,
    protocol: String,
    protocol_version: i16,
}

#[derive(Insertable)]
#[diesel(table_name = snapshots)]
struct NewSnapshot<'a> {
    #[diesel(embed)]
    identity: Identity,
    number: i32,
    markdown: &'a [u8],
    raw_hash: &'a [u8],
    fetched_at: DateTime<Utc>,
}

impl Identity {
    fn of(&Wanted { document_id, text, .. }: &Wanted) -> Self {
        let storable = |text: &String| text.replace('\0', "\u{fffd}");
        let Content { title, hash, anchors, .. } = text.content;
        Self {
            document_id,
            content_hash: hash.0.to_vec(),
            title: title.as_ref().map(storable),
            anchor_offsets: column(anchors, |anchor| anchor.offset as i32),
            anchor_names: column(anchors, |anchor| storable(&anchor.name)),
            format: text.format.name().to_owned(),
            protocol: text.procedure.protocol().to_owned(),
            protocol_version: text.procedure.version().into(),
        }
    }
}

/// The id of each text's snapshot. A text that its document has had before keeps that snapshot, and so its attestation.
pub(super) async fn find_or_add(conn: &mut Conn, wanted: &[Wanted<'_>]) -> Result<Vec<i64>, StoreError> {
    let known: Vec<&Wanted> = wanted.iter().filter(|one| one.current_id.is_some()).collect();
    let earlier: Vec<(i64, Identity)> = match known.is_empty() {
        true => Vec::new(),
        false => {
            snapshots::table
                .filter(snapshots::document_id.eq_any(column(&known, |one| one.document_id)))
                .filter(snapshots::content_hash.eq_any(column(&known, |one| &one.text.content.hash.0[..])))
                .filter(snapshots::erased_at.is_null())
                .select((snapshots::id, Identity::as_select()))
                .load(conn)
                .await?
        }
    };
    let (mut ids, mut missing) = (HashMap::new(), Vec::new());
    for one in wanted {
        let identity = Identity::of(one);
        let same = earlier.iter().filter(|(_, other)| *other == identity).map(|(id, _)| *id);
        match same.max_by_key(|id| (Some(*id) == one.current_id, *id)) {
            Some(id) => _ = ids.insert(one.document_id, id),
            None => missing.push((one, identity)),
        }
    }
    if !missing.is_empty() {
        ids.extend(add(conn, missing).await?);
    }
    Ok(column(wanted, |one| ids[&one.document_id]))
}

/// Returns each document's id with that of its new snapshot.
async fn add(conn: &mut Conn, missing: Vec<(&Wanted<'_>, Identity)>) -> Result<Vec<(i64, i64)>, StoreError> {
    let known: Vec<i64> =
        missing.iter().filter_map(|(one, _)| one.current_id.map(|_| one.document_id)).collect();
    let mut last_numbers: HashMap<i64, Option<i32>> = HashMap::new();
    if !known.is_empty() {
        let numbers = snapshots::table
            .filter(snapshots::document_id.eq_any(known))
            .group_by(snapshots::document_id)
            .select((snapshots::document_id, diesel::dsl::max(snapshots::number)));
        last_numbers.extend(numbers.load::<(i64, Option<i32>)>(conn).await?);
    }
    let rows: Vec<NewSnapshot> = (missing.into_iter())
        .map(|(one, identity)| NewSnapshot {
            identity,
            number: last_numbers.get(&one.document_id).copied().flatten().unwrap_or(0) + 1,
            markdown: one.text.content.markdown.as_bytes(),
            raw_hash: &one.text.raw_hash.0,
            fetched_at: one.text.fetched_at,
        })
        .collect();
    let insert = diesel::insert_into(snapshots::table).values(&rows);
    Ok(insert.returning((snapshots::document_id, snapshots::id)).get_results(conn).await?)
}
