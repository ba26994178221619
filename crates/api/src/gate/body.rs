//! The body as bytes, which a payment is bound to, and then as JSON.

use actix_web::{
    FromRequest, HttpRequest,
    dev::Payload,
    http::{StatusCode, header},
    web,
};
use serde::de::DeserializeOwned;

use crate::{ApiError, routes::MAX_BODY_BYTES};

#[derive(Debug)]
pub(crate) enum Unreadable {
    TooLarge,
    Compressed,
    CutShort,
}

impl From<&Unreadable> for ApiError {
    fn from(fault: &Unreadable) -> Self {
        match fault {
            Unreadable::TooLarge => Self::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is over {MAX_BODY_BYTES} bytes; split the request"),
            ),
            Unreadable::Compressed => {
                Self::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the body is compressed; send plain JSON")
            }
            Unreadable::CutShort => Self::bad_request("the body was cut short; send the request again"),
        }
    }
}

pub(crate) async fn read(http: &HttpRequest, payload: &mut Payload) -> Result<web::Bytes, Unreadable> {
    if http.headers().get(header::CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
        return Err(Unreadable::Compressed);
    }
    web::Bytes::from_request(http, payload).await.map_err(|error| {
        let too_large = error.as_response_error().status_code() == StatusCode::PAYLOAD_TOO_LARGE;
        if too_large { Unreadable::TooLarge } else { Unreadable::CutShort }
    })
}

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    // Editors on Windows start a saved file with a byte-order mark.
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(ApiError::bad_request("the JSON body is not valid: send one JSON object, in UTF-8"));
    }
    serde_json::from_slice(body).map_err(|cause| {
        // The message quotes the value that the parser tripped on, which can be most of the body.
        let cause = wuzzy_net::quote(&cause.to_string());
        ApiError::bad_request(format!("the JSON body is not valid: {cause}"))
    })
}
