//! The chains that payments settle on and attestations go to.

use std::fmt;
use std::str::FromStr;

use ethers_core::types::H256;
use url::Url;

use crate::Wallet;

/// A chain that has USDC and the EAS contracts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Network {
    Base,
    BaseSepolia,
}

/// A way to write a [`Network`].
#[derive(Clone, Copy, Debug)]
pub enum Naming {
    /// As settings do: `base`.
    Plain,
    /// By CAIP-2: `eip155:8453`.
    Caip2,
}

/// A name that is no [`Network`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown network; use base or base-sepolia")]
pub struct UnknownNetwork;

impl Network {
    /// Every network.
    pub const ALL: [Self; 2] = [Self::Base, Self::BaseSepolia];

    /// The network with this EIP-155 id.
    pub fn from_chain_id(id: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|network| network.chain_id() == id)
    }

    /// The EIP-155 chain id.
    pub fn chain_id(self) -> u64 {
        match self {
            Self::Base => 8453,
            Self::BaseSepolia => 84532,
        }
    }

    /// Its name. A version of x402 stands for the naming that it uses.
    pub fn name(self, naming: impl Into<Naming>) -> &'static str {
        match (self, naming.into()) {
            (Self::Base, Naming::Plain) => "base",
            (Self::Base, Naming::Caip2) => "eip155:8453",
            (Self::BaseSepolia, Naming::Plain) => "base-sepolia",
            (Self::BaseSepolia, Naming::Caip2) => "eip155:84532",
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
    pub fn usdc_domain(self) -> (&'static str, &'static str) {
        match self {
            Self::Base => ("USD Coin", "2"),
            Self::BaseSepolia => ("USDC", "2"),
        }
    }

    /// The test chain that stands in for this one, if this is not one itself.
    pub fn test_chain(self) -> Option<Self> {
        (self == Self::Base).then_some(Self::BaseSepolia)
    }

    /// The node that the chain's operator offers to everyone.
    pub fn public_rpc_url(self) -> Url {
        let url = match self {
            Self::Base => "https://mainnet.base.org",
            Self::BaseSepolia => "https://sepolia.base.org",
        };
        url.parse().expect("a constant URL")
    }

    /// The explorer's page for one attestation.
    pub fn attestation_url(self, uid: H256) -> String {
        format!("https://{self}.easscan.org/attestation/view/{uid:#x}")
    }
}

impl FromStr for Network {
    type Err = UnknownNetwork;

    fn from_str(text: &str) -> Result<Self, UnknownNetwork> {
        let is_named = |network: &Self| {
            [Naming::Plain, Naming::Caip2]
                .iter()
                .any(|&naming| network.name(naming).eq_ignore_ascii_case(text))
        };
        Self::ALL.into_iter().find(is_named).ok_or(UnknownNetwork)
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name(Naming::Plain))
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
