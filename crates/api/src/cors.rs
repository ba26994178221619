//! Browsers. A metered service is open to every site, since a request carries its own credential.
//! An unmetered one is open to none, since its only protection is that it is local.

use actix_web::{
    HttpResponse, Resource, guard,
    http::{header, header::HeaderValue},
    web,
};

use crate::{Api, ApiError};

const EXPOSED: &str = "payment-required, payment-response, x-payment-response, retry-after";

pub(crate) fn allow(response: &mut HttpResponse) {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(EXPOSED));
}

/// Answers a browser's question of whether it may send payment headers to the gated routes.
pub(crate) fn preflight() -> Resource {
    web::resource(["/search", "/contents", "/changes", "/indexes", "/indexes/{rest:.*}"])
        .guard(guard::Options())
        .to(async |api: web::Data<Api>| {
            api.services.meter.as_ref().ok_or_else(ApiError::no_such_route)?;
            let mut response = HttpResponse::NoContent()
                .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, DELETE"))
                .insert_header((header::ACCESS_CONTROL_ALLOW_HEADERS, "*"))
                .insert_header((header::ACCESS_CONTROL_MAX_AGE, 7200))
                .finish();
            allow(&mut response);
            Ok::<_, ApiError>(response)
        })
}
