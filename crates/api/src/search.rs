//! `POST /search`.

use actix_web::{HttpResponse, post};
use wuzzy_api_types::{SearchRequest, SearchResponse};
use wuzzy_pipeline::indexes;
use wuzzy_retrieval::{SearchError, ValidSearch};

use crate::{
    ApiError, ErrorBody,
    gate::{Gate, Offer, Price},
};

/// Searches one index, and gives each result's provenance.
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
    gate.run(async |gate| {
        let request: SearchRequest = gate.json()?;
        let valid = ValidSearch::of(&request).map_err(ApiError::bad_request)?;
        let index = indexes::resolve(&mut *gate.service.db.conn().await?, request.index.as_deref()).await?;
        let discovery = crate::discovery::listing("/search");
        let buyer = gate.charge(Offer { price: Price::Query, description: None, discovery }).await?;
        indexes::check_reader(&index, buyer.wallet())?;
        Ok(buyer.sell(&gate.service.search(&index, &valid).await?))
    })
    .await
}

impl From<SearchError> for ApiError {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Store(error) => error.into(),
            error => Self::unavailable("the embedding model", error),
        }
    }
}
