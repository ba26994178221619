//! The provenance blocks of snapshots, read from the view `snapshot_proofs`.

use chrono::{DateTime, Utc};
use wuzzy_eas::{Anchor, H256, Provenance};

use crate::{
    StoreError,
    columns::{fixed, malformed},
    prelude::*,
    schema::{snapshot_proofs, snapshots},
    text_enum,
};

text_enum! {
    /// How far a snapshot's attestation has come.
    pub enum AttestationStatus {
        /// Not sent yet, or sent and not confirmed.
        Pending = "owed",
        Confirmed = "confirmed",
        Revoked = "revoked",
    }
}

/// The columns of `snapshots` that an attestation vouches for.
#[derive(Debug, Clone, Queryable, QueryableByName, Selectable)]
#[diesel(table_name = snapshots)]
pub(crate) struct Hashes {
    protocol: String,
    protocol_version: i16,
    content_hash: Vec<u8>,
    raw_hash: Vec<u8>,
    fetched_at: DateTime<Utc>,
}

impl Hashes {
    pub fn unattested(&self) -> Result<Provenance, StoreError> {
        Ok(Provenance::unattested(
            self.protocol.clone(),
            self.protocol_version.try_into().map_err(|_| malformed("protocol_version"))?,
            fixed(&self.content_hash, "content_hash")?,
            fixed(&self.raw_hash, "raw_hash")?,
            self.fetched_at,
        ))
    }
}

/// A row of `snapshot_proofs`. A query that selects all of the view's columns can hold one with `#[diesel(embed)]`.
#[derive(Debug, Clone, QueryableByName)]
#[diesel(table_name = snapshot_proofs)]
pub struct Proof {
    pub snapshot_id: i64,
    #[diesel(column_name = state)]
    pub status: AttestationStatus,
    #[diesel(embed)]
    hashes: Hashes,
    uid: Option<Vec<u8>>,
    merkle_proof: Option<Vec<u8>>,
    chain_id: Option<i64>,
    attester: Option<Vec<u8>>,
}

impl Proof {
    /// The block that a result carries. A revoked attestation proves nothing, so it is left out.
    pub fn provenance(&self) -> Result<Provenance, StoreError> {
        match self.status {
            AttestationStatus::Revoked => self.hashes.unattested(),
            _ => self.provenance_even_if_revoked(),
        }
    }

    /// The block that the operator sees.
    pub(crate) fn provenance_even_if_revoked(&self) -> Result<Provenance, StoreError> {
        let unattested = self.hashes.unattested()?;
        let (Some(uid), Some(chain_id), Some(attester)) = (&self.uid, self.chain_id, &self.attester) else {
            return Ok(unattested);
        };
        let hashes = |proof: &Vec<u8>| proof.chunks_exact(32).map(H256::from_slice).collect();
        Ok(unattested.anchored(Anchor {
            uid: fixed(uid, "uid")?,
            chain_id: chain_id.cast_unsigned(),
            attester: fixed(attester, "attester")?,
            merkle_proof: self.merkle_proof.as_ref().map(hashes),
        }))
    }
}
