//! The provenance block of a result, and a saved result read back as a receipt.

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use ethers_core::types::{Address, H256};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::{Claim, Network, checksummed};

/// What was fetched and when, and where on the chain that is attested.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    /// With `protocolVersion`, names the procedure that made the hashes.
    pub protocol: String,
    pub protocol_version: u8,
    /// SHA-256 of the canonical markdown.
    #[serde(with = "hex")]
    pub content_hash: [u8; 32],
    /// SHA-256 of the response body.
    #[serde(with = "hex")]
    pub raw_hash: [u8; 32],
    /// When the page was fetched, in whole seconds as onchain.
    #[serde(serialize_with = "with_milliseconds")]
    pub fetched_at: DateTime<Utc>,
    /// The EAS attestation. Null until the page is attested, and after a revocation.
    pub attestation_uid: Option<H256>,
    /// The explorer's page for the attestation.
    pub attestation_url: Option<String>,
    /// The chain that holds the attestation.
    pub chain_id: Option<u64>,
    /// The wallet that attested. This is a claim: compare the chain's attester with an address that you trust.
    #[serde(serialize_with = "with_checksum")]
    pub attester: Option<Address>,
    /// Present only when the attestation is of a Merkle root: the path to it from this page's leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merkle_proof: Option<Vec<H256>>,
}

/// Where a claim is attested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub uid: H256,
    pub chain_id: u64,
    pub attester: Address,
    pub merkle_proof: Option<Vec<H256>>,
}

impl Provenance {
    /// The block of a snapshot that is not attested. The time is cut to the seconds that the chain will hold.
    pub fn unattested(
        protocol: String,
        protocol_version: u8,
        content_hash: [u8; 32],
        raw_hash: [u8; 32],
        fetched_at: DateTime<Utc>,
    ) -> Self {
        Self {
            protocol,
            protocol_version,
            content_hash,
            raw_hash,
            fetched_at: fetched_at.trunc_subsecs(0),
            attestation_uid: None,
            attestation_url: None,
            chain_id: None,
            attester: None,
            merkle_proof: None,
        }
    }

    /// The same block, pointing at its attestation.
    pub fn anchored(self, anchor: Anchor) -> Self {
        Self {
            attestation_uid: Some(anchor.uid),
            attestation_url: Network::from_chain_id(anchor.chain_id)
                .map(|chain| chain.attestation_url(anchor.uid)),
            chain_id: Some(anchor.chain_id),
            attester: Some(anchor.attester),
            merkle_proof: anchor.merkle_proof,
            ..self
        }
    }
}

/// A time as receipts and the API write it, such as `2027-01-31T12:00:00.000Z`.
pub fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn with_milliseconds<S: Serializer>(time: &DateTime<Utc>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&timestamp(*time))
}

fn with_checksum<S: Serializer>(address: &Option<Address>, serializer: S) -> Result<S::Ok, S::Error> {
    address.map(checksummed).serialize(serializer)
}

/// The attested part of a result from `/search` or `/contents`. Its other fields are ignored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub url: String,
    pub provenance: Provenance,
}

/// Why saved text holds no receipts.
#[derive(Debug, thiserror::Error)]
pub enum ReceiptError {
    #[error("not JSON ({0}); save a search response, or one of its results, as it came")]
    NotJson(serde_json::Error),
    #[error("result {number} is not a receipt ({cause}); it needs its url and its whole provenance block")]
    Incomplete { number: usize, cause: serde_json::Error },
    #[error("the response has no results, so there is nothing to check")]
    Empty,
}

impl Receipt {
    /// The receipts in saved JSON: a whole response, a list of results, or one result.
    pub fn all_in(json: &str) -> Result<Vec<Self>, ReceiptError> {
        Self::results_in(json)
    }

    /// Like [`Self::all_in`], for a type that also keeps other fields of a result.
    pub fn results_in<T: serde::de::DeserializeOwned>(json: &str) -> Result<Vec<T>, ReceiptError> {
        let mut saved: Value = serde_json::from_str(json).map_err(ReceiptError::NotJson)?;
        let results = match saved.get_mut("results").map(Value::take).unwrap_or(saved) {
            Value::Array(results) if results.is_empty() => return Err(ReceiptError::Empty),
            Value::Array(results) => results,
            one => vec![one],
        };
        let read = |(result, number)| {
            serde_json::from_value(result).map_err(|cause| ReceiptError::Incomplete { number, cause })
        };
        results.into_iter().zip(1..).map(read).collect()
    }

    /// The six fields that the receipt says are attested.
    pub fn claim(&self) -> Claim {
        let Provenance { protocol, protocol_version, content_hash, raw_hash, fetched_at, .. } =
            &self.provenance;
        Claim {
            url: self.url.clone(),
            protocol: protocol.clone(),
            protocol_version: *protocol_version,
            content_hash: *content_hash,
            raw_hash: *raw_hash,
            fetched_at: fetched_at.timestamp().cast_unsigned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn unattested() -> Provenance {
        let fetched_at = "2026-09-06T04:28:39.359Z".parse().unwrap();
        Provenance::unattested("wuzzy/crawl-experimental".into(), 1, [0xab; 32], [0xcd; 32], fetched_at)
    }

    fn attested(merkle_proof: Option<Vec<H256>>) -> Provenance {
        let attester = "0x3c44cdddb6a900fa2b585dd299e03d12fa4293bc".parse().unwrap();
        unattested().anchored(Anchor { uid: H256([1; 32]), chain_id: 8453, attester, merkle_proof })
    }

    #[test]
    fn an_unattested_block_has_nulls_and_no_proof() {
        let expected = json!({
            "protocol": "wuzzy/crawl-experimental", "protocolVersion": 1,
            "contentHash": "ab".repeat(32), "rawHash": "cd".repeat(32), "fetchedAt": "2026-09-06T04:28:39.000Z",
            "attestationUid": null, "attestationUrl": null, "chainId": null, "attester": null,
        });
        assert_eq!(json!(unattested()), expected);
    }

    #[test]
    fn an_attested_block_links_to_its_own_chain() {
        let (block, uid) = (json!(attested(None)), format!("0x{}", "01".repeat(32)));
        assert_eq!(block["attestationUrl"], format!("https://base.easscan.org/attestation/view/{uid}"));
        assert_eq!(block["attester"], "0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC");
        assert_eq!(block.get("merkleProof"), None);
        assert_eq!(json!(attested(Some(vec![])))["merkleProof"], json!([]));
    }

    #[test]
    fn a_response_a_list_and_one_result_all_read() {
        let receipt =
            Receipt { url: "https://example.org/".into(), provenance: attested(Some(vec![H256([2; 32])])) };
        let result = json!({"url": receipt.url, "title": "Example", "provenance": receipt.provenance});
        for saved in [json!({"query": "q", "results": [result]}), json!([result]), result] {
            assert_eq!(Receipt::all_in(&saved.to_string()).unwrap(), std::slice::from_ref(&receipt));
        }
    }

    #[test]
    fn what_holds_no_receipt_is_named() {
        let error = |json| Receipt::all_in(json).unwrap_err().to_string();
        assert!(error("{").starts_with("not JSON"));
        assert!(error(r#"{"results":[]}"#).contains("no results"));
        assert!(error(r#"[{"url":"x"}]"#).contains("result 1 is not a receipt (missing field `provenance`"));
    }
}
