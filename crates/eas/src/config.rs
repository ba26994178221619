//! The settings for attesting and checking. The key is not among them: see [`crate::AttesterKey`].

use std::time::Duration;

use ethers_core::types::Address;
use wuzzy_evm::Wallet;
use wuzzy_settings::{SettingError, Vars};

use crate::{Depth, EAS_ADDRESS, Eas, Network, Rpc};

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
    /// `EAS_CONFIRMATION_SECONDS` and `EAS_CONFIRMATIONS`: how deep a transaction must lie before it is relied on.
    pub depth: Depth,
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
            depth: depth(vars)?,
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

/// The default is a span of time, which keeps its meaning when the chain changes its block time. A number of
/// blocks takes its place, unless both are set.
fn depth(vars: &Vars) -> Result<Depth, SettingError> {
    let usual_seconds = if vars.text("EAS_CONFIRMATIONS").is_some() { 0 } else { 6 };
    Ok(Depth {
        blocks: vars.number("EAS_CONFIRMATIONS", 0, 0..=10_000)?,
        seconds: vars.number("EAS_CONFIRMATION_SECONDS", usual_seconds, 0..=3600)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_depth_is_a_span_of_time_unless_blocks_are_asked_for() {
        let read = |set: &[(&str, &str)]| depth(&set.iter().copied().collect()).unwrap();
        let (blocks, seconds) = (("EAS_CONFIRMATIONS", "3"), ("EAS_CONFIRMATION_SECONDS", "20"));
        assert_eq!(read(&[]), Depth { blocks: 0, seconds: 6 });
        assert_eq!(read(&[blocks]), Depth { blocks: 3, seconds: 0 });
        assert_eq!(read(&[blocks, seconds]), Depth { blocks: 3, seconds: 20 });
    }
}
