//! The service that checks payments and submits them to the chain. All calls block.

mod reasons;
mod reply;

use std::{collections::HashSet, sync::Mutex, time::Duration};

use reply::Reply;
pub use reply::{FacilitatorError, Failure, Settlement, Verdict};
use serde_json::{Map, Value};
use ureq::{Body, http::Response};
use url::Url;

use crate::wire::{self, SCHEME};
use crate::{CdpKey, Network, Payment, Terms, Version};

const MAX_REPLY_BYTES: u64 = 1 << 20;
/// The header in which a facilitator tells the seller, and not the buyer, what it made of each extension.
const EXTENSION_RESPONSES: &str = "extension-responses";

/// A client of one facilitator.
#[derive(Debug)]
pub struct Facilitator {
    url: Url,
    key: Option<CdpKey>,
    agent: ureq::Agent,
    timeout: Duration,
    versions: Vec<Version>,
    /// The resource, extension and status of each extension response that has been logged.
    logged: Mutex<HashSet<[String; 3]>>,
}

impl Facilitator {
    /// Connects, and checks that the facilitator settles on `network`. Only settling may outlast `timeout`.
    pub fn connect(
        url: Url,
        key: Option<CdpKey>,
        network: Network,
        timeout: Duration,
    ) -> Result<Self, FacilitatorError> {
        let (agent, logged) = (wuzzy_net::agent(timeout), Mutex::default());
        let mut facilitator = Self { url, key, agent, timeout, versions: Vec::new(), logged };
        let url = facilitator.url_of("supported");
        let response = facilitator.authorize(facilitator.agent.get(url.as_str()), "GET", &url).call()?;
        let reply = read(response, None)?;
        let kinds = reply.body["kinds"].as_array().ok_or_else(|| reply.error())?;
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
        self.post("verify", payment, terms, self.timeout)?.verdict(payment)
    }

    /// Asks for the money to be moved, and waits up to `timeout`. Asking again is safe, since the token takes a
    /// nonce once, but a refusal then says nothing of the earlier call.
    pub fn settle(
        &self,
        payment: &Payment,
        terms: &Terms,
        timeout: Duration,
    ) -> Result<Settlement, FacilitatorError> {
        self.post("settle", payment, terms, timeout)?.settlement(payment)
    }

    fn post(
        &self,
        route: &str,
        payment: &Payment,
        terms: &Terms,
        timeout: Duration,
    ) -> Result<Reply, ureq::Error> {
        // The signature is the same in both versions, so a facilitator that speaks one serves all buyers.
        let version =
            if self.versions.contains(&payment.version) { payment.version } else { self.versions[0] };
        let url = self.url_of(route);
        let request = self.agent.post(url.as_str()).config().timeout_global(Some(timeout)).build();
        let response =
            self.authorize(request, "POST", &url).send_json(terms.facilitator_request(payment, version))?;
        if let Some(header) = response.headers().get(EXTENSION_RESPONSES) {
            self.log_extensions(&terms.resource, header.to_str().unwrap_or_default());
        }
        read(response, Some(payment))
    }

    /// Says, for one, whether the Bazaar has listed `resource`. Every payment repeats it, so each status is logged once.
    fn log_extensions(&self, resource: &str, header: &str) {
        for (name, response) in wire::decode::<Map<String, Value>>(header).unwrap_or_default() {
            let text = |field| wuzzy_net::quote(response[field].as_str().unwrap_or_default());
            let (name, status) = (wuzzy_net::quote(&name), text("status"));
            let key = [resource.to_owned(), name.clone(), status.clone()];
            if !self.logged.lock().expect("no holder panics").insert(key) {
                continue;
            }
            if status == "rejected" {
                tracing::warn!(
                    "the facilitator rejected the {name} extension of {resource}: {}",
                    text("rejectedReason")
                );
            } else {
                tracing::info!("the facilitator took the {name} extension of {resource}: {status}");
            }
        }
    }

    fn url_of(&self, route: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{route}", self.url.path().trim_end_matches('/')));
        url
    }

    fn authorize<B>(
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

fn read(mut response: Response<Body>, payment: Option<&Payment>) -> Result<Reply, ureq::Error> {
    let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
    Ok(Reply {
        status: response.status().as_u16(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        signature: payment.map(|payment| hex::encode(&payment.signature)).filter(|hex| !hex.is_empty()),
    })
}

#[cfg(test)]
mod tests;
