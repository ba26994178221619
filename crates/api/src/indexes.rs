//! `/indexes`: the catalog, commissions, and what owners do with theirs.

use actix_web::{HttpResponse, delete, get, post, put, web};
use serde::Deserialize;
use utoipa::IntoParams;
use wuzzy_api_types::{
    Admitted, AllowlistRequest, AppendRequest, Catalog, CommissionRequest, Deleted, StatusReport,
};

use crate::{ErrorBody, gate::Gate};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct View {
    /// Entries to skip. Lists come 1,000 at a time.
    #[serde(default)]
    #[param(maximum = 4294967295u32)]
    offset: u32,
    /// Ask for a 402 to answer with a sign-in, and so see what only your wallet may.
    #[serde(default)]
    sign_in: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Deletion {
    /// Give up the index's balance, which is not refunded.
    #[serde(default)]
    forfeit: bool,
}

/// Lists the public indexes, and after a sign-in also the unlisted ones that the caller owns or may read.
#[utoipa::path(tag = "indexes", params(View), responses(
    (status = 200, description = "The catalog", body = Catalog),
    (status = 400, description = "A parameter is malformed", body = ErrorBody),
    (status = 402, description = "The sign-in that was asked for", body = ErrorBody),
))]
#[get("/indexes")]
pub(crate) async fn list_indexes(gate: Gate, view: web::Query<View>) -> HttpResponse {
    gate.run(async move |services, call| services.catalog(call, view.offset, view.sign_in).await).await
}

/// Shows an index, its balance, and what became of each URL.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug"), View), responses(
    (status = 200, description = "Its status. An allowlist index shows only counts without a sign-in", body = StatusReport),
    (status = 400, description = "A parameter is malformed", body = ErrorBody),
    (status = 402, description = "The sign-in that was asked for", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
))]
#[get("/indexes/{reference}")]
pub(crate) async fn index_status(
    gate: Gate,
    reference: web::Path<String>,
    view: web::Query<View>,
) -> HttpResponse {
    gate.run(async move |services, call| {
        services.index_status(call, &reference, view.offset, view.sign_in).await
    })
    .await
}

/// Commissions an index of a `site`, priced by `maxPages`, or of exactly these `urls`, priced per distinct URL.
#[utoipa::path(tag = "indexes", request_body = CommissionRequest, responses(
    (status = 201, description = "The new index", body = Admitted),
    (status = 400, description = "The request is malformed, or over the page cap", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/indexes")]
pub(crate) async fn commission_index(gate: Gate) -> HttpResponse {
    gate.run(async move |services, call| services.commission(call).await).await
}

/// Adds URLs or a site to an index, tops up its balance, sets its schedule or refreshes it. Owner only. Priced as a
/// commission is; what buys no page needs only a sign-in.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug")), request_body = AppendRequest, responses(
    (status = 200, description = "The index's status, and what the URLs did", body = Admitted),
    (status = 400, description = "The request is malformed, or over the page cap. Not charged", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says, or sign in if it has a challenge", body = ErrorBody),
    (status = 403, description = "The payer is not the owner. Not charged", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/indexes/{reference}/urls")]
pub(crate) async fn append_urls(gate: Gate, reference: web::Path<String>) -> HttpResponse {
    gate.run(async move |services, call| services.append(call, &reference).await).await
}

/// Replaces, adds or removes wallets that may read an allowlist index. Owner only, and free.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug")), request_body = AllowlistRequest, responses(
    (status = 200, description = "The index's status", body = StatusReport),
    (status = 400, description = "The request is malformed, or the index is open", body = ErrorBody),
    (status = 402, description = "Sign in, or sign a payment that is never settled", body = ErrorBody),
    (status = 403, description = "The signer is not the owner", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
))]
#[put("/indexes/{reference}/allowlist")]
pub(crate) async fn set_allowlist(gate: Gate, reference: web::Path<String>) -> HttpResponse {
    gate.run(async move |services, call| services.set_allowlist(call, &reference).await).await
}

/// Deletes an index. Its pages and their attestations stay in the shared store. Owner only, and free.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug"), Deletion), responses(
    (status = 200, description = "It is gone", body = Deleted),
    (status = 400, description = "A parameter is malformed", body = ErrorBody),
    (status = 402, description = "Sign in, or sign a payment that is never settled", body = ErrorBody),
    (status = 403, description = "The signer is not the owner, or it is the global index", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
    (status = 409, description = "It has a balance and `forfeit` is not set, or a payment for it is still being settled", body = ErrorBody),
))]
#[delete("/indexes/{reference}")]
pub(crate) async fn delete_index(
    gate: Gate,
    reference: web::Path<String>,
    deletion: web::Query<Deletion>,
) -> HttpResponse {
    gate.run(async move |services, call| services.delete_index(call, &reference, deletion.forfeit).await)
        .await
}
