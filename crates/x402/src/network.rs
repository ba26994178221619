//! The chains that payments settle on.

use std::fmt;
use std::str::FromStr;

use crate::{Version, Wallet};

/// A chain with a USDC contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Network {
    Base,
    BaseSepolia,
}

/// A name that is no [`Network`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown network; use base or base-sepolia")]
pub struct UnknownNetwork;

impl Network {
    /// The EIP-155 chain id.
    pub fn chain_id(self) -> u64 {
        match self {
            Self::Base => 8453,
            Self::BaseSepolia => 84532,
        }
    }

    /// What a version of the protocol calls this network.
    pub fn name(self, version: Version) -> &'static str {
        match (self, version) {
            (Self::Base, Version::V1) => "base",
            (Self::Base, Version::V2) => "eip155:8453",
            (Self::BaseSepolia, Version::V1) => "base-sepolia",
            (Self::BaseSepolia, Version::V2) => "eip155:84532",
        }
    }

    /// The address of Circle's USDC contract.
    pub fn usdc(self) -> Wallet {
        let address = match self {
            Self::Base => "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
            Self::BaseSepolia => "0x036CbD53842c5426634e7929541eC2318f3dCF7e",
        };
        address.parse().expect("a constant address")
    }

    /// The name and version in that contract's EIP-712 domain.
    pub(crate) fn usdc_domain(self) -> (&'static str, &'static str) {
        match self {
            Self::Base => ("USD Coin", "2"),
            Self::BaseSepolia => ("USDC", "2"),
        }
    }
}

impl FromStr for Network {
    type Err = UnknownNetwork;

    fn from_str(text: &str) -> Result<Self, UnknownNetwork> {
        let is_named = |network: &Self| {
            Version::ALL.iter().any(|&version| network.name(version).eq_ignore_ascii_case(text))
        };
        [Self::Base, Self::BaseSepolia].into_iter().find(is_named).ok_or(UnknownNetwork)
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name(Version::V1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_name_one_network() {
        assert_eq!("Base".parse(), Ok(Network::Base));
        assert_eq!("eip155:84532".parse(), Ok(Network::BaseSepolia));
        assert_eq!("eip155:1".parse::<Network>(), Err(UnknownNetwork));
    }
}
