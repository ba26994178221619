use std::error::Error;

use actix_web::{get, http::StatusCode, web};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Api, ApiError, ErrorBody};

#[derive(Serialize, ToSchema)]
struct Health {
    #[schema(example = "ok")]
    status: &'static str,
}

/// Says that the process is up. It asks nothing of the database.
#[utoipa::path(tag = "service", responses((status = 200, description = "The process is up", body = Health)))]
#[get("/healthz")]
pub(crate) async fn live() -> web::Json<Health> {
    web::Json(Health { status: "ok" })
}

/// Says whether requests can be served now.
#[utoipa::path(tag = "service", responses(
    (status = 200, description = "The database answers, and can write", body = Health),
    (status = 503, description = "It does not", body = ErrorBody),
))]
#[get("/readyz")]
pub(crate) async fn ready(api: web::Data<Api>) -> Result<web::Json<Health>, ApiError> {
    api.readiness.check(&api.services.db, &api.services.reads).await.map_err(|problem| {
        tracing::warn!(cause = problem.source(), "not ready: {problem}");
        ApiError::new(StatusCode::SERVICE_UNAVAILABLE, problem.to_string())
    })?;
    Ok(web::Json(Health { status: "ok" }))
}
