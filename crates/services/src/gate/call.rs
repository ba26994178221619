//! What a transport hands in, and what it gets back.

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use wuzzy_billing::Request;
use wuzzy_x402::{Header, Wallet};

use crate::ServiceError;

/// Whose pages a caller is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Public,
    /// Private pages too.
    Operator,
}

/// One request, with whatever payment or sign-in came with it.
pub struct Call {
    /// What a payment or a sign-in is bound to.
    pub request: Request,
    /// JSON, or why the transport would not read it. Even then the payment is bound to this request.
    pub body: Result<Bytes, ServiceError>,
    /// An x402 payment of either version, in base64.
    pub payment: Option<String>,
    /// An answer to a sign-in challenge, in base64.
    pub sign_in: Option<String>,
    /// The caller's wallet, if an earlier operation for the same request has proved it. It pays for nothing.
    pub proven: Option<Wallet>,
    pub audience: Audience,
    /// The quote's Bazaar extension, by which catalogs of paid services learn how to make this call.
    pub listing: Option<Value>,
    /// Cancel this when the caller goes away, and let the operation run on. It then drops work that is not paid
    /// for, but finishes a settlement.
    pub abandoned: CancellationToken,
}

/// A request's answer.
pub struct Reply {
    /// As in HTTP: 200 or 201.
    pub status: u16,
    /// It counts against [`Services::answers`](crate::Services::answers) until it is dropped.
    pub json: Bytes,
    /// The settlement, if it was paid for.
    pub receipt: Option<Header>,
    /// The wallet that the caller has proved. A repeated payment proves none.
    pub proven: Option<Wallet>,
}

/// Reads a request body.
pub fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T, ServiceError> {
    // Editors on Windows start a saved file with a byte-order mark.
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(ServiceError::invalid("the JSON body is not valid: send one JSON object, in UTF-8"));
    }
    serde_json::from_slice(body).map_err(|cause| {
        // The message quotes the value that the parser tripped on, which can be most of the body.
        let cause = wuzzy_net::quote(&cause.to_string());
        ServiceError::invalid(format!("the JSON body is not valid: {cause}"))
    })
}
