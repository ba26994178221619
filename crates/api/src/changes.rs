//! `POST /changes`: how an index's pages have changed.

use actix_web::{HttpResponse, post};
use wuzzy_api_types::{ChangesRequest, ChangesResponse};

use crate::{ErrorBody, gate::Gate};

/// Lists the pages added, changed and removed since a time, with diffs and receipts, for the price of one search.
#[utoipa::path(tag = "search", request_body = ChangesRequest, responses(
    (status = 200, description = "The changes, which may be none", body = ChangesResponse),
    (status = 400, description = "The request is malformed. Not charged", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 403, description = "The payer may not read this index. Not charged", body = ErrorBody),
    (status = 404, description = "No such index. Not charged", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/changes")]
pub(crate) async fn list_changes(gate: Gate) -> HttpResponse {
    gate.run(async |services, call| services.changes(call).await).await
}
