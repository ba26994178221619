//! The chains that Wuzzy attests on, and how their addresses are written.

use std::{fmt, str::FromStr};

use ethers_core::types::{Address, H256};

/// A chain that has the EAS contracts and an explorer for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chain {
    Base,
    BaseSepolia,
}

impl Chain {
    const ALL: [Self; 2] = [Self::Base, Self::BaseSepolia];

    /// The chain with this EIP-155 id.
    pub fn from_id(id: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|chain| chain.id() == id)
    }

    /// The EIP-155 chain id.
    pub const fn id(self) -> u64 {
        match self {
            Self::Base => 8453,
            Self::BaseSepolia => 84532,
        }
    }

    /// The name that settings use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::BaseSepolia => "base-sepolia",
        }
    }

    /// The test chain that stands in for this one, if this is not one itself.
    pub const fn test_chain(self) -> Option<Self> {
        match self {
            Self::Base => Some(Self::BaseSepolia),
            Self::BaseSepolia => None,
        }
    }

    /// The endpoint that the chain's operator offers to everyone.
    pub const fn public_rpc_url(self) -> &'static str {
        match self {
            Self::Base => "https://mainnet.base.org",
            Self::BaseSepolia => "https://sepolia.base.org",
        }
    }

    /// The explorer's page for one attestation.
    pub fn attestation_url(self, uid: H256) -> String {
        format!("https://{}.easscan.org/attestation/view/{uid:#x}", self.name())
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Chain {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |chain: &Self| chain.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(named).ok_or("expected base or base-sepolia")
    }
}

/// An address in the mixed case of EIP-55, as wallets and explorers show it.
pub fn checksummed(address: Address) -> String {
    ethers_core::utils::to_checksum(&address, None)
}

/// Reads `0x` and 40 hex digits, in any case.
pub fn parse_address(text: &str) -> Result<Address, &'static str> {
    let digits = text.strip_prefix("0x").and_then(|digits| hex::FromHex::from_hex(digits).ok());
    digits.map(ethers_core::types::H160).ok_or("expected an address: 0x and 40 hex digits")
}
