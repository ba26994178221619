//! What holds for every route: a limit on the body, and failures in JSON.

use actix_web::web;

use crate::{ApiError, body::MAX_BODY_BYTES};

pub(crate) fn apply(app: &mut web::ServiceConfig) {
    app.app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
        .app_data(web::QueryConfig::default().error_handler(|error, _| ApiError::bad_request(error).into()))
        .app_data(web::PathConfig::default().error_handler(|_, _| ApiError::no_such_route().into()));
    app.default_service(web::to(async || Err::<String, _>(ApiError::no_such_route())));
}
