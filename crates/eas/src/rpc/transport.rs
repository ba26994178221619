//! One JSON-RPC call over HTTP, and the one policy for trying it again.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

/// The pause before the first retry. Each later one is twice as long, so that six span about six seconds.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const RETRIES: u32 = 6;

/// Over the provider's limits (EIP-1474), and the codes of Base's public nodes for a rate limit, a block that the
/// node has yet to reach, and no healthy node behind the proxy.
const TRANSIENT_CODES: [i64; 4] = [-32005, -32016, -32019, -32011];
/// How a busy provider refuses, and a node that lacks a block named a moment ago, through lag or a reorg.
const TRANSIENT_PHRASES: [&str; 8] = [
    "rate limit",
    "too many requests",
    "header not found",
    "block not found",
    "unknown block",
    "blockoutofrange",
    "block is out of range",
    "beyond current head",
];
/// Some providers refuse a wide `eth_getLogs` under a code or status that otherwise means "try again".
const TOO_WIDE_PHRASES: [&str; 3] = ["range", "too large", "more than"];

/// Why a call has no result. Providers put API keys in their URLs, so only the node's origin is shown.
#[derive(Debug, Clone, thiserror::Error)]
pub enum RpcError {
    /// No answer, or one that says to come back later, on every try. A transaction may have been taken all the same.
    #[error("the node at {node} did not answer {method} ({cause}); check BASE_RPC_URL, or try again")]
    Unavailable { node: String, method: &'static str, cause: String },
    /// The node understood and said no.
    #[error("the node at {node} refused {method}: {message}")]
    Refused { node: String, method: &'static str, message: String },
    /// The answer is not what the method returns.
    #[error("the answer of {node} to {method} makes no sense ({cause}); check BASE_RPC_URL")]
    Malformed { node: String, method: &'static str, cause: String },
}

#[derive(Clone)]
pub(super) struct Transport {
    url: Url,
    agent: ureq::Agent,
    timeout: Duration,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: Value,
}

impl Transport {
    pub fn new(url: Url, timeout: Duration) -> Self {
        Self { url, agent: wuzzy_net::agent(timeout), timeout }
    }

    /// The call's result. Transient faults are retried while there is time, after any pause that the node asks for.
    pub fn call(&self, method: &'static str, params: Value) -> Result<Value, RpcError> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let (began, mut retries) = (Instant::now(), 0);
        let time_left = || self.timeout.saturating_sub(began.elapsed());
        loop {
            let (asked_pause, outcome) = match self.post(&request, time_left()) {
                Ok(reply) => (reply.retry_after, self.result_of(method, reply)),
                Err(error) => (None, Err(self.unavailable(method, error))),
            };
            let pause = asked_pause.unwrap_or_default().max(FIRST_PAUSE * 2u32.pow(retries));
            match outcome {
                Err(RpcError::Unavailable { .. }) if retries < RETRIES && pause < time_left() => {}
                outcome => return outcome,
            }
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    pub fn malformed(&self, method: &'static str, cause: impl ToString) -> RpcError {
        RpcError::Malformed { node: self.origin(), method, cause: cause.to_string() }
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn post(&self, request: &Value, timeout: Duration) -> Result<Reply, ureq::Error> {
        let post = self.agent.post(self.url.as_str()).config().timeout_global(Some(timeout)).build();
        let mut response = post.send_json(request)?;
        let seconds =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        Ok(Reply {
            status: response.status().as_u16(),
            retry_after: seconds.map(Duration::from_secs),
            body: serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap_or_default(),
        })
    }

    fn result_of(&self, method: &'static str, reply: Reply) -> Result<Value, RpcError> {
        let Reply { status, mut body, .. } = reply;
        let is_busy = matches!(status, 408 | 429 | 500..);
        if let Some(message) = body["error"]["message"].as_str().map(wuzzy_net::quote) {
            let says =
                |phrases: &[&str]| phrases.iter().any(|phrase| message.to_lowercase().contains(phrase));
            let has_transient_code = TRANSIENT_CODES.iter().any(|code| body["error"]["code"] == *code);
            let is_too_wide = method == "eth_getLogs" && says(&TOO_WIDE_PHRASES);
            return Err(if says(&TRANSIENT_PHRASES) || (is_busy || has_transient_code) && !is_too_wide {
                self.unavailable(method, message)
            } else {
                RpcError::Refused { node: self.origin(), method, message }
            });
        }
        if is_busy {
            return Err(self.unavailable(method, format!("HTTP {status}")));
        }
        // A null result says "no such thing", so a missing one must not be read as null.
        let result = body.get_mut("result").map(Value::take);
        result.ok_or_else(|| self.malformed(method, format!("HTTP {status}, not JSON-RPC")))
    }

    fn unavailable(&self, method: &'static str, cause: impl ToString) -> RpcError {
        RpcError::Unavailable { node: self.origin(), method, cause: cause.to_string() }
    }
}
