//! The service that checks payments and submits them to the chain. All calls block.

use std::time::Duration;

use ethers_core::types::H256;
use serde_json::Value;
use url::Url;

use crate::wire::SCHEME;
use crate::{CdpKey, Network, Payment, Terms, Version, Wallet};

const MAX_REPLY_BYTES: u64 = 1 << 20;

/// How the reasons end that a facilitator gives before it has sent anything. Any other failure,
/// free text included, has been seen on transactions that were mined afterwards.
const REFUSALS: [&str; 8] = [
    "insufficient_funds",
    "insufficient_balance",
    "_signature",
    "_valid_before",
    "_valid_after",
    "_authorization_value",
    "_value_mismatch",
    "_recipient_mismatch",
];

/// A client of one facilitator.
#[derive(Debug)]
pub struct Facilitator {
    url: Url,
    key: Option<CdpKey>,
    agent: ureq::Agent,
    versions: Vec<Version>,
}

/// The facilitator gave no usable answer. This says nothing about the payment.
#[derive(Debug, thiserror::Error)]
pub enum FacilitatorError {
    #[error("the facilitator did not answer: {0}")]
    Unreachable(#[from] ureq::Error),
    #[error("the facilitator refused our credentials")]
    Unauthorized,
    #[error("the facilitator answered HTTP {0} without a verdict")]
    NoVerdict(u16),
    #[error("the facilitator does not settle exact payments on {0}")]
    Unsupported(Network),
}

/// Whether a payment could be settled now. A valid one is not reserved.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Valid,
    Invalid(String),
}

/// What the facilitator said of a settlement.
#[derive(Debug, PartialEq, Eq)]
pub enum Settlement {
    /// The money moved in this transaction.
    Paid(H256),
    /// This call sent nothing to the chain.
    Refused(String),
    /// It reported a failure, but the money may have moved or may yet. Only the chain knows.
    Doubtful(String),
}

impl Facilitator {
    /// Connects, and checks that the facilitator settles on `network`. No call outlasts `timeout`.
    pub fn connect(
        url: Url,
        key: Option<CdpKey>,
        network: Network,
        timeout: Duration,
    ) -> Result<Self, FacilitatorError> {
        let mut facilitator = Self { url, key, agent: wuzzy_net::agent(timeout), versions: Vec::new() };
        let (status, reply) = facilitator.call("supported", None)?;
        let kinds = reply["kinds"].as_array().ok_or(FacilitatorError::NoVerdict(status))?;
        facilitator.versions.extend(Version::ALL.into_iter().filter(|&version| {
            kinds.iter().any(|kind| {
                kind["x402Version"] == version as u8
                    && kind["scheme"] == SCHEME
                    && kind["network"] == network.name(version)
            })
        }));
        if facilitator.versions.is_empty() {
            return Err(FacilitatorError::Unsupported(network));
        }
        Ok(facilitator)
    }

    /// Asks whether the payment is signed by its `from` wallet and has funds behind it.
    pub fn verify(&self, payment: &Payment, terms: &Terms) -> Result<Verdict, FacilitatorError> {
        let (status, reply) = self.call("verify", Some(&self.request(payment, terms)))?;
        let reason = reason(&reply["invalidReason"]);
        // These are the facilitator's own faults, such as a node that it cannot reach.
        let is_fault =
            status >= 500 || reason.starts_with("unexpected") || reason.contains("failed_to_verify");
        match reply["isValid"].as_bool() {
            Some(true) if status < 300 && names_payer(&reply, payment) => Ok(Verdict::Valid),
            Some(true) if status < 300 => Ok(Verdict::Invalid("the facilitator named another payer".into())),
            Some(false) if !is_fault => Ok(Verdict::Invalid(reason)),
            _ => Err(FacilitatorError::NoVerdict(status)),
        }
    }

    /// Asks for the money to be moved. After an error it may have moved all the same.
    pub fn settle(&self, payment: &Payment, terms: &Terms) -> Result<Settlement, FacilitatorError> {
        let request = self.request(payment, terms);
        let (mut status, mut reply) = self.call("settle", Some(&request))?;
        let was_pending = reply["errorReason"] == "settlement_pending";
        if was_pending {
            // Asked again, the facilitator waits for the transaction it sent instead of sending another.
            (status, reply) = self.call("settle", Some(&request))?;
        }
        let transaction = serde_json::from_value::<H256>(reply["transaction"].clone()).ok();
        let reason = reason(&reply["errorReason"]);
        let sent_nothing = !was_pending && status < 500 && REFUSALS.iter().any(|end| reason.ends_with(end));
        match (reply["success"].as_bool(), transaction) {
            (Some(true), Some(transaction)) if names_payer(&reply, payment) => {
                Ok(Settlement::Paid(transaction))
            }
            (Some(false), None) if sent_nothing => Ok(Settlement::Refused(reason)),
            (Some(_), _) => Ok(Settlement::Doubtful(reason)),
            (None, _) => Err(FacilitatorError::NoVerdict(status)),
        }
    }

    /// The signature is the same in both versions, so a facilitator that speaks one serves all buyers.
    fn request(&self, payment: &Payment, terms: &Terms) -> Value {
        let spoken = self.versions.contains(&payment.version);
        terms.facilitator_request(payment, if spoken { payment.version } else { self.versions[0] })
    }

    fn call(&self, route: &str, body: Option<&Value>) -> Result<(u16, Value), FacilitatorError> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{route}", self.url.path().trim_end_matches('/')));
        let mut response = match body {
            Some(body) => self.prepare(self.agent.post(url.as_str()), "POST", &url).send_json(body),
            None => self.prepare(self.agent.get(url.as_str()), "GET", &url).call(),
        }?;
        let status = response.status().as_u16();
        let reply = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        // A 403 with a verdict is about the payer, such as a sanctioned address.
        if status == 401 || status == 403 && reply.get("isValid").or(reply.get("success")).is_none() {
            return Err(FacilitatorError::Unauthorized);
        }
        Ok((status, reply))
    }

    fn prepare<B>(
        &self,
        request: ureq::RequestBuilder<B>,
        method: &str,
        url: &Url,
    ) -> ureq::RequestBuilder<B> {
        match &self.key {
            Some(key) => request.header("authorization", format!("Bearer {}", key.token(method, url))),
            None => request,
        }
    }
}

fn names_payer(reply: &Value, payment: &Payment) -> bool {
    reply["payer"].as_str().and_then(|payer| payer.parse::<Wallet>().ok()) == Some(payment.authorization.from)
}

/// The first line only: the rest of a library's error can quote the signed payment and RPC URLs.
fn reason(value: &Value) -> String {
    let line = value.as_str().and_then(|text| text.lines().next()).unwrap_or("no reason given");
    wuzzy_net::quote(line)
}

#[cfg(test)]
mod tests;
