//! The chain as a service meets it in production, for the long runs.

use wuzzy_testkit::{Chain, FaultyNode, Wuzzy};

/// What free hosted plans allow in one `eth_getLogs`.
const LOG_RANGE: u64 = 10;
const BUSY_EVERY: usize = 15;

/// How long a run's waits are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Waits {
    /// The default settings.
    #[default]
    Real,
    /// For CI: shortened where they must pass, and long where a busy machine must not run into them.
    Short,
}

impl Waits {
    /// The facilitator's fault of a slow settlement. With real waits it outlasts `X402_TIMEOUT_MS`.
    pub fn slow_settlement(self) -> &'static str {
        if self == Self::Real { "slow:15" } else { "slow:5" }
    }
}

/// Turns the meter on, and puts `chain` behind a node that limits ranges and answers 429 now and then.
pub fn use_rough_chain(wuzzy: &mut Wuzzy, chain: &Chain, waits: Waits) -> FaultyNode {
    let node = FaultyNode::before(chain);
    node.limit(LOG_RANGE, BUSY_EVERY);
    wuzzy.use_chain(chain).set("BASE_RPC_URL", node.url()).set("EAS_CONFIRMATIONS", "");
    wuzzy.set("X402_ENABLED", "true").set("WUZZY_ALLOW_PRIVATE", "true");
    if waits == Waits::Short {
        wuzzy.set("X402_TIMEOUT_MS", "60000").set("EAS_CONFIRMATION_SECONDS", "1");
    }
    node
}
