//! `GET /indexes/{reference}/sites`: what an index covers.

use actix_web::{HttpResponse, get, web};
use serde::Deserialize;
use utoipa::IntoParams;
use wuzzy_api_types::Sites;

use crate::{ErrorBody, gate::Gate};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Paging {
    /// Sites to skip. They come 1,000 at a time.
    #[serde(default)]
    #[param(maximum = 4294967295u32)]
    offset: u32,
}

/// Says which sites and versions an index covers, with page counts and dates. The global index's slug is `global`.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug"), Paging), responses(
    (status = 200, description = "Its sites", body = Sites),
    (status = 400, description = "A parameter is malformed", body = ErrorBody),
    (status = 402, description = "It is an allowlist index: sign in", body = ErrorBody),
    (status = 403, description = "The signer may not read this index", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
))]
#[get("/indexes/{reference}/sites")]
pub(crate) async fn list_sites(
    gate: Gate,
    reference: web::Path<String>,
    paging: web::Query<Paging>,
) -> HttpResponse {
    gate.run(async move |services, call| services.sites(call, &reference, paging.offset).await).await
}
