//! One request and its reply.

use std::{io::ErrorKind, time::Duration};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{self, HeaderMap, Method, StatusCode};
use url::Url;
use wuzzy_x402::{Header, PAYMENT_REQUIRED, Quote, QuoteError};

use crate::{Answer, Error};

/// Longer than Wuzzy and its proxy keep a request open, which is mostly the wait for a slow settlement.
const TIMEOUT: Duration = Duration::from_secs(200);
/// Room for the largest page that Wuzzy stores, as JSON.
const LARGEST_BODY: u64 = 128 << 20;

/// A request. Its bytes are fixed, because the service binds a payment to them.
#[derive(Clone)]
pub(crate) struct Call {
    pub method: Method,
    pub url: Url,
    pub body: Vec<u8>,
}

pub(crate) struct Reply {
    pub status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

pub(crate) struct Http {
    agent: ureq::Agent,
    /// A proxy cannot reach this machine's own addresses.
    direct: bool,
}

impl Http {
    pub fn new(service: &Url) -> Self {
        Self { agent: wuzzy_net::agent(TIMEOUT), direct: wuzzy_crawl::refuse_private(service).is_err() }
    }

    pub fn send(&self, call: &Call, credential: Option<&Header>) -> Result<Reply, Error> {
        self.exchange(call, credential).map_err(|error| failure(call, error))
    }

    /// [`Self::send`], for a caller that must know how it failed.
    pub fn exchange(&self, call: &Call, credential: Option<&Header>) -> Result<Reply, ureq::Error> {
        let mut request = http::Request::builder().method(&call.method).uri(call.url.as_str());
        request = request.header("accept", "application/json");
        if let Some(Header { name, value }) = credential {
            request = request.header(*name, value);
        }
        let response = match &call.body[..] {
            [] => self.run(request.body(())?),
            body => self.run(request.header("content-type", "application/json").body(body)?),
        };
        let (head, body) = response?.into_parts();
        let body = body.into_with_config().limit(LARGEST_BODY).read_to_vec()?;
        Ok(Reply { status: head.status, headers: head.headers, body })
    }

    fn run(
        &self,
        request: http::Request<impl ureq::AsSendBody>,
    ) -> Result<http::Response<ureq::Body>, ureq::Error> {
        let request = self.agent.configure_request(request).max_redirects(0);
        self.agent.run(if self.direct { request.proxy(None) } else { request }.build())
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// What a 402 asks for. `None` for any other status.
    pub fn quote(&self) -> Result<Option<Quote>, Error> {
        let quote = (self.status == StatusCode::PAYMENT_REQUIRED)
            .then(|| Quote::read(self.header(PAYMENT_REQUIRED), &self.body));
        quote.transpose().map_err(quote_error)
    }

    /// The reason that the service gives for a failure.
    pub fn said(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let quote = self.quote().ok().flatten();
        let said = body["error"].as_str().or_else(|| quote.as_ref()?.error());
        wuzzy_net::quote(said.or(self.status.canonical_reason()).unwrap_or_default())
    }

    /// The reply as an error, unless it is a success.
    pub fn check(&self) -> Result<(), Error> {
        match self.status.as_u16() {
            200..300 => Ok(()),
            300..400 => {
                Err(Error::Redirected { said: wuzzy_net::quote(self.header("location").unwrap_or_default()) })
            }
            status => Err(Error::Refused { status, said: self.said() }),
        }
    }

    /// The body of a success.
    pub fn answer<T: DeserializeOwned>(&self) -> Result<Answer<T>, Error> {
        self.check()?;
        let json = serde_json::from_slice(&self.body).map_err(|_| Error::unreadable("it is not JSON"))?;
        let json = Value::Object(json);
        Ok(Answer { value: T::deserialize(&json).map_err(Error::unreadable)?, json, paid: None })
    }
}

/// Whether no connection was made, so that nobody has seen the request.
pub(crate) fn never_left(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(cause) => cause.kind() == ErrorKind::ConnectionRefused,
        _ => matches!(error, ureq::Error::HostNotFound | ureq::Error::ConnectionFailed),
    }
}

pub(crate) fn failure(call: &Call, error: ureq::Error) -> Error {
    match error {
        ureq::Error::BodyExceedsLimit(_) => Error::unreadable(format!("it is over {LARGEST_BODY} bytes")),
        // The origin leaves out any password in the URL.
        _ => Error::Unreachable {
            service: call.url.origin().ascii_serialization(),
            cause: wuzzy_net::quote(&error.into_io().to_string()),
        },
    }
}

/// A parser's message can quote much of what it was given.
pub(crate) fn quote_error(error: QuoteError) -> Error {
    match error {
        QuoteError::Malformed(_) => Error::unreadable(error),
        _ => error.into(),
    }
}
