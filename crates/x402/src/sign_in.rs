//! The `sign-in-with-x` extension: an EIP-4361 proof of a wallet, which needs no funds.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use ethers_core::types::{Bytes, H256, Signature};
use ethers_core::utils::hash_message;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::{Position, Url};

use crate::{Header, Key, Malformed, Network, QuoteError, Version, Wallet, wire};

/// The name of the extension, and of the request header that answers it.
pub const NAME: &str = "sign-in-with-x";

/// How long a challenge can be answered.
pub const LIFETIME: TimeDelta = TimeDelta::minutes(5);

const SIGNATURE_TYPE: &str = "eip191";

/// What the server asks a wallet to sign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub domain: String,
    pub uri: String,
    pub version: String,
    pub nonce: String,
    pub issued_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiration_time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Vec<String>>,
}

impl Prompt {
    /// A prompt for one request to `resource`. The nonce must be eight or more letters and digits.
    pub fn new(resource: &Url, statement: &str, nonce: String, issued_at: DateTime<Utc>) -> Self {
        let stamp = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Millis, true);
        Self {
            domain: authority(resource).into(),
            uri: resource.to_string(),
            version: "1".into(),
            nonce,
            issued_at: stamp(issued_at),
            statement: Some(statement.into()),
            expiration_time: Some(stamp(issued_at + LIFETIME)),
            not_before: None,
            request_id: None,
            resources: Some(vec![resource.to_string()]),
        }
    }

    /// The entry for a 402's `extensions`, under [`NAME`].
    pub fn extension(&self, network: Network) -> Value {
        let required =
            ["domain", "address", "uri", "version", "chainId", "type", "nonce", "issuedAt", "signature"];
        let properties: Value = required.iter().map(|&name| (name, json!({"type": "string"}))).collect();
        json!({
            "info": self,
            "supportedChains": [{"chainId": network.name(Version::V2), "type": SIGNATURE_TYPE}],
            "schema": {
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "type": "object", "properties": properties, "required": required,
            },
        })
    }
}

/// A signed [`Prompt`]. The server must check that it issued the prompt, and use it only once.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    #[serde(flatten)]
    pub prompt: Prompt,
    pub address: Wallet,
    pub chain_id: String,
    #[serde(rename = "type")]
    signature_type: String,
    pub signature: Bytes,
}

impl Proof {
    /// Reads the value of a `SIGN-IN-WITH-X` header.
    pub fn decode(value: &str) -> Result<Self, Malformed> {
        wire::decode(value)
    }

    /// The EIP-191 digest of the message, which is what a smart wallet is asked about.
    pub fn digest(&self) -> H256 {
        hash_message(self.message())
    }

    /// Whether the key of `address` made the signature. Always false for a smart wallet.
    pub fn is_signed_by_key(&self) -> bool {
        Signature::try_from(&self.signature[..])
            .is_ok_and(|signature| signature.verify(self.digest(), self.address.0).is_ok())
    }

    fn message(&self) -> String {
        let Prompt { domain, uri, version, nonce, issued_at, .. } = &self.prompt;
        let address = self.address.checksummed();
        let statement = self.prompt.statement.as_ref().map(|text| format!("{text}\n")).unwrap_or_default();
        let chain = self.chain_id.trim_start_matches("eip155:");
        let mut message = format!(
            "{domain} wants you to sign in with your Ethereum account:\n{address}\n\n{statement}\n\
             URI: {uri}\nVersion: {version}\nChain ID: {chain}\nNonce: {nonce}\nIssued At: {issued_at}"
        );
        for (label, value) in [
            ("Expiration Time", &self.prompt.expiration_time),
            ("Not Before", &self.prompt.not_before),
            ("Request ID", &self.prompt.request_id),
        ] {
            message.extend(value.iter().map(|value| format!("\n{label}: {value}")));
        }
        if let Some(resources) = &self.prompt.resources {
            message.push_str("\nResources:");
            message.extend(resources.iter().map(|resource| format!("\n- {resource}")));
        }
        message
    }
}

/// Signs a server's challenge, unless it could be passed on to sign in somewhere else.
pub(crate) fn answer(extension: &Value, key: &Key, called: &Url) -> Result<Header, QuoteError> {
    let prompt = Prompt::deserialize(&extension["info"]).map_err(|error| Malformed(error.to_string()))?;
    let same_origin = Url::parse(&prompt.uri).is_ok_and(|uri| uri.origin() == called.origin());
    if !same_origin || prompt.domain != authority(called) {
        return Err(QuoteError::ForeignSignIn);
    }
    let mut chains = extension["supportedChains"].as_array().into_iter().flatten();
    let chain = chains.find(|chain| chain["type"] == SIGNATURE_TYPE);
    let chain_id = chain.and_then(|chain| chain["chainId"].as_str()).ok_or(QuoteError::NoSignIn)?;
    let mut proof = Proof {
        prompt,
        address: key.wallet(),
        chain_id: chain_id.into(),
        signature_type: SIGNATURE_TYPE.into(),
        signature: Bytes::new(),
    };
    proof.signature = key.sign(proof.digest());
    Ok(Header { name: NAME, value: wire::encode(&proof) })
}

fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn challenge() -> (Url, Value) {
        let url = Url::parse("https://api.example:8443/indexes/docs").unwrap();
        let issued = DateTime::from_timestamp(1_700_000_000, 0).unwrap();
        let extension =
            Prompt::new(&url, "Delete an index", "abcd1234".into(), issued).extension(Network::Base);
        (url, extension)
    }

    #[test]
    fn the_signed_message_is_eip_4361() {
        let ((url, extension), key) = (challenge(), Key::random());
        let mut proof = Proof::decode(&answer(&extension, &key, &url).unwrap().value).unwrap();
        let expected = [
            "api.example:8443 wants you to sign in with your Ethereum account:",
            &key.wallet().checksummed(),
            "",
            "Delete an index",
            "",
            "URI: https://api.example:8443/indexes/docs",
            "Version: 1",
            "Chain ID: 8453",
            "Nonce: abcd1234",
            "Issued At: 2023-11-14T22:13:20.000Z",
            "Expiration Time: 2023-11-14T22:18:20.000Z",
            "Resources:",
            "- https://api.example:8443/indexes/docs",
        ];
        assert_eq!(proof.message(), expected.join("\n"));
        assert!(proof.is_signed_by_key());
        proof.address = Key::random().wallet();
        assert!(!proof.is_signed_by_key());
    }

    #[test]
    fn a_challenge_for_another_site_is_not_signed() {
        let called = Url::parse("https://other.example/indexes/docs").unwrap();
        assert_eq!(answer(&challenge().1, &Key::random(), &called), Err(QuoteError::ForeignSignIn));
    }
}
