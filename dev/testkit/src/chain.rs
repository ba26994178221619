use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Running, request, run, tools, wait_until};

/// One of the chain's well-known development accounts.
#[derive(Debug, Clone, Deserialize)]
pub struct Account {
    /// Checksummed.
    pub address: String,
    pub key: String,
}

/// A Base Sepolia look-alike with EAS and a USDC, and the official x402 facilitator: `dev/peers/chain`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chain {
    pub rpc_url: String,
    pub facilitator_url: String,
    pub chain_id: u64,
    pub usdc: String,
    pub eas: String,
    /// An ERC-1271 wallet that `walletOwner` signs for.
    pub smart_wallet: String,
    accounts: HashMap<String, Account>,
    #[serde(skip)]
    process: Option<Running>,
}

impl Chain {
    /// Starts a chain on which the per-page schemas are registered.
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Starts one with flags for `up.mjs`, such as `--no-schemas`.
    pub fn start_with(flags: &[&str]) -> Self {
        let process = Running::start(tools::node("chain").args(["up.mjs", "--exit-with-stdin"]).args(flags));
        let mut chain: Self = serde_json::from_str(&process.line()).expect("the chain describes itself");
        chain.process = Some(process);
        chain
    }

    /// `attester`, `payTo`, `alice` or `bob` (1,000 USDC each), `broke` or `walletOwner`.
    pub fn account(&self, role: &str) -> &Account {
        self.accounts.get(role).unwrap_or_else(|| panic!("no account is called {role}"))
    }

    /// The result of a JSON-RPC call, which must succeed.
    #[track_caller]
    pub fn rpc(&self, method: &str, params: Value) -> Value {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let mut reply = request("POST", &self.rpc_url, &[], Some(&call)).expect("the chain answers").json();
        assert!(reply.get("error").is_none(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The USDC of `address`, in millionths of a dollar.
    pub fn usdc_balance(&self, address: &str) -> u64 {
        const BALANCE_OF: &str = "0x70a08231";
        let data = format!("{BALANCE_OF}{:0>64}", &address[2..]);
        let balance = self.rpc("eth_call", json!([{"to": self.usdc, "data": data}, "latest"]));
        u64::from_str_radix(&balance.as_str().expect("a word")[2..], 16).expect("a balance")
    }

    /// Gives `address` this many millionths of a dollar.
    pub fn mint(&self, address: &str, micros: u64) {
        const MINT: &str = "0x40c10f19";
        let data = format!("{MINT}{:0>64}{micros:064x}", &address[2..]);
        let from = &self.account("deployer").address;
        let hash = self.rpc("eth_sendTransaction", json!([{"from": from, "to": self.usdc, "data": data}]));
        wait_until("USDC to be minted", || !self.rpc("eth_getTransactionReceipt", json!([hash])).is_null());
    }

    /// Sets how the facilitator's coming settlements end, one fault each. `up.mjs` lists them.
    pub fn settle_faults(&self, faults: &[&str]) {
        let url = format!("{}/rig/settle-faults", self.facilitator_url);
        request("POST", &url, &[], Some(&json!(faults).to_string()))
            .expect("the facilitator answers")
            .expect(200);
    }

    /// How many seconds the chain's clock has moved on since this transaction was mined.
    pub fn age_of(&self, transaction: &str) -> u64 {
        let time = |block: &Value| {
            let block = self.rpc("eth_getBlockByNumber", json!([block, false]));
            u64::from_str_radix(&block["timestamp"].as_str().expect("a time")[2..], 16).expect("a time")
        };
        time(&json!("latest"))
            - time(&self.rpc("eth_getTransactionReceipt", json!([transaction]))["blockNumber"])
    }

    /// Moves the chain's clock on, and mines a block.
    pub fn advance(&self, seconds: u64) {
        self.rpc("evm_increaseTime", json!([seconds]));
        self.rpc("evm_mine", json!([]));
    }

    /// Calls a URL through the official x402 client of `version`, paying from the account `role`.
    /// `arguments` are those of `pay.mjs`: any options, then METHOD URL \[BODY\].
    pub fn pay(&self, version: u8, role: &str, arguments: &[&str]) -> Value {
        let payer = ["--version", &version.to_string(), "--key", &self.account(role).key];
        run(tools::node("chain").arg("pay.mjs").args(payer).args(arguments)).json()
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // Killed outright, it would leave its node running.
        self.process.as_mut().map(Running::terminate);
    }
}
