//! Receives a request's body before the request takes one of the `API_MAX_IN_FLIGHT` slots, so that a slow
//! client holds none.

use std::time::Duration;

use actix_web::{
    HttpMessage, HttpRequest,
    dev::ServiceRequest,
    http::{StatusCode, header},
    web::Bytes,
};
use futures_util::StreamExt;
use wuzzy_services::{ErrorKind, MemoryBudget, ServiceError};

use crate::ApiError;

/// The largest JSON body: room for a full commission of long URLs.
const MAX_BODY_BYTES: usize = 4 << 20;

/// A body, or why we refuse to read it.
struct Received(Result<Bytes, ServiceError>);

/// The body that [`receive`] has stored.
pub(crate) fn take(request: &HttpRequest) -> Result<Bytes, ServiceError> {
    request.extensions_mut().remove::<Received>().expect("every request passes through `receive`").0
}

/// Fails only for a body that did not arrive whole. What that request would have been is unknown, so it must not
/// reach a handler, which would bind its payment to it.
pub(crate) async fn receive(
    request: &mut ServiceRequest,
    budget: &MemoryBudget,
    stall_limit: Duration,
) -> Result<(), ApiError> {
    let body = read(request, budget, stall_limit).await?;
    request.extensions_mut().insert(Received(body));
    Ok(())
}

async fn read(
    request: &mut ServiceRequest,
    budget: &MemoryBudget,
    stall_limit: Duration,
) -> Result<Result<Bytes, ServiceError>, ApiError> {
    if request.headers().get(header::CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
        return Ok(Err(ServiceError::new(ErrorKind::Compressed, "the body is compressed; send plain JSON")));
    }
    let declared = request.get_header::<header::ContentLength>().map_or(0, |length| length.0);
    let stalled =
        |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "the body stopped arriving; send the request again");
    let (mut payload, mut body, mut reservation) = (request.take_payload(), Vec::new(), budget.reservation());
    while declared.max(body.len()) <= MAX_BODY_BYTES {
        let Some(chunk) = tokio::time::timeout(stall_limit, payload.next()).await.map_err(stalled)? else {
            return Ok(Ok(reservation.attach(body)));
        };
        let chunk =
            chunk.map_err(|_| ApiError::bad_request("the body was cut short; send the request again"))?;
        reservation.resize_now(body.len() + chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    let problem = format!("the body is over {MAX_BODY_BYTES} bytes; split the request");
    Ok(Err(ServiceError::new(ErrorKind::TooLarge, problem)))
}
