//! A signed payment as the seller receives it, and the receipt that the buyer gets back.

use ethers_core::types::{Bytes, H256, Signature};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::wire::{self, SCHEME, TICKET};
use crate::{Authorization, Header, Malformed, Network, Version, Wallet};

/// The typed fields of a payment header. All else that the buyer sent is dropped, because a
/// facilitator given extra fields may check those instead and leave `from` unproven.
#[derive(Clone, PartialEq, Eq)]
pub struct Payment {
    pub version: Version,
    pub network: Network,
    pub authorization: Authorization,
    /// Of any length: a smart wallet's signature does not recover to its address.
    pub signature: Bytes,
    /// The secret of the [`Challenge`](crate::Challenge) that this answers, which version 2 clients echo.
    /// Settling publishes the other fields, so only this tells the buyer's header from a rebuilt one.
    pub ticket: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    x402_version: u64,
    #[serde(flatten)]
    inline: Kind,
    #[serde(default)]
    accepted: Kind,
    payload: Payload,
}

#[derive(Default, Deserialize)]
struct Kind {
    scheme: Option<String>,
    network: Option<String>,
    #[serde(default)]
    extra: Value,
}

#[derive(Deserialize)]
struct Payload {
    signature: Bytes,
    authorization: Authorization,
}

impl Payment {
    /// Reads the value of an `X-PAYMENT` or `PAYMENT-SIGNATURE` header.
    pub fn decode(value: &str) -> Result<Self, Malformed> {
        let Envelope { x402_version, inline, accepted, payload } = wire::decode(value)?;
        let malformed = |problem: &str| Malformed(problem.into());
        let version = Version::from_number(x402_version).ok_or(malformed("x402Version must be 1 or 2"))?;
        let kind = if version == Version::V1 { inline } else { accepted };
        if kind.scheme.as_deref() != Some(SCHEME) {
            return Err(malformed("the scheme must be exact"));
        }
        let network = kind.network.and_then(|name| name.parse().ok()).ok_or(malformed("unknown network"))?;
        let (Payload { signature, authorization }, ticket) = (payload, kind.extra[TICKET].as_str());
        Ok(Self { version, network, authorization, signature, ticket: ticket.map(str::to_owned) })
    }

    /// The key that signed it. That is `from` for a genuine payment of a plain wallet, and never for a smart one.
    pub fn signer(&self) -> Option<Wallet> {
        let signature = Signature::try_from(&self.signature[..]).ok()?;
        signature.recover(self.authorization.digest(self.network)).ok().map(Wallet)
    }

    /// What a header would hold for a payment that came as JSON, as in an MCP call.
    pub fn header_value(json: &Value) -> String {
        wire::encode(json)
    }

    /// The message in `version`. Only version 2 repeats the terms, their resource and extensions.
    pub(crate) fn envelope(&self, version: Version, accepted: &Value, quote: &Value) -> Value {
        let payload = json!({"signature": self.signature, "authorization": self.authorization});
        let mut envelope = json!({"x402Version": version as u8, "payload": payload});
        match version {
            Version::V1 => {
                envelope["scheme"] = SCHEME.into();
                envelope["network"] = self.network.name(version).into();
            }
            Version::V2 => {
                envelope["accepted"] = accepted.clone();
                for echoed in ["resource", "extensions"] {
                    if let Some(value) = quote.get(echoed) {
                        envelope[echoed] = value.clone();
                    }
                }
            }
        }
        envelope
    }
}

/// Leaves out the signature and nonce, with which a reader of logs could spend the payment.
impl std::fmt::Debug for Payment {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Payment({} from {})", self.authorization.value, self.authorization.from)
    }
}

/// Proof of settlement, sent with the goods.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub success: bool,
    pub transaction: H256,
    pub network: String,
    #[serde(default)]
    pub payer: Option<Wallet>,
}

impl Receipt {
    /// The receipt header for `payment`, in the version that the buyer spoke.
    pub fn header(payment: &Payment, transaction: H256) -> Header {
        let network = payment.network.name(payment.version).into();
        let receipt = Self { success: true, transaction, network, payer: Some(payment.authorization.from) };
        Header { name: payment.version.receipt_header(), value: wire::encode(&receipt) }
    }

    /// Reads the value of an `X-PAYMENT-RESPONSE` or `PAYMENT-RESPONSE` header.
    pub fn decode(value: &str) -> Result<Self, Malformed> {
        wire::decode(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent() -> Value {
        json!({
            "x402Version": 1, "scheme": "exact", "network": "base",
            "payload": {"signature": "0xabcdef", "authorization": {
                "from": format!("0x{}", "ab".repeat(20)), "to": format!("0x{}", "22".repeat(20)),
                "value": "10000", "validAfter": "0", "validBefore": "99",
                "nonce": format!("0x{}", "cd".repeat(32)),
            }},
        })
    }

    #[test]
    fn recased_hex_is_the_same_payment() {
        let recased = sent().to_string().replace("abab", "ABAB").replace("cdcd", "CDCD");
        let recased = wire::encode(&serde_json::from_str::<Value>(&recased).unwrap());
        assert_eq!(Payment::decode(&recased).unwrap(), Payment::decode(&wire::encode(&sent())).unwrap());
    }

    #[test]
    fn fields_we_do_not_know_are_not_passed_on() {
        let mut padded = sent();
        padded["payload"]["permit2Authorization"] = json!({"from": "someone else"});
        let payment = Payment::decode(&wire::encode(&padded)).unwrap();
        let passed_on = payment.envelope(Version::V1, &Value::Null, &Value::Null);
        assert!(!passed_on.to_string().contains("permit2"));
        assert_eq!(Payment::decode(&wire::encode(&passed_on)).unwrap(), payment);
    }

    #[test]
    fn a_malformed_payment_says_what_is_wrong() {
        for (pointer, value, problem) in [
            ("/x402Version", json!(3), "1 or 2"),
            ("/x402Version", json!(2), "scheme"),
            ("/scheme", json!("upto"), "scheme"),
            ("/network", json!("solana"), "network"),
            ("/payload/authorization/value", json!("-1"), "whole number"),
            ("/payload/authorization/from", json!("alice"), "wallet"),
        ] {
            let mut broken = sent();
            *broken.pointer_mut(pointer).unwrap() = value;
            let error = Payment::decode(&wire::encode(&broken)).unwrap_err().to_string();
            assert!(error.contains(problem), "{pointer}: {error}");
        }
        assert_eq!(Payment::decode("{}").unwrap_err().to_string(), "not base64");
    }
}
