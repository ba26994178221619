//! A document's snapshots.

use serde::Serialize;
use wuzzy_eas::Provenance;

use crate::{
    Conn, StoreError,
    prelude::*,
    provenance::{AttestationStatus, Proof},
    schema::snapshots,
};

/// One version of a document.
#[derive(Debug, Serialize)]
pub struct Snapshot {
    pub number: i32,
    pub title: Option<String>,
    pub state: AttestationStatus,
    /// Its text has been destroyed.
    pub erased: bool,
    /// Unlike a search result's, it still names a revoked attestation.
    pub provenance: Provenance,
}

/// A document's newest snapshots whose number is at most `last`.
pub async fn list(conn: &mut Conn, id: i64, last: i64, limit: i64) -> Result<Vec<Snapshot>, StoreError> {
    #[derive(QueryableByName)]
    #[diesel(table_name = snapshots)]
    struct Row {
        number: i32,
        title: Option<String>,
        #[diesel(sql_type = Bool)]
        erased: bool,
        #[diesel(embed)]
        proof: Proof,
    }
    let newest = sql!(
        "SELECT s.number, s.title, s.erased_at IS NOT NULL AS erased, p.*
         FROM snapshots s JOIN snapshot_proofs p ON p.snapshot_id = s.id
         WHERE s.document_id = $id AND s.number <= $last::bigint ORDER BY s.number DESC LIMIT $limit",
        id,
        last,
        limit
    );
    let snapshot = |Row { number, title, erased, proof }| {
        let provenance = proof.provenance_even_if_revoked()?;
        Ok(Snapshot { number, title, state: proof.status, erased, provenance })
    };
    newest.load(conn).await?.into_iter().map(snapshot).collect()
}

/// The text of a document's snapshot, if it has one with this number.
pub async fn text(conn: &mut Conn, id: i64, number: i32) -> Result<Option<String>, StoreError> {
    let one = snapshots::table.filter(snapshots::document_id.eq(id).and(snapshots::number.eq(number)));
    let markdown: Option<Vec<u8>> = one.select(snapshots::markdown).get_result(conn).await.optional()?;
    Ok(markdown.map(|markdown| String::from_utf8_lossy(&markdown).into_owned()))
}
