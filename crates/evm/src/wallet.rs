//! Addresses.

use std::fmt;
use std::str::FromStr;

use ethers_core::types::Address;
use ethers_core::utils::to_checksum;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An address. Parses in any letter case, and prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wallet(pub Address);

/// Text that is not an address.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a wallet address; write 0x and 40 hex digits")]
pub struct InvalidWallet;

/// Reads `0x` and 40 hex digits, in any case.
pub fn parse_address(text: &str) -> Result<Address, InvalidWallet> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).ok_or(InvalidWallet)?;
    <[u8; 20] as hex::FromHex>::from_hex(digits).map(Address::from).or(Err(InvalidWallet))
}

/// The EIP-55 spelling, whose letter case is a checksum.
pub fn checksummed(address: Address) -> String {
    to_checksum(&address, None)
}

impl Wallet {
    /// Its EIP-55 spelling.
    pub fn checksummed(self) -> String {
        checksummed(self.0)
    }
}

impl FromStr for Wallet {
    type Err = InvalidWallet;

    fn from_str(text: &str) -> Result<Self, InvalidWallet> {
        parse_address(text).map(Self)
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
}
