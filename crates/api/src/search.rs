//! `POST /search`.

use actix_web::{HttpResponse, post};
use wuzzy_api_types::{SearchRequest, SearchResponse};

use crate::{ErrorBody, gate::Gate};

/// Searches one index or several, and gives each result's provenance.
#[utoipa::path(tag = "search", request_body = SearchRequest, responses(
    (status = 200, description = "The results. A search that finds nothing is charged too", body = SearchResponse),
    (status = 400, description = "The request is malformed", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 403, description = "The payer may not read this index. Not charged", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/search")]
pub(crate) async fn search(gate: Gate) -> HttpResponse {
    gate.run(async |services, call| services.search(call).await).await
}
