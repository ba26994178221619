//! Requests to one service: a gateway, a bundler or an AO unit.

use std::time::Duration;

use serde::de::DeserializeOwned;
use ureq::http::{Request, Response};
use url::Url;

use super::Item;

const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_JSON_BYTES: u64 = 64 << 20;

/// Why a request gave no usable answer.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    /// No answer came, or it broke off.
    #[error("could not reach {origin} ({cause}); check the address and that the service is up")]
    Unreachable {
        /// The service's scheme, host and port.
        origin: String,
        /// What the connection reported.
        cause: String,
    },
    /// The service refused.
    #[error("{origin} answered {status}: {body}")]
    Status {
        /// The service's scheme, host and port.
        origin: String,
        /// The HTTP status.
        status: u16,
        /// The start of what it said, on one line.
        body: String,
    },
    /// The answer is not what such a service sends.
    #[error("{origin} gave an unexpected answer ({cause}); check that it is the right kind of service")]
    Malformed {
        /// The service's scheme, host and port.
        origin: String,
        /// What was wrong with it.
        cause: String,
    },
    /// The answer is longer than the caller accepts.
    #[error("the data is larger than the limit of {0} bytes")]
    TooLarge(u64),
}

impl HttpError {
    /// Whether the service as a whole is down or busy, so that the same request is worth making later.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Status { status: 429 | 503, .. })
    }
}

/// A service at one base URL. Calls block.
#[derive(Clone, Debug)]
pub struct Endpoint {
    base: Url,
    agent: ureq::Agent,
}

impl Endpoint {
    /// The service whose routes start at `base`.
    pub fn new(base: Url) -> Self {
        Self { base, agent: wuzzy_net::agent(TIMEOUT) }
    }

    /// Fetches `route`, such as `/raw/<id>`, if its body is within `limit` bytes.
    pub fn get(&self, route: &str, limit: u64) -> Result<Response<Vec<u8>>, HttpError> {
        self.call(Request::get(self.url(route)).body(()), limit)
    }

    /// Fetches `route` as JSON.
    pub fn get_json<T: DeserializeOwned>(&self, route: &str) -> Result<T, HttpError> {
        self.parse(self.get(route, MAX_JSON_BYTES)?.body())
    }

    /// Posts JSON to `route`, and reads JSON back.
    pub fn post_json<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &serde_json::Value,
    ) -> Result<T, HttpError> {
        self.parse(&self.post(route, "application/json", body.to_string().as_bytes())?)
    }

    /// Posts a data item to `route`, and checks that the service took it under its own id.
    pub fn post_item(&self, route: &str, item: &Item) -> Result<(), HttpError> {
        let receipt = self.post(route, "application/octet-stream", item.as_bytes())?;
        // For an item that it has already, Turbo answers with a sentence in place of JSON.
        if String::from_utf8_lossy(&receipt).contains(item.id().as_str()) {
            Ok(())
        } else {
            Err(self.malformed("no receipt for the item"))
        }
    }

    fn malformed(&self, cause: impl ToString) -> HttpError {
        HttpError::Malformed { origin: self.origin(), cause: cause.to_string() }
    }

    fn post(&self, route: &str, content_type: &str, body: &[u8]) -> Result<Vec<u8>, HttpError> {
        let request = Request::post(self.url(route))
            .header("content-type", content_type)
            .header("accept", "application/json");
        Ok(self.call(request.body(body), MAX_JSON_BYTES)?.into_body())
    }

    fn call(
        &self,
        request: Result<Request<impl ureq::AsSendBody>, ureq::http::Error>,
        limit: u64,
    ) -> Result<Response<Vec<u8>>, HttpError> {
        let failed = |error: ureq::Error| match error {
            ureq::Error::BodyExceedsLimit(_) => HttpError::TooLarge(limit),
            other => HttpError::Unreachable { origin: self.origin(), cause: other.to_string() },
        };
        let request = request.map_err(|error| failed(error.into()))?;
        let (head, mut body) = self.agent.run(request).map_err(failed)?.into_parts();
        if body.content_length().is_some_and(|length| length > limit) {
            return Err(HttpError::TooLarge(limit));
        }
        let body = body.with_config().limit(limit + 1).read_to_vec().map_err(failed)?;
        if head.status.is_success() {
            return Ok(Response::from_parts(head, body));
        }
        let body = wuzzy_net::quote(&String::from_utf8_lossy(&body));
        Err(HttpError::Status { origin: self.origin(), status: head.status.as_u16(), body })
    }

    fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, HttpError> {
        serde_json::from_slice(body).map_err(|error| self.malformed(error))
    }

    fn url(&self, route: &str) -> String {
        format!("{}{route}", self.base.as_str().trim_end_matches('/'))
    }

    /// Paths can hold API keys, so messages show only this much of the URL.
    fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }
}
