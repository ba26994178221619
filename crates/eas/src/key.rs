//! The attester's private key, which is read when it is needed and shown nowhere.

use ethers_core::types::Address;
use wuzzy_evm::Key;
use wuzzy_settings::{SettingError, Vars};

use crate::{SignedTransaction, Transaction};

const SETTING: &str = "ATTESTER_PRIVATE_KEY";

/// Signs the attester's transactions. Its `Debug` form shows only the address.
#[derive(Debug, Clone)]
pub struct AttesterKey(Key);

impl AttesterKey {
    /// Reads `ATTESTER_PRIVATE_KEY`. No error repeats the value.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Self::if_set(vars)?.ok_or_else(|| {
            SettingError::new(SETTING, "not set; set it to the key of the funded wallet that attests")
        })
    }

    /// Reads `ATTESTER_PRIVATE_KEY`, for callers that can do without it.
    pub fn if_set(vars: &Vars) -> Result<Option<Self>, SettingError> {
        Ok(vars.parse(SETTING)?.map(Self))
    }

    /// Reads 64 hex digits, with or without `0x`.
    pub fn from_hex(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    /// The wallet's address.
    pub fn address(&self) -> Address {
        self.0.wallet().0
    }

    /// Signs locally, so that the bytes can be stored before any node sees them.
    pub fn sign(&self, transaction: Transaction) -> SignedTransaction {
        let raw = self.0.sign_transaction(&transaction.request());
        SignedTransaction::new(transaction, raw)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_key_nor_a_mistyped_one_is_shown() {
        for text in ["5a".repeat(32), "5a".repeat(31)] {
            let read = AttesterKey::from_vars(&Vars::from_iter([(SETTING, text.as_str())]));
            assert_eq!(read.is_ok(), text.len() == 64);
            assert!(!format!("{read:?}").contains("5a5a5a"));
        }
    }
}
