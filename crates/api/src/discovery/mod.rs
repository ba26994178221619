//! How the API explains itself. Every form is made from the mounted routes and the running prices.

mod bazaar;
mod description;
mod llms;
mod methods;
mod openapi;

use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder, get, http::header, web};
pub(crate) use description::Description;
pub(crate) use methods::wrong_methods;

use crate::Api;

/// Explains the service, its prices and its proofs to a language model.
#[utoipa::path(tag = "service", responses(
    (status = 200, description = "The guide, in markdown", body = String, content_type = "text/plain"),
))]
#[get("/llms.txt")]
pub(crate) async fn llms_txt(
    api: web::Data<Api>,
    description: web::Data<Description>,
    request: HttpRequest,
) -> HttpResponse {
    let document = openapi::document(&description.routes, &api.config, &api.public_url(&request));
    published().content_type(header::ContentType::plaintext()).body(llms::guide(&api.config, &document))
}

/// Describes every route in OpenAPI 3.1.
#[utoipa::path(tag = "service", responses((status = 200, description = "This document", body = Object)))]
#[get("/openapi.json")]
pub(crate) async fn openapi_json(
    api: web::Data<Api>,
    description: web::Data<Description>,
    request: HttpRequest,
) -> HttpResponse {
    published().json(openapi::document(&description.routes, &api.config, &api.public_url(&request)))
}

fn published() -> HttpResponseBuilder {
    let mut response = HttpResponse::Ok();
    response.insert_header((header::CACHE_CONTROL, "public, max-age=3600"));
    response.insert_header((header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
    response
}
