//! A request's body as bytes, which is what a payment is bound to.

use actix_web::{
    FromRequest, HttpRequest,
    dev::Payload,
    http::{StatusCode, header},
    web,
};
use wuzzy_services::{ErrorKind, ServiceError};

use crate::ApiError;

/// The largest JSON body: room for a full commission of long URLs.
pub(crate) const MAX_BODY_BYTES: usize = 4 << 20;

/// The inner error is a body that we refuse to read. The outer one is a body that never arrived whole: what the
/// request would have been is unknown, so no payment may be bound to it.
pub(crate) async fn read(
    http: &HttpRequest,
    payload: &mut Payload,
) -> Result<Result<web::Bytes, ServiceError>, ApiError> {
    if http.headers().get(header::CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
        return Ok(Err(ServiceError::new(ErrorKind::Compressed, "the body is compressed; send plain JSON")));
    }
    match web::Bytes::from_request(http, payload).await {
        Ok(bytes) => Ok(Ok(bytes)),
        Err(error) if error.as_response_error().status_code() == StatusCode::PAYLOAD_TOO_LARGE => {
            let problem = format!("the body is over {MAX_BODY_BYTES} bytes; split the request");
            Ok(Err(ServiceError::new(ErrorKind::TooLarge, problem)))
        }
        Err(_) => Err(ApiError::bad_request("the body was cut short; send the request again")),
    }
}
