//! The public key by which a site can check that a request came from this deployment's crawler.

use actix_web::{HttpResponse, get, http::StatusCode, web};

use crate::{Api, ApiError};

#[get("/.well-known/http-message-signatures-directory")]
pub(crate) async fn directory(api: web::Data<Api>) -> Result<HttpResponse, ApiError> {
    let unsigned =
        || ApiError::new(StatusCode::NOT_FOUND, "this deployment's crawler does not sign its requests");
    let (keys, headers) = api.config.bot_key.as_ref().ok_or_else(unsigned)?.directory();
    let mut response = HttpResponse::Ok();
    for header in headers {
        response.insert_header(header);
    }
    Ok(response.body(keys))
}
