//! The settings for attesting and checking. The key is not among them: see [`crate::AttesterKey`].

use std::time::Duration;

use ethers_core::types::Address;
use wuzzy_evm::Wallet;
use wuzzy_settings::{SettingError, Vars};

use crate::{EAS_ADDRESS, Eas, Network, Rpc};

const WEI_PER_GWEI: f64 = 1e9;

/// Where attestations go, whose are trusted, and what they may cost.
#[derive(Debug, Clone)]
pub struct EasConfig {
    /// `EAS_CHAIN`.
    pub chain: Network,
    /// `BASE_RPC_URL`, only when it is set.
    pub rpc: Option<Rpc>,
    /// `EAS_ADDRESS`.
    pub address: Address,
    /// `EAS_ATTESTER`: the wallet that verifiers trust.
    pub attester: Option<Address>,
    /// `EAS_CONFIRMATIONS`: blocks that must follow a transaction's own before its outcome is relied on.
    pub confirmations: u64,
    /// `EAS_MAX_FEE_GWEI`, in wei for each unit of gas.
    pub fee_ceiling: u64,
    /// `ATTEST_SUBMIT_TIMEOUT_MS`: how long to wait on a chain that makes no progress.
    pub timeout: Duration,
}

impl EasConfig {
    /// Reads the settings. None is required.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let address = |name| vars.parse::<Wallet>(name).map(|wallet| wallet.map(|wallet| wallet.0));
        let chain = vars.parse("EAS_CHAIN")?.unwrap_or(Network::Base);
        // Test ether costs nothing, and test chains quote fees that would be ruinous on Base.
        let usual_ceiling = if chain == Network::Base { 0.05 } else { 10.0 };
        let ceiling: f64 = vars.number("EAS_MAX_FEE_GWEI", usual_ceiling, 0.0..=10_000.0)?;
        let timeout_ms = vars.number("ATTEST_SUBMIT_TIMEOUT_MS", 180_000, 100..=86_400_000)?;
        Ok(Self {
            chain,
            rpc: vars.url("BASE_RPC_URL")?.map(Rpc::new),
            address: address("EAS_ADDRESS")?.unwrap_or(EAS_ADDRESS),
            attester: address("EAS_ATTESTER")?,
            confirmations: vars.number("EAS_CONFIRMATIONS", 3, 0..=10_000)?,
            fee_ceiling: (ceiling * WEI_PER_GWEI).round() as u64,
            timeout: Duration::from_millis(timeout_ms),
        })
    }

    /// The contract, through `BASE_RPC_URL` or else the chain's public endpoint.
    pub fn eas(&self) -> Eas {
        let public = || Rpc::new(self.chain.public_rpc_url());
        Eas::new(self.rpc.clone().unwrap_or_else(public), self.address)
    }
}
