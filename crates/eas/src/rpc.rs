//! A plain, blocking Ethereum JSON-RPC client. It never retries: the caller knows what is safe to repeat.

use std::{fmt, time::Duration};

use ethers_core::types::{Address, Bytes, H256, U64, U256};
pub use ethers_core::types::{BlockNumber, Filter, Log};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::{Value, json};
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(20);
/// JSON-RPC's code for a request over the provider's limits (EIP-1474).
const LIMIT_EXCEEDED: i64 = -32005;
/// How a busy provider refuses, and a node that lacks a block named a moment ago, through lag or a reorg.
const PASSING: [&str; 5] =
    ["rate limit", "header not found", "block not found", "unknown block", "blockoutofrange"];

/// Why a call has no result. Providers put API keys in their URLs, so only the node's origin is shown.
#[derive(Debug, Clone, thiserror::Error)]
pub enum RpcError {
    /// No answer, or one that says to come back later. A transaction may have been taken all the same.
    #[error("the node at {node} did not answer {method} ({cause}); check BASE_RPC_URL, or try again")]
    Unavailable { node: String, method: &'static str, cause: String },
    /// The node understood and said no.
    #[error("the node at {node} refused {method}: {message}")]
    Refused { node: String, method: &'static str, message: String },
    /// The answer is not what the method returns.
    #[error("the answer of {node} to {method} makes no sense ({cause}); check BASE_RPC_URL")]
    Malformed { node: String, method: &'static str, cause: String },
}

/// A block's header.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    #[serde(deserialize_with = "quantity")]
    pub number: u64,
    pub hash: H256,
    /// Unix seconds.
    #[serde(deserialize_with = "quantity")]
    pub timestamp: u64,
    /// Wei.
    #[serde(default, deserialize_with = "quantity")]
    pub base_fee_per_gas: u64,
}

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

    /// All that the sender paid, in wei.
    pub fn cost(&self) -> U256 {
        U256::from(self.gas_used) * self.effective_gas_price + self.l1_fee
    }
}

fn quantity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(Option::<U64>::deserialize(deserializer)?.unwrap_or_default().as_u64())
}

/// One node. Clones share their connections.
#[derive(Clone)]
pub struct Rpc {
    url: Url,
    agent: ureq::Agent,
}

impl Rpc {
    /// A client whose calls give up after 20 seconds.
    pub fn new(url: Url) -> Self {
        Self::with_timeout(url, TIMEOUT)
    }

    /// A client whose calls give up after `timeout`.
    pub fn with_timeout(url: Url, timeout: Duration) -> Self {
        Self { url, agent: wuzzy_net::agent(timeout) }
    }

    /// Calls any method.
    pub fn request<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T, RpcError> {
        let unavailable = |cause: String| RpcError::Unavailable { node: self.origin(), method, cause };
        let mut response = self
            .agent
            .post(self.url.as_str())
            .send_json(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .map_err(|error| unavailable(error.to_string()))?;
        let status = response.status();
        if status.is_server_error() || status.as_u16() == 429 {
            return Err(unavailable(format!("HTTP {status}")));
        }
        let body = response.body_mut().read_to_vec().map_err(|error| unavailable(error.to_string()))?;
        let mut reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        if let Some(message) = reply["error"]["message"].as_str() {
            let message = wuzzy_net::quote(message);
            let passing = reply["error"]["code"] == LIMIT_EXCEEDED
                || PASSING.iter().any(|phrase| message.to_lowercase().contains(phrase));
            return Err(match passing {
                true => unavailable(message),
                false => RpcError::Refused { node: self.origin(), method, message },
            });
        }
        // A null result says "no such thing", so a missing one must not be read as null.
        let result = reply.get_mut("result").map(Value::take);
        let result = result.ok_or_else(|| self.malformed(method, format!("HTTP {status}, not JSON-RPC")))?;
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

    /// The logs that match. Providers limit the range of blocks.
    pub fn logs(&self, filter: &Filter) -> Result<Vec<Log>, RpcError> {
        self.request("eth_getLogs", json!([filter]))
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
        RpcError::Malformed { node: self.origin(), method, cause: cause.to_string() }
    }

    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

impl fmt::Debug for Rpc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rpc").field(&self.origin()).finish()
    }
}

fn hex_data(bytes: &[u8]) -> String {
    format!("0x{}", hex::encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for a receipt from a node that gives this one answer.
    fn answered(status: u16, body: &'static str) -> Result<Option<TransactionReceipt>, RpcError> {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let rpc = Rpc::new(format!("http://{}/v2/secret-key", server.server_addr()).parse().unwrap());
        std::thread::scope(|scope| {
            let response = tiny_http::Response::from_string(body).with_status_code(status);
            scope.spawn(|| server.recv().unwrap().respond(response).unwrap());
            rpc.receipt(H256::zero())
        })
    }

    #[test]
    fn only_a_null_result_means_that_there_is_none() {
        assert!(answered(200, r#"{"id":1,"result":null}"#).unwrap().is_none());
        for body in ["{}", "[]", "<html>", "", r#"{"result":7}"#] {
            assert!(matches!(answered(200, body), Err(RpcError::Malformed { .. })), "{body}");
        }
    }

    #[test]
    fn a_busy_node_is_told_from_one_that_refuses() {
        let limited = r#"{"error":{"code":-32005,"message":"slow down"}}"#;
        let lagging = r#"{"error":{"code":-32000,"message":"header not found"}}"#;
        for (status, body) in [(503, ""), (429, ""), (200, limited), (200, lagging)] {
            assert!(matches!(answered(status, body), Err(RpcError::Unavailable { .. })), "{status}");
        }
        let refusal = answered(400, r#"{"error":{"code":-32000,"message":"no\nway"}}"#).unwrap_err();
        assert!(matches!(&refusal, RpcError::Refused { message, .. } if message == "noway"));
    }

    #[test]
    fn errors_leave_out_the_key_in_the_url() {
        let error = answered(401, "who are you?").unwrap_err().to_string();
        assert!(error.contains("127.0.0.1") && error.contains("401") && !error.contains("secret"), "{error}");
    }
}
