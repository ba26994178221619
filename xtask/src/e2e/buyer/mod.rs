//! The buyer's side against other people's programs: MCP clients, x402 clients and middleware, and an API fuzzer.

mod discovery;
mod mcp;
mod paying;

use std::process::Command;

pub use discovery::{bazaar, schemathesis};
pub use mcp::{hosted_mcp, mcp};
pub use paying::{middleware, quickstarts};
use wuzzy_testkit::{Chain, Running, Server, Site, Wuzzy};

/// The page of [`documentation`] that answers [`QUESTION`].
const ANSWER: &str = "/docs/logs";
const QUESTION: &str = "how do I read event logs";

fn documentation() -> Site {
    let site = Site::start();
    site.publish_documentation();
    site
}

/// A metered service with a worker, on a chain of its own.
struct Market {
    _worker: Running,
    api: Server,
    wuzzy: Wuzzy,
    chain: Chain,
}

impl Market {
    fn open() -> Self {
        let (chain, mut wuzzy) = (Chain::start(), Wuzzy::new());
        wuzzy.use_chain(&chain).set("X402_ENABLED", "true").set("WUZZY_ALLOW_PRIVATE", "true");
        let api = wuzzy.api();
        Self { _worker: wuzzy.spawn(&["worker"]), api, wuzzy, chain }
    }

    /// All that a buyer who pays from the account `role` is told.
    fn settings(&self, role: &str) -> Vec<(&'static str, String)> {
        vec![
            ("WUZZY_URL", self.api.origin.clone()),
            ("WUZZY_WALLET_KEY", self.chain.account(role).key.clone()),
            ("WUZZY_HOME", self.wuzzy.folder().join(role).display().to_string()),
            ("X402_NETWORK", "base-sepolia".to_owned()),
            ("BASE_RPC_URL", self.chain.rpc_url.clone()),
            ("EAS_ATTESTER", self.chain.account("attester").address.clone()),
            ("WUZZY_ALLOW_PRIVATE", "true".to_owned()),
        ]
    }

    /// Runs a buyer's program to its successful end.
    fn run_as(&self, role: &str, program: &mut Command) -> wuzzy_testkit::Run {
        wuzzy_testkit::run(program.envs(self.settings(role)).env("NO_PROXY", "127.0.0.1")).succeeds()
    }

    fn takings(&self) -> u64 {
        self.chain.usdc_balance(&self.chain.account("payTo").address)
    }
}
