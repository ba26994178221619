//! Withdraws a mistaken attestation.

use serde::Serialize;
use url::Url;
use wuzzy_eas::{Address, H256, Schema, checksummed};
use wuzzy_net::Progress;
use wuzzy_store::{Db, StoreError, attestations, batches::Purpose};

use super::{attester::Attester, error::AttestError, sender::Sender};

/// What was withdrawn.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Revocation {
    pub url: String,
    pub attestation_uid: H256,
    /// None if the chain had it as revoked already.
    pub transaction: Option<H256>,
    /// Other snapshots under the same root, which the next run of `attest` covers again.
    pub owed_again: i64,
}

/// Why nothing was revoked.
#[derive(Debug, thiserror::Error)]
pub enum RevokeError {
    #[error(transparent)]
    Attest(#[from] AttestError),
    #[error("the store has no such snapshot of {0}; give the URL as search results show it")]
    NotStored(Url),
    #[error("this snapshot of {0} is not attested; to revoke an earlier one, name it with --snapshot")]
    NotAttested(Url),
    #[error(
        "the attestation {0:#x} is not on this chain; set EAS_CHAIN and BASE_RPC_URL to the chain of its receipt"
    )]
    NotOnChain(H256),
    #[error("only its attester, {}, can revoke it; set ATTESTER_PRIVATE_KEY to that wallet's key", checksummed(*.0))]
    NotOurs(Address),
    #[error(
        "it shares a Merkle root with {0} other page(s), whose saved receipts would stop holding too; add --whole-root to go ahead"
    )]
    SharedRoot(i64),
}

impl From<StoreError> for RevokeError {
    fn from(error: StoreError) -> Self {
        Self::Attest(error.into())
    }
}

/// Revokes the attestation of a URL's current snapshot, or of the one with this number. It is never attested again.
pub async fn revoke(
    db: &Db,
    attester: &Attester,
    url: &Url,
    snapshot: Option<i32>,
    whole_root: bool,
    progress: Progress<'_>,
) -> Result<Revocation, RevokeError> {
    let mut sender = Sender::start(db, attester, true, progress).await?;
    sender.finish_pending().await?;
    let record = attestations::find(&mut sender.conn, url.as_str(), snapshot).await?;
    let record = record.ok_or_else(|| RevokeError::NotStored(url.clone()))?;
    let provenance = &record.receipt.provenance;
    let uid = provenance.attestation_uid.ok_or_else(|| RevokeError::NotAttested(url.clone()))?;
    let onchain =
        sender.node.ask(move |eas| eas.attestation(uid)).await?.ok_or(RevokeError::NotOnChain(uid))?;
    let owed_again = attestations::neighbours(&mut sender.conn, record.snapshot_id).await?;

    let transaction = if onchain.revoked_at.is_some() {
        attestations::mark_revoked(&mut sender.conn, record.snapshot_id).await?;
        None
    } else if onchain.attester != attester.key.address() {
        return Err(RevokeError::NotOurs(onchain.attester));
    } else if owed_again > 0 && !whole_root {
        return Err(RevokeError::SharedRoot(owed_again));
    } else {
        let schema = if provenance.merkle_proof.is_some() { Schema::ROOT } else { Schema::PAGE };
        let call = sender.node.eas.revoke(schema, uid);
        Some(sender.complete(Purpose::Revocation(record.snapshot_id), call).await?)
    };
    Ok(Revocation { url: record.receipt.url, attestation_uid: uid, transaction, owed_again })
}
