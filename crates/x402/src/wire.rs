//! What all messages share: versions, header names and their encoding.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wuzzy_evm::Naming;

/// The response header that carries a version 2 quote.
pub const PAYMENT_REQUIRED: &str = "payment-required";

/// The only payment scheme: a transfer of exactly the price.
pub(crate) const SCHEME: &str = "exact";

/// The key in a version 2 offer's `extra` that holds its secret.
pub(crate) const TICKET: &str = "ticket";

pub(crate) fn new_ticket() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// A version of the x402 protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1 = 1,
    V2 = 2,
}

impl Version {
    /// Every version, newest first.
    pub const ALL: [Self; 2] = [Self::V2, Self::V1];

    /// The request header that carries a payment.
    pub fn payment_header(self) -> &'static str {
        match self {
            Self::V1 => "x-payment",
            Self::V2 => "payment-signature",
        }
    }

    /// The response header that carries a receipt.
    pub fn receipt_header(self) -> &'static str {
        match self {
            Self::V1 => "x-payment-response",
            Self::V2 => "payment-response",
        }
    }

    pub(crate) fn from_number(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&version| version as u64 == number)
    }
}

impl From<Version> for Naming {
    fn from(version: Version) -> Self {
        match version {
            Version::V1 => Self::Plain,
            Version::V2 => Self::Caip2,
        }
    }
}

/// An HTTP header to send. Its value can be a credential, so `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    pub name: &'static str,
    pub value: String,
}

impl std::fmt::Debug for Header {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Header({})", self.name)
    }
}

/// A header value that cannot be read, and why.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub(crate) String);

pub(crate) fn encode(value: &impl Serialize) -> String {
    STANDARD.encode(serde_json::to_vec(value).expect("wire types are plain JSON"))
}

pub(crate) fn decode<T: DeserializeOwned>(value: &str) -> Result<T, Malformed> {
    let json = STANDARD.decode(value.trim()).map_err(|_| Malformed("not base64".into()))?;
    // The message can quote the input, and goes back to the sender in a header.
    serde_json::from_slice(&json).map_err(|error| Malformed(wuzzy_net::quote(&error.to_string())))
}

/// Numbers travel as decimal strings, since JavaScript cannot hold them all.
pub(crate) mod decimal {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(|_| de::Error::custom("expected a whole number below 2^64 in a string"))
    }
}
