//! `POST /contents`: the text that a receipt's hash stands for.

use actix_web::{HttpResponse, post};
use wuzzy_api_types::{ContentsRequest, ContentsResponse};

use crate::{ErrorBody, gate::Gate};

/// Reads the canonical markdown of pages, whole or in part, for the price of one search.
#[utoipa::path(tag = "search", request_body = ContentsRequest, responses(
    (status = 200, description = "The snapshots, each with its provenance", body = ContentsResponse),
    (status = 400, description = "The request is malformed, or asks for too much. Not charged", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 403, description = "The payer may not read this index. Not charged", body = ErrorBody),
    (status = 404, description = "No such index, or it holds none of the pages or no such section. Not charged", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/contents")]
pub(crate) async fn read_contents(gate: Gate) -> HttpResponse {
    gate.run(async |services, call| services.contents(call).await).await
}
