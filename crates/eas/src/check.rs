//! Whether a receipt holds, from the chain alone.

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
};

use chrono::{DateTime, Utc};
use ethers_core::types::{Address, H256};
use wuzzy_settings::SettingError;

use crate::{
    Attestation, Claim, EAS_ADDRESS, Eas, EasConfig, Network, Receipt, Rpc, RpcError, Schema, checksummed,
    merkle,
};

/// What the chain says of a receipt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// The trusted attester attested exactly this.
    Holds { attested_at: DateTime<Utc> },
    /// The receipt names no attestation.
    Unattested,
    /// The trusted attester attested this, and has withdrawn it.
    Revoked { revoked_at: DateTime<Utc> },
    /// The chain does not say what the receipt says.
    Disagrees(Mismatch),
}

impl Verdict {
    /// True only for [`Self::Holds`].
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds { .. })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds { attested_at } => write!(f, "the receipt holds; attested at {attested_at}"),
            Self::Unattested => write!(f, "the result is not attested"),
            Self::Revoked { revoked_at } => write!(f, "the attestation was revoked at {revoked_at}"),
            Self::Disagrees(mismatch) => write!(f, "the receipt disagrees with the chain: {mismatch}"),
        }
    }
}

/// How a receipt departs from the chain.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("there is no attestation with its UID")]
    UnknownUid,
    #[error("it was attested by {}, which is not the trusted attester", checksummed(*.0))]
    Attester(Address),
    #[error("the attestation is not of a page, by its schema or its data")]
    Schema,
    /// The receipt's field of this name.
    #[error("its {0} is not the attested one")]
    Field(&'static str),
    #[error("its fields and merkleProof do not lead to the attested root")]
    Proof,
    #[error("its text, place and proof do not lead to the attested root")]
    Quotation,
    #[error("the attestation has expired")]
    Expired,
}

/// Why there is no verdict.
#[derive(Debug, Clone, thiserror::Error)]
pub enum CheckError {
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error(
        "the receipt names chain {receipt}, but the node serves chain {node}; point BASE_RPC_URL at that chain"
    )]
    OtherChain { receipt: u64, node: u64 },
}

/// Checks receipts against a node and the one attester that the caller trusts.
#[derive(Debug, Clone)]
pub struct Checker {
    eas: Eas,
    attester: Address,
}

impl Checker {
    /// A checker that trusts `attester`. Take that address from the operator, never from a receipt.
    pub fn new(rpc: Rpc, attester: Address) -> Self {
        Self { eas: Eas::new(rpc, EAS_ADDRESS), attester }
    }

    /// The checker that `BASE_RPC_URL` and `EAS_ATTESTER` describe. Both must be set.
    pub fn from_config(config: &EasConfig) -> Result<Self, SettingError> {
        let unset = |name, cure: &str| SettingError::new(name, format!("not set; set it to {cure}"));
        let rpc = config.rpc.clone().ok_or_else(|| unset("BASE_RPC_URL", "a node of the receipt's chain"))?;
        let attester = config.attester.ok_or_else(|| unset("EAS_ATTESTER", "the attester that you trust"))?;
        Ok(Self { eas: Eas::new(rpc, config.address), attester })
    }

    /// The attester that it trusts.
    pub fn attester(&self) -> Address {
        self.attester
    }

    /// Checks one receipt.
    pub fn check(&self, receipt: &Receipt) -> Result<Verdict, CheckError> {
        self.read(receipt.provenance.attestation_uid).receipt(receipt, self.attester)
    }

    /// Checks many receipts, in far fewer requests than one at a time. There is an answer for each, in order.
    pub fn check_all<'a>(
        &self,
        receipts: impl IntoIterator<Item = &'a Receipt>,
    ) -> Vec<Result<Verdict, CheckError>> {
        let receipts: Vec<_> = receipts.into_iter().collect();
        let reading = self.read(receipts.iter().filter_map(|receipt| receipt.provenance.attestation_uid));
        receipts.into_iter().map(|receipt| reading.receipt(receipt, self.attester)).collect()
    }

    /// Reads these attestations, to check the receipts and quotations that name them.
    pub fn read(&self, uids: impl IntoIterator<Item = H256>) -> Reading {
        Reading(self.find(Vec::from_iter(BTreeSet::from_iter(uids))))
    }

    fn find(&self, uids: Vec<H256>) -> Result<Found, RpcError> {
        if uids.is_empty() {
            return Ok(Found::default());
        }
        let chain_id = self.eas.rpc.chain_id()?;
        let found = self.eas.attestations(&uids)?.into_iter().zip(uids);
        Ok(Found { chain_id, attestations: found.filter_map(|(found, uid)| Some((uid, found?))).collect() })
    }
}

/// What the node said at one moment. Do not keep it, since a revocation can come at any time.
#[derive(Debug)]
pub struct Reading(Result<Found, RpcError>);

#[derive(Debug, Default)]
struct Found {
    chain_id: u64,
    attestations: HashMap<H256, Attestation>,
}

impl Reading {
    /// What the chain says of a receipt, to someone who trusts this attester.
    pub fn receipt(&self, receipt: &Receipt, trusted: Address) -> Result<Verdict, CheckError> {
        let Some(uid) = receipt.provenance.attestation_uid else { return Ok(Verdict::Unattested) };
        let node = self.found()?.chain_id;
        match (self.attestation(uid)?, receipt.provenance.chain_id) {
            (Some(attestation), _) => Ok(judge(receipt, attestation, node, trusted)),
            (None, Some(receipt)) if receipt != node => Err(CheckError::OtherChain { receipt, node }),
            (None, _) => Ok(Verdict::Disagrees(Mismatch::UnknownUid)),
        }
    }

    pub(crate) fn attestation(&self, uid: H256) -> Result<Option<&Attestation>, RpcError> {
        Ok(self.found()?.attestations.get(&uid))
    }

    fn found(&self) -> Result<&Found, RpcError> {
        self.0.as_ref().map_err(RpcError::clone)
    }
}

fn judge(receipt: &Receipt, attestation: &Attestation, chain_id: u64, trusted: Address) -> Verdict {
    if attestation.attester != trusted {
        return Verdict::Disagrees(Mismatch::Attester(attestation.attester));
    }
    let compared = compare_claim(receipt, attestation).and(compare_rest(receipt, attestation, chain_id));
    compared.map_or_else(Verdict::Disagrees, |()| standing(attestation))
}

/// The verdict on what an attestation does say.
pub(crate) fn standing(attestation: &Attestation) -> Verdict {
    let time = |seconds: u64| DateTime::from_timestamp(seconds.cast_signed(), 0).unwrap_or_default();
    match (attestation.revoked_at, attestation.expires_at) {
        (Some(revoked_at), _) => Verdict::Revoked { revoked_at: time(revoked_at) },
        (_, Some(expiry)) if expiry <= Utc::now().timestamp().cast_unsigned() => {
            Verdict::Disagrees(Mismatch::Expired)
        }
        _ => Verdict::Holds { attested_at: time(attestation.time) },
    }
}

/// Compares the six attested fields, directly or through the proof.
fn compare_claim(receipt: &Receipt, attestation: &Attestation) -> Result<(), Mismatch> {
    let (claimed, proof) = (receipt.claim(), &receipt.provenance.merkle_proof);
    let attested = match attestation.schema {
        schema if schema == Schema::ROOT.uid() => {
            let root = proof.as_ref().map(|proof| merkle::root_of(claimed.leaf(), proof));
            return root.filter(|root| root.as_bytes() == attestation.data).map(drop).ok_or(Mismatch::Proof);
        }
        schema if schema == Schema::PAGE.uid() => Claim::decode(&attestation.data),
        schema if schema == Schema::FIVE_FIELD_PAGE.uid() => Claim::decode_five_fields(&attestation.data),
        _ => None,
    };
    let attested = attested.ok_or(Mismatch::Schema)?;
    all_agree([
        ("url", claimed.url == attested.url),
        ("protocol", claimed.protocol == attested.protocol),
        ("protocolVersion", claimed.protocol_version == attested.protocol_version),
        ("contentHash", claimed.content_hash == attested.content_hash),
        ("rawHash", claimed.raw_hash == attested.raw_hash),
        ("fetchedAt", claimed.fetched_at == attested.fetched_at),
        ("merkleProof", proof.is_none()),
    ])
}

/// Compares what a receipt says beyond its claim, so that no part of a receipt that holds can mislead.
fn compare_rest(receipt: &Receipt, attestation: &Attestation, chain_id: u64) -> Result<(), Mismatch> {
    let said = &receipt.provenance;
    // The service behind the five-field schema names no chain or attester, and gives milliseconds.
    let lenient = attestation.schema == Schema::FIVE_FIELD_PAGE.uid();
    let link = Network::from_chain_id(chain_id)
        .zip(said.attestation_uid)
        .map(|(chain, uid)| chain.attestation_url(uid));
    all_agree([
        ("fetchedAt", lenient || said.fetched_at.timestamp_subsec_nanos() == 0),
        ("chainId", said.chain_id.map_or(lenient, |id| id == chain_id)),
        ("attester", said.attester.map_or(lenient, |attester| attester == attestation.attester)),
        ("attestationUrl", said.attestation_url.is_none() || said.attestation_url == link),
    ])
}

fn all_agree<const N: usize>(fields: [(&'static str, bool); N]) -> Result<(), Mismatch> {
    fields.into_iter().find(|(_, agrees)| !agrees).map_or(Ok(()), |(name, _)| Err(Mismatch::Field(name)))
}

#[cfg(test)]
mod tests {
    use ethers_core::types::H160;

    use super::*;
    use crate::{Anchor, Provenance};

    const TRUSTED: Address = H160([7; 20]);
    const BASE: u64 = 8453;

    /// A receipt, and the attestation under `schema` that bears it out.
    fn attested(schema: Schema) -> (Receipt, Attestation) {
        let claim = Claim::example("https://example.org/a");
        let merkle_proof = (schema == Schema::ROOT).then(|| vec![H256([3; 32])]);
        let data = match &merkle_proof {
            Some(proof) => merkle::root_of(claim.leaf(), proof).0.to_vec(),
            None if schema == Schema::PAGE => claim.encode(),
            None => claim.encode_five_fields(),
        };
        let fetched_at = DateTime::from_timestamp(1_700_000_000, 0).unwrap();
        let provenance =
            Provenance::unattested(claim.protocol, 1, claim.content_hash, claim.raw_hash, fetched_at)
                .anchored(Anchor { uid: H256([9; 32]), chain_id: BASE, attester: TRUSTED, merkle_proof });
        let attestation = Attestation {
            schema: schema.uid(),
            attester: TRUSTED,
            time: 1,
            expires_at: None,
            revoked_at: None,
            data,
        };
        (Receipt { url: claim.url, provenance }, attestation)
    }

    #[test]
    fn a_change_to_any_field_is_refused_under_every_schema() {
        let changes: [fn(&mut Receipt); 10] = [
            |r| r.url.push('b'),
            |r| r.provenance.protocol.push('x'),
            |r| r.provenance.protocol_version = 2,
            |r| r.provenance.content_hash[31] ^= 1,
            |r| r.provenance.raw_hash[0] ^= 1,
            |r| r.provenance.fetched_at += chrono::TimeDelta::seconds(1),
            |r| r.provenance.attestation_url = Some("https://example.org/lookalike".into()),
            |r| r.provenance.chain_id = Some(84532),
            |r| r.provenance.attester = Some(H160([8; 20])),
            |r| r.provenance.merkle_proof = Some(vec![]),
        ];
        for schema in [Schema::PAGE, Schema::FIVE_FIELD_PAGE, Schema::ROOT] {
            let (receipt, attestation) = attested(schema);
            assert!(judge(&receipt, &attestation, BASE, TRUSTED).holds(), "{schema}");
            for (number, change) in changes.iter().enumerate() {
                let mut changed = receipt.clone();
                change(&mut changed);
                let verdict = judge(&changed, &attestation, BASE, TRUSTED);
                assert!(
                    matches!(verdict, Verdict::Disagrees(_)),
                    "change {number} under {schema}: {verdict}"
                );
            }
        }
    }

    #[test]
    fn only_five_field_receipts_may_say_less_than_ours() {
        let changes: [fn(&mut Provenance); 3] = [
            |p| p.fetched_at += chrono::TimeDelta::milliseconds(359),
            |p| p.chain_id = None,
            |p| p.attester = None,
        ];
        for schema in [Schema::PAGE, Schema::FIVE_FIELD_PAGE, Schema::ROOT] {
            for change in changes {
                let (mut receipt, attestation) = attested(schema);
                change(&mut receipt.provenance);
                assert_eq!(
                    judge(&receipt, &attestation, BASE, TRUSTED).holds(),
                    schema == Schema::FIVE_FIELD_PAGE
                );
            }
        }
    }

    #[test]
    fn the_state_of_the_attestation_decides_as_well() {
        let (receipt, good) = attested(Schema::PAGE);
        let verdict = |attestation| judge(&receipt, &attestation, BASE, TRUSTED);
        let stranger = H160([8; 20]);
        for (attestation, mismatch) in [
            (Attestation { attester: stranger, ..good.clone() }, Mismatch::Attester(stranger)),
            (Attestation { schema: H256([5; 32]), ..good.clone() }, Mismatch::Schema),
            (Attestation { data: vec![1, 2, 3], ..good.clone() }, Mismatch::Schema),
            (Attestation { expires_at: Some(2), ..good.clone() }, Mismatch::Expired),
        ] {
            assert_eq!(verdict(attestation), Verdict::Disagrees(mismatch));
        }
        assert!(matches!(verdict(Attestation { revoked_at: Some(2), ..good }), Verdict::Revoked { .. }));
    }
}
