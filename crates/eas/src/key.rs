//! The attester's private key, which is read when it is needed and shown nowhere.

use std::fmt;

use ethers_core::types::Address;
use ethers_signers::{LocalWallet, Signer};
use wuzzy_settings::{SettingError, Vars};

use crate::{SignedTransaction, Transaction};

const SETTING: &str = "ATTESTER_PRIVATE_KEY";

/// Signs the attester's transactions. Its `Debug` form shows only the address.
#[derive(Clone)]
pub struct AttesterKey(LocalWallet);

impl AttesterKey {
    /// Reads `ATTESTER_PRIVATE_KEY`. No error repeats the value.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Self::if_set(vars)?.ok_or_else(|| {
            SettingError::new(SETTING, "not set; set it to the key of the funded wallet that attests")
        })
    }

    /// Reads `ATTESTER_PRIVATE_KEY`, for callers that can do without it.
    pub fn if_set(vars: &Vars) -> Result<Option<Self>, SettingError> {
        let malformed = || SettingError::new(SETTING, "not a private key; expected 0x and 64 hex digits");
        vars.text(SETTING).map(|text| Self::from_hex(text).ok_or_else(malformed)).transpose()
    }

    /// Reads 64 hex digits, with or without `0x`.
    pub fn from_hex(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    /// The wallet's address.
    pub fn address(&self) -> Address {
        self.0.address()
    }

    /// Signs locally, so that the bytes can be stored before any node sees them.
    pub fn sign(&self, transaction: Transaction) -> SignedTransaction {
        let request = transaction.request();
        let signature = self.0.sign_transaction_sync(&request).expect("a valid key signs any 32-byte hash");
        SignedTransaction::new(transaction, request.rlp_signed(&signature).to_vec())
    }
}

impl fmt::Debug for AttesterKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AttesterKey").field(&self.address()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_read_with_or_without_its_prefix_and_never_shown() {
        let digits = "5a".repeat(32);
        let key = AttesterKey::from_hex(&digits).unwrap();
        assert_eq!(key.address(), AttesterKey::from_hex(&format!("0x{digits}")).unwrap().address());
        assert!(!format!("{key:?}").contains("5a5a5a"));
    }

    #[test]
    fn what_is_not_a_key_is_refused() {
        for text in ["", "0x", "0x1234", &"00".repeat(32), &"ff".repeat(32), &"zz".repeat(32)] {
            assert!(AttesterKey::from_hex(text).is_none(), "{text}");
        }
    }
}
