//! Who may read the admin routes.

use actix_web::{
    Error, HttpRequest,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::{
        StatusCode,
        header::{self, HeaderValue},
    },
    middleware::Next,
    web,
};
use ring::digest::{SHA256, digest};
use subtle::ConstantTimeEq;

use crate::{Api, ApiError, config::AdminGate, local};

pub(super) async fn guard(
    api: web::Data<Api>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, Error> {
    admit(&api, request.request())?;
    let mut response = next.call(request).await?;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

fn admit(api: &Api, request: &HttpRequest) -> Result<(), ApiError> {
    match &api.config.admin {
        AdminGate::Off => Err(ApiError::no_such_route()),
        AdminGate::Loopback
            if local::is_addressed_locally(&api.config, request) && !local::is_relayed(request) =>
        {
            Ok(())
        }
        AdminGate::Loopback => Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "without ADMIN_TOKEN the admin routes answer only this machine, at localhost; set it to reach them from elsewhere",
        )),
        AdminGate::Token(expected) => {
            let given = digest(&SHA256, token_of(request).unwrap_or_default());
            match bool::from(given.as_ref().ct_eq(expected.as_ref())) {
                true => Ok(()),
                false => Err(ApiError::new(StatusCode::UNAUTHORIZED, "x-admin-token is missing or wrong")),
            }
        }
    }
}

/// Prometheus and most other scrapers send a bearer token more easily than a header of our own.
fn token_of(request: &HttpRequest) -> Option<&[u8]> {
    let value = |name: &str| request.headers().get(name).map(HeaderValue::as_bytes);
    value("x-admin-token").or_else(|| value("authorization")?.strip_prefix(b"Bearer "))
}
