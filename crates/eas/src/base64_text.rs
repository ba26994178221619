//! Bytes as standard base64, for `#[serde(with)]`.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serializer, de::Error};

pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let decoded = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
    decoded.map_err(|cause| D::Error::custom(format!("a field is not base64: {cause}")))
}
