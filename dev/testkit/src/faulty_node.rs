use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
    mpsc::{Receiver, Sender, channel},
};

use serde_json::{Value, json};

use crate::{Chain, Reply, Running, Site, request, wait_for};

/// One JSON-RPC call on its way to the node.
pub struct NodeCall {
    pub method: String,
    pub params: Value,
    node: String,
}

impl NodeCall {
    /// The node's whole reply to this call.
    pub fn forward(&self) -> Value {
        self.ask(&self.method, &self.params)
    }

    /// The node's whole reply to another call.
    pub fn ask(&self, method: &str, params: &Value) -> Value {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        request("POST", &self.node, &[], Some(&call)).expect("the chain answers").json()
    }
}

/// Stands between a program and a [`Chain`]'s node, to make the node misbehave or to stop time at a chosen call.
pub struct FaultyNode {
    site: Site,
    node: String,
}

impl FaultyNode {
    /// Starts a relay that passes everything on.
    pub fn before(chain: &Chain) -> Self {
        let relay = Self { site: Site::start(), node: chain.rpc_url.clone() };
        relay.answer_with(|call| Some(call.forward()));
        relay
    }

    /// What to use in place of the node's URL.
    pub fn url(&self) -> String {
        self.site.url("/")
    }

    /// Lets `rule` reply from now on. `None` becomes a 503.
    pub fn answer_with(&self, rule: impl Fn(&NodeCall) -> Option<Value> + Send + Sync + 'static) {
        self.reply_with(move |call| rule(call).map_or(Reply::status(503), |reply| json_reply(200, &reply)));
    }

    /// Behaves as a provider's free plan does: it refuses `eth_getLogs` over more than `range` blocks, and answers
    /// one call in `busy_every` with a 429.
    pub fn limit(&self, range: u64, busy_every: usize) {
        let calls = AtomicUsize::new(0);
        self.reply_with(move |call| {
            let block = |name| {
                let number = call.params[0][name].as_str().expect("a block number");
                u64::from_str_radix(&number[2..], 16).expect("a block number")
            };
            if calls.fetch_add(1, Ordering::SeqCst).is_multiple_of(busy_every) {
                Reply::status(429)
            } else if call.method == "eth_getLogs" && block("toBlock") - block("fromBlock") >= range {
                let message = format!("eth_getLogs is limited to a {range} range");
                json_reply(413, &json!({"error": {"code": -32614, "message": message}}))
            } else {
                json_reply(200, &call.forward())
            }
        });
    }

    /// Lets `rule` make the whole HTTP reply from now on.
    pub fn reply_with(&self, rule: impl Fn(&NodeCall) -> Reply + Send + Sync + 'static) {
        let node = self.node.clone();
        self.site.handle("/", move |seen| {
            let mut call: Value = serde_json::from_slice(&seen.body).expect("a JSON-RPC call");
            let method = call["method"].as_str().expect("a method").to_owned();
            rule(&NodeCall { method, params: call["params"].take(), node: node.clone() })
        });
    }

    /// Lets `rule` reply to the calls of one method, which it gets with their number from 1.
    pub fn intercept(
        &self,
        method: &str,
        rule: impl Fn(usize, &NodeCall) -> Option<Value> + Send + Sync + 'static,
    ) {
        let (method, calls) = (method.to_owned(), AtomicUsize::new(0));
        self.answer_with(move |call| match call.method == method {
            true => rule(calls.fetch_add(1, Ordering::SeqCst) + 1, call),
            false => Some(call.forward()),
        });
    }

    /// Keeps the `nth` call of `method` from now unanswered. The node gets it at once only if `delivered`.
    pub fn hold(&self, method: &str, nth: usize, delivered: bool) -> HeldCall {
        let ((arrive, arrived), (release, released)) = (channel(), channel());
        let released = Arc::new(Mutex::new(released));
        self.intercept(method, move |number, call| {
            if number != nth {
                return Some(call.forward());
            }
            let reply = delivered.then(|| call.forward());
            arrive.send(()).ok()?;
            released.lock().unwrap().recv().ok()?;
            Some(reply.unwrap_or_else(|| call.forward()))
        });
        HeldCall { arrived, release }
    }

    /// How often `method` has been called.
    pub fn calls(&self, method: &str) -> usize {
        let named =
            |body: &[u8]| serde_json::from_slice::<Value>(body).is_ok_and(|call| call["method"] == method);
        self.site.requests().iter().filter(|seen| named(&seen.body)).count()
    }
}

fn json_reply(status: u16, body: &Value) -> Reply {
    Reply::status(status).header("content-type", "application/json").body(body.to_string())
}

/// A call that a [`FaultyNode`] keeps unanswered. If this is dropped unreleased, the call goes no further.
pub struct HeldCall {
    arrived: Receiver<()>,
    release: Sender<()>,
}

impl HeldCall {
    /// Waits until `program` makes the call. False if it ends first.
    pub fn is_reached_by(&self, program: &mut Running) -> bool {
        wait_for("a held call", || match self.arrived.try_recv() {
            Ok(()) => Some(true),
            Err(_) => (!program.is_running()).then_some(false),
        })
    }

    /// Lets the call go on.
    pub fn release(self) {
        self.release.send(()).expect("the relay is running");
    }
}
