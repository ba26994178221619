//! The provenance blocks of snapshots, read from the view `snapshot_proofs`.

use diesel::result::Error::DeserializationError;
use wuzzy_eas::{Anchor, H256, Provenance};

use crate::{FromRow, Row, StoreError};

/// Reads the columns of `snapshot_proofs`, so that a query can join the view and save a round trip.
impl FromRow for Provenance {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        // A revoked attestation proves nothing, so results stop pointing at it.
        let confirmed = row.get::<String, _>("state")? == "confirmed";
        if confirmed { anchored(row) } else { unattested(row) }
    }
}

/// The block with its attestation, even a revoked one.
pub(crate) fn anchored(row: &Row) -> Result<Provenance, StoreError> {
    let proof: Option<Vec<u8>> = row.get("merkle_proof")?;
    Ok(unattested(row)?.anchored(Anchor {
        uid: bytes(row, "uid")?,
        chain_id: row.get::<i64, _>("chain_id")?.cast_unsigned(),
        attester: bytes(row, "attester")?,
        merkle_proof: proof.map(|proof| proof.chunks_exact(32).map(H256::from_slice).collect()),
    }))
}

/// The block from the columns of `snapshots` alone.
pub(crate) fn unattested(row: &Row) -> Result<Provenance, StoreError> {
    let version =
        row.get::<i16, _>("protocol_version")?.try_into().map_err(|_| malformed("protocol_version"))?;
    let (content_hash, raw_hash) = (bytes(row, "content_hash")?, bytes(row, "raw_hash")?);
    Ok(Provenance::unattested(row.get("protocol")?, version, content_hash, raw_hash, row.get("fetched_at")?))
}

/// A `bytea` column of a fixed length, as a hash or an address.
pub(crate) fn bytes<T: From<[u8; N]>, const N: usize>(row: &Row, column: &str) -> Result<T, StoreError> {
    <[u8; N]>::try_from(row.get::<Vec<u8>, _>(column)?).map(T::from).map_err(|_| malformed(column))
}

pub(crate) fn malformed(column: &str) -> StoreError {
    StoreError::Query(DeserializationError(
        format!("column {column} holds a value that Wuzzy did not write").into(),
    ))
}
