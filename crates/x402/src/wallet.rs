//! Addresses, and the keys that control them.

use std::fmt;
use std::str::FromStr;

use ethers_core::types::{Address, Bytes, H256};
use ethers_core::utils::to_checksum;
use ethers_signers::{LocalWallet, Signer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An address. Parses in any letter case, and prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wallet(pub Address);

/// Text that is not an address.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a wallet address; write 0x and 40 hex digits")]
pub struct InvalidWallet;

impl Wallet {
    /// The EIP-55 spelling, whose letter case is a checksum.
    pub fn checksummed(self) -> String {
        to_checksum(&self.0, None)
    }
}

impl FromStr for Wallet {
    type Err = InvalidWallet;

    fn from_str(text: &str) -> Result<Self, InvalidWallet> {
        let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).ok_or(InvalidWallet)?;
        let mut address = Address::zero();
        hex::decode_to_slice(digits, address.as_bytes_mut()).map_err(|_| InvalidWallet)?;
        Ok(Self(address))
    }
}

impl fmt::Display for Wallet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// Checksummed, as the official clients write it.
impl Serialize for Wallet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.checksummed())
    }
}

impl<'de> Deserialize<'de> for Wallet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// A private key. Its `Debug` shows only the address.
#[derive(Clone)]
pub struct Key(LocalWallet);

/// Text that is not a private key.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a private key; write 0x and 64 hex digits")]
pub struct InvalidKey;

impl Key {
    /// A new key from the system's randomness.
    pub fn random() -> Self {
        Self(LocalWallet::new(&mut ethers_core::rand::rngs::OsRng))
    }

    /// The address that this key controls.
    pub fn wallet(&self) -> Wallet {
        Wallet(self.0.address())
    }

    /// The secret itself as `0x` and hex, for saving it.
    pub fn reveal(&self) -> String {
        format!("0x{}", hex::encode(self.0.signer().to_bytes()))
    }

    pub(crate) fn sign(&self, digest: H256) -> Bytes {
        self.0.sign_hash(digest).expect("any 32 bytes can be signed").to_vec().into()
    }
}

impl FromStr for Key {
    type Err = InvalidKey;

    fn from_str(text: &str) -> Result<Self, InvalidKey> {
        let text = text.trim();
        let mut secret = [0; 32];
        hex::decode_to_slice(text.strip_prefix("0x").unwrap_or(text), &mut secret).map_err(|_| InvalidKey)?;
        LocalWallet::from_bytes(&secret).map(Self).map_err(|_| InvalidKey)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Key({})", self.wallet())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_the_same_in_any_case() {
        let spelt = "0x036CbD53842c5426634e7929541eC2318f3dCF7e";
        let wallet: Wallet = spelt.parse().unwrap();
        assert_eq!(spelt.to_uppercase().parse(), Ok(wallet));
        assert_eq!(wallet.to_string(), spelt.to_lowercase());
        assert_eq!(wallet.checksummed(), spelt);
        for text in ["", "0x", &spelt[2..], &spelt[..41], "alice.eth"] {
            assert_eq!(text.parse::<Wallet>(), Err(InvalidWallet), "{text}");
        }
    }

    #[test]
    fn a_key_survives_saving_and_stays_out_of_logs() {
        let key = Key::random();
        assert_eq!(format!("{}\n", key.reveal()).parse::<Key>().unwrap().wallet(), key.wallet());
        assert!(!format!("{key:?}").contains(&key.reveal()[2..]));
        assert!("0x1234".parse::<Key>().is_err());
        assert!("00".repeat(32).parse::<Key>().is_err());
    }
}
