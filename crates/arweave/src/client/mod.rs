//! Everything that needs keys or a network.

mod deep_hash;
mod endpoint;
mod gateway;
mod item;
mod signature;
#[cfg(test)]
mod tests;
mod transaction;
mod wallet;

pub use endpoint::{Endpoint, HttpError};
pub use gateway::{FetchError, Gateway, Resource};
pub use item::{Item, ItemError};
pub use wallet::{Wallet, WalletError};

use base64::Engine;
use ring::digest::{Context, SHA256};
use serde::{Deserialize, Deserializer};

use crate::id::BASE64URL;

/// The SHA-256 of `parts`, one after another.
fn sha256(parts: &[&[u8]]) -> [u8; 32] {
    let mut context = Context::new(&SHA256);
    parts.iter().for_each(|part| context.update(part));
    context.finish().as_ref().try_into().expect("a SHA-256 digest has 32 bytes")
}

/// Bytes that JSON spells in base64url. Null is read as none.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
        let bytes = BASE64URL.decode(text.trim_end_matches('='));
        bytes.map(Self).map_err(|_| serde::de::Error::custom("a field is not base64url"))
    }
}
