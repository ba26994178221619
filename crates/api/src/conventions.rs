//! What holds for every route: failures are JSON.

use actix_web::web;

use crate::ApiError;

pub(crate) fn apply(app: &mut web::ServiceConfig) {
    app.app_data(web::QueryConfig::default().error_handler(|error, _| ApiError::bad_request(error).into()))
        .app_data(web::PathConfig::default().error_handler(|_, _| ApiError::no_such_route().into()));
    app.default_service(web::to(async || Err::<String, _>(ApiError::no_such_route())));
}
