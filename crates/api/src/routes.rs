//! Every route, in one place.

use actix_web::{HttpRequest, error::JsonPayloadError, http::StatusCode, middleware::from_fn, web};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{ApiError, about, admin, gate, health, indexes, local, search, web_search};

/// The largest JSON body: room for a full commission of long URLs.
pub const MAX_BODY_BYTES: usize = 4 << 20;

/// Mounts the API. The app must hold a `web::Data<Service>`.
pub fn configure(app: &mut web::ServiceConfig) {
    app.service(web::scope("").configure(admin::configure).configure(public).wrap(from_fn(local::guard)));
}

/// All but the admin routes.
pub(crate) fn public(app: &mut web::ServiceConfig) {
    conventions(app);
    documented(&mut ServiceConfig::new(app));
    app.service(gate::preflight()).service(web_search::preflight);
    // For the public site's pages; agents have /llms.txt.
    app.service(about::describe);
    app.service(crate::discovery::wrong_methods());
}

/// Limits on requests, and failures in JSON.
pub(crate) fn conventions(app: &mut web::ServiceConfig) {
    app.app_data(
        web::JsonConfig::default().limit(MAX_BODY_BYTES).content_type_required(false).error_handler(bad_body),
    )
    .app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
    .app_data(web::QueryConfig::default().error_handler(|error, _| ApiError::bad_request(error).into()))
    .app_data(web::PathConfig::default().error_handler(|_, _| ApiError::no_such_route().into()));
    app.default_service(web::to(async || Err::<String, _>(ApiError::no_such_route())));
}

/// The routes that `/openapi.json` describes.
pub(crate) fn documented(app: &mut ServiceConfig) {
    // Open.
    app.service(health::live).service(health::ready);
    app.service(crate::discovery::llms_txt).service(crate::discovery::openapi_json);
    app.service(indexes::list_indexes).service(indexes::index_status);

    // Rate-limited, and off by default.
    app.service(web_search::web_search);

    // Paid over x402.
    app.service(search::search);
    app.service(crate::contents::read_contents);
    app.service(indexes::commission_index).service(indexes::append_urls);

    // Free, for a wallet that proves itself.
    app.service(indexes::set_allowlist).service(indexes::delete_index);
}

fn bad_body(error: JsonPayloadError, _: &HttpRequest) -> actix_web::Error {
    match error {
        JsonPayloadError::Overflow { .. } | JsonPayloadError::OverflowKnownLength { .. } => {
            ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {MAX_BODY_BYTES} bytes"))
        }
        JsonPayloadError::Deserialize(cause) => {
            ApiError::bad_request(format!("the JSON body is not valid: {cause}"))
        }
        other => ApiError::bad_request(other),
    }
    .into()
}
