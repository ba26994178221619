//! Private keys.

use std::{fmt, str::FromStr};

use ethers_core::types::{Bytes, H256, transaction::eip2718::TypedTransaction};
use ethers_signers::{LocalWallet, Signer};

use crate::Wallet;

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

    /// The 65-byte signature of a digest.
    pub fn sign(&self, digest: H256) -> Bytes {
        self.0.sign_hash(digest).expect("any 32 bytes can be signed").to_vec().into()
    }

    /// The signed bytes of a transaction, as a node takes them.
    pub fn sign_transaction(&self, request: &TypedTransaction) -> Vec<u8> {
        let signature = self.0.sign_transaction_sync(request).expect("any 32 bytes can be signed");
        request.rlp_signed(&signature).to_vec()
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
    fn a_key_survives_saving_and_stays_out_of_logs() {
        let key = Key::random();
        assert_eq!(format!("{}\n", key.reveal()).parse::<Key>().unwrap().wallet(), key.wallet());
        assert!(!format!("{key:?}").contains(&key.reveal()[2..]));
        assert_eq!(key.reveal()[2..].parse::<Key>().unwrap().wallet(), key.wallet());
    }

    #[test]
    fn what_is_not_a_key_is_refused() {
        for text in ["", "0x", "0x1234", &"00".repeat(32), &"ff".repeat(32), &"zz".repeat(32)] {
            assert_eq!(text.parse::<Key>().unwrap_err(), InvalidKey, "{text}");
        }
    }
}
