//! Why attesting stops.

use wuzzy_eas::{Address, H256, Network, RpcError, Schema, U256, checksummed, gas};
use wuzzy_store::StoreError;

/// Why attesting stopped. Nothing is lost or doubled by any of these: the next run carries on.
#[derive(Debug, thiserror::Error)]
pub enum AttestError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error("another attester is at work on this store; try again when it has finished")]
    Busy,
    #[error("EAS_CHAIN is {expected} (chain {}), but the node serves chain {node}; correct EAS_CHAIN or BASE_RPC_URL", expected.chain_id())]
    WrongChain { expected: Network, node: u64 },
    #[error(
        "a transaction is pending on chain {0}; run `wuzzy-cli attest` against that chain once more to finish it"
    )]
    PendingElsewhere(u64),
    #[error("the schema `{schema}` is not registered on {chain}; run `wuzzy-cli attest --register` once")]
    SchemaMissing { schema: Schema, chain: Network },
    #[error(
        "the fee is {} gwei, over the ceiling of {}; try again later, or raise EAS_MAX_FEE_GWEI",
        gas::gwei(*price), gas::gwei(*ceiling)
    )]
    FeeTooHigh { price: u64, ceiling: u64 },
    #[error(
        "the attester's balance is {} ETH, and up to {} is needed; send ETH to {}",
        gas::ether(*balance), gas::ether(*needed), checksummed(*wallet)
    )]
    BalanceTooLow { wallet: Address, balance: U256, needed: U256 },
    #[error("the node wants {0} gas for a single attestation, which is over the cap; check EAS_ADDRESS")]
    OverGasCap(u64),
    #[error(
        "transaction {0:#x} reverted, so what it was for is still to do; look it up before running again"
    )]
    Reverted(H256),
    #[error(
        "transaction {hash:#x} logged {found} attestations instead of {expected}; check EAS_ADDRESS and BASE_RPC_URL"
    )]
    WrongLogs { hash: H256, found: usize, expected: usize },
    #[error(
        "gave up after {seconds} s: {waiting_for}. Nothing is lost: run `wuzzy-cli attest` again to carry on"
    )]
    TimedOut { seconds: f32, waiting_for: String },
}

impl AttestError {
    /// Whether we chose not to sign the next transaction, while those before it can still be seen through.
    pub(super) fn declined_to_spend(&self) -> bool {
        matches!(self, Self::FeeTooHigh { .. } | Self::BalanceTooLow { .. })
    }
}
