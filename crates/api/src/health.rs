use actix_web::{get, web};
use serde::Serialize;
use utoipa::ToSchema;
use wuzzy_store::sql;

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
    (status = 200, description = "The database answers", body = Health),
    (status = 503, description = "It does not", body = ErrorBody),
))]
#[get("/readyz")]
pub(crate) async fn ready(api: web::Data<Api>) -> Result<web::Json<Health>, ApiError> {
    for db in [&api.services.db, &api.services.reads] {
        sql("SELECT 1").execute(&mut *db.conn().await?).await?;
    }
    Ok(web::Json(Health { status: "ok" }))
}
