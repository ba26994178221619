//! `POST /contents`: the text that a receipt's hash stands for.

use actix_web::{HttpResponse, http::StatusCode, post};
use wuzzy_api_types::{ContentsRequest, ContentsResponse};
use wuzzy_pipeline::{
    contents::{self, ContentsError, Wanted},
    indexes,
};

use crate::{
    ApiError, ErrorBody,
    gate::{Gate, Offer, Price},
};

/// Reads the whole canonical markdown of pages, earlier snapshots included, for the price of one search.
#[utoipa::path(tag = "search", request_body = ContentsRequest, responses(
    (status = 200, description = "The snapshots, each with its provenance", body = ContentsResponse),
    (status = 400, description = "The request is malformed, or asks for too much. Not charged", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 403, description = "The payer may not read this index. Not charged", body = ErrorBody),
    (status = 404, description = "No such index, or it holds none of the pages. Not charged", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/contents")]
pub(crate) async fn read_contents(gate: Gate) -> HttpResponse {
    gate.run(async |gate| {
        let request: ContentsRequest = gate.json()?;
        let wanted = Wanted::of(&request)?;
        let index = indexes::resolve(&mut *gate.service.db.conn().await?, request.index.as_deref()).await?;
        let description = Some("The text of Wuzzy pages with onchain provenance".to_owned());
        let discovery = crate::discovery::listing("/contents");
        let buyer = gate.charge(Offer { price: Price::Query, description, discovery }).await?;
        indexes::check_reader(&index, buyer.wallet())?;
        // The primary, since a replica might still show a page that its site has withdrawn.
        let (store, _) = gate.service.library(&index).await?;
        Ok(buyer.sell(&contents::read(&mut *store.conn().await?, &index, &wanted).await?))
    })
    .await
}

impl From<ContentsError> for ApiError {
    fn from(error: ContentsError) -> Self {
        match error {
            ContentsError::Invalid(_) => Self::bad_request(error),
            ContentsError::NoneHeld => Self::new(StatusCode::NOT_FOUND, error),
            ContentsError::Store(error) => error.into(),
        }
    }
}
