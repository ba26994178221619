//! The 43 characters that name a transaction, a data item, a process or a wallet.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use serde::{Deserialize, Serialize};

use crate::AddressError;

/// Base64url as Arweave writes it. Nodes ignore the two spare bits of an id, so this does too.
pub(crate) const BASE64URL: GeneralPurpose =
    GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// An Arweave id. It is case-sensitive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    /// How many characters an id has.
    pub const LENGTH: usize = 43;

    /// The id that spells these bytes.
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        Self(BASE64URL.encode(bytes))
    }

    /// The 32 bytes that the id spells.
    pub fn to_bytes(&self) -> Vec<u8> {
        BASE64URL.decode(&self.0).expect("an id is checked when it is made")
    }

    /// The id as it is written.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn is_base64url(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
}

impl FromStr for Id {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        (text.len() == Self::LENGTH && is_base64url(text))
            .then(|| Self(text.to_owned()))
            .ok_or(AddressError::Id)
    }
}

impl TryFrom<String> for Id {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, AddressError> {
        text.parse()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
