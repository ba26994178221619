//! A plain, blocking Ethereum JSON-RPC client. Every call is safe to repeat, and is repeated after a transient fault.

mod transport;

use std::{fmt, ops::RangeInclusive, time::Duration};

use ethers_core::types::{Address, Bytes, H256, U64, U256};
pub use ethers_core::types::{BlockNumber, Filter, Log};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
pub use transport::RpcError;
use transport::Transport;
use url::Url;

use crate::blocks::{Block, Depth, quantity};

const TIMEOUT: Duration = Duration::from_secs(20);
/// How many blocks to ask `eth_getLogs` for, in the order tried. These are the limits that providers set.
const LOG_RANGES: [u64; 7] = [1000, 200, 100, 50, 10, 5, 1];

/// What a mined transaction did.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TransactionReceipt {
    pub transaction_hash: H256,
    #[serde(deserialize_with = "quantity")]
    pub block_number: u64,
    pub block_hash: H256,
    #[serde(deserialize_with = "quantity")]
    status: u64,
    #[serde(deserialize_with = "quantity")]
    pub gas_used: u64,
    #[serde(default, deserialize_with = "quantity")]
    effective_gas_price: u64,
    /// What Base adds for publishing the transaction on Ethereum.
    #[serde(default, deserialize_with = "quantity")]
    l1_fee: u64,
    pub logs: Vec<Log>,
}

impl TransactionReceipt {
    /// False if the transaction reverted.
    pub fn succeeded(&self) -> bool {
        self.status == 1
    }

    /// The depth of its block below `head`. `None` if that block is newer, or a reorg has replaced it.
    pub fn depth(&self, rpc: &Rpc, head: &Block) -> Result<Option<Depth>, RpcError> {
        let block = rpc.block(self.block_number)?.filter(|block| block.hash == self.block_hash);
        Ok(block.and_then(|block| Depth::of(&block, head)))
    }

    /// All that the sender paid, in wei.
    pub fn cost(&self) -> U256 {
        U256::from(self.gas_used) * self.effective_gas_price + self.l1_fee
    }
}

/// One node. Clones share their connections.
#[derive(Clone)]
pub struct Rpc {
    transport: Transport,
}

impl Rpc {
    /// A client whose calls give up after 20 seconds.
    pub fn new(url: Url) -> Self {
        Self::with_timeout(url, TIMEOUT)
    }

    /// A client whose calls give up after `timeout`, retries included.
    pub fn with_timeout(url: Url, timeout: Duration) -> Self {
        Self { transport: Transport::new(url, timeout) }
    }

    /// Calls any method.
    pub fn request<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T, RpcError> {
        let result = self.transport.call(method, params)?;
        serde_json::from_value(result).map_err(|error| self.malformed(method, error))
    }

    /// The id of the chain that the node serves.
    pub fn chain_id(&self) -> Result<u64, RpcError> {
        self.number("eth_chainId", json!([]))
    }

    /// A block of the node's current chain, by number or tag.
    pub fn block(&self, at: impl Into<BlockNumber>) -> Result<Option<Block>, RpcError> {
        self.request("eth_getBlockByNumber", json!([at.into(), false]))
    }

    /// The newest block.
    pub fn latest_block(&self) -> Result<Block, RpcError> {
        self.request("eth_getBlockByNumber", json!(["latest", false]))
    }

    /// The hash of the transaction that `sender` sent with `nonce`, if this block holds it.
    pub fn transaction_in(&self, block: u64, sender: Address, nonce: u64) -> Result<Option<H256>, RpcError> {
        #[derive(Deserialize)]
        struct Body {
            transactions: Vec<Sent>,
        }
        #[derive(Deserialize)]
        struct Sent {
            hash: H256,
            from: Address,
            /// Base's deposits from Ethereum may have none.
            nonce: Option<U64>,
        }
        let body: Option<Body> = self.request("eth_getBlockByNumber", json!([U64::from(block), true]))?;
        let mut all = body.into_iter().flat_map(|body| body.transactions);
        Ok(all.find(|sent| sent.from == sender && sent.nonce == Some(nonce.into())).map(|sent| sent.hash))
    }

    /// The newest log in `blocks` that matches. It reads backwards, in smaller ranges each time the node refuses one.
    pub fn newest_log(&self, filter: &Filter, blocks: RangeInclusive<u64>) -> Result<Option<Log>, RpcError> {
        let (oldest, mut last) = blocks.into_inner();
        let mut range = LOG_RANGES[0];
        while oldest <= last {
            let first = last.saturating_sub(range - 1).max(oldest);
            let asked = json!([filter.clone().from_block(first).to_block(last)]);
            match self.request::<Vec<Log>>("eth_getLogs", asked) {
                Ok(logs) => match logs.into_iter().rfind(|log| log.removed != Some(true)) {
                    None if first > oldest => last = first - 1,
                    found => return Ok(found),
                },
                Err(outage @ RpcError::Unavailable { .. }) => return Err(outage),
                // Providers share no code or wording for "too many blocks".
                Err(refusal) => {
                    range = LOG_RANGES.into_iter().find(|smaller| *smaller <= last - first).ok_or(refusal)?;
                }
            }
        }
        Ok(None)
    }

    /// The receipt of a transaction, once it is mined.
    pub fn receipt(&self, transaction: H256) -> Result<Option<TransactionReceipt>, RpcError> {
        self.request("eth_getTransactionReceipt", json!([transaction]))
    }

    /// Runs a read-only call on the newest block. An address without code returns no bytes.
    pub fn call(&self, to: Address, data: &[u8]) -> Result<Vec<u8>, RpcError> {
        self.call_at(to, data, BlockNumber::Latest)
    }

    /// Runs a read-only call on the state after a block.
    pub fn call_at(&self, to: Address, data: &[u8], at: impl Into<BlockNumber>) -> Result<Vec<u8>, RpcError> {
        let params = json!([{"to": to, "data": hex_data(data)}, at.into()]);
        self.request("eth_call", params).map(|output: Bytes| output.to_vec())
    }

    /// An account's ether, in wei.
    pub fn balance(&self, account: Address) -> Result<U256, RpcError> {
        self.request("eth_getBalance", json!([account, "latest"]))
    }

    /// How many transactions an account had sent by the end of a block.
    pub fn nonce(&self, account: Address, at: impl Into<BlockNumber>) -> Result<u64, RpcError> {
        self.number("eth_getTransactionCount", json!([account, at.into()]))
    }

    /// The tip that the node suggests, in wei for each unit of gas.
    pub fn priority_fee(&self) -> Result<u64, RpcError> {
        self.number("eth_maxPriorityFeePerGas", json!([]))
    }

    /// The gas that a call would need.
    pub fn estimate_gas(&self, from: Address, to: Address, data: &[u8]) -> Result<u64, RpcError> {
        self.number("eth_estimateGas", json!([{"from": from, "to": to, "data": hex_data(data)}]))
    }

    /// Hands a signed transaction to the node.
    pub fn send_raw(&self, raw: &[u8]) -> Result<H256, RpcError> {
        self.request("eth_sendRawTransaction", json!([hex_data(raw)]))
    }

    fn number(&self, method: &'static str, params: Value) -> Result<u64, RpcError> {
        self.request(method, params).map(|number: U64| number.as_u64())
    }

    pub(crate) fn malformed(&self, method: &'static str, cause: impl ToString) -> RpcError {
        self.transport.malformed(method, cause)
    }
}

impl fmt::Debug for Rpc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rpc").field(&self.transport.origin()).finish()
    }
}

fn hex_data(bytes: &[u8]) -> String {
    format!("0x{}", hex::encode(bytes))
}

#[cfg(test)]
mod tests;
