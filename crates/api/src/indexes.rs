//! `/indexes`: the catalog, commissions, and what owners do with theirs.

use std::sync::Arc;

use actix_web::{HttpResponse, delete, get, http::StatusCode, post, put, web};
use serde::Deserialize;
use utoipa::IntoParams;
use wuzzy_api_types::{
    Admitted, AllowlistRequest, AppendRequest, Catalog, CommissionRequest, Deleted, StatusReport,
};
use wuzzy_billing::{Answer, Fulfil, Goods};
use wuzzy_pipeline::indexes::{self, Commission, IndexError, IndexesConfig, Sight};
use wuzzy_store::indexes::{Index, orders::Order};

use crate::{
    ApiError, ErrorBody,
    gate::{self, Buyer, Gate, Offer, Price, Sale},
};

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

/// Lists the public indexes, and after a sign-in also the caller's unlisted ones.
#[utoipa::path(tag = "indexes", params(View), responses(
    (status = 200, description = "The catalog", body = Catalog),
    (status = 400, description = "A parameter is malformed", body = ErrorBody),
    (status = 402, description = "The sign-in that was asked for", body = ErrorBody),
))]
#[get("/indexes")]
pub(crate) async fn list_indexes(gate: Gate, view: web::Query<View>) -> HttpResponse {
    gate.run(async |gate| {
        let signs_in = view.sign_in || gate.has_credentials();
        let caller = if signs_in { gate.identify("List your Wuzzy indexes").await? } else { None };
        Ok(Sale::free(&indexes::catalog(&mut *gate.service.db.conn().await?, caller, view.offset).await?))
    })
    .await
}

/// Shows an index and what became of each URL that was paid for.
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
    gate.run(async |gate| {
        let index = find(gate, &reference).await?;
        let sight = if view.sign_in || gate.has_credentials() || gate.service.meter.is_none() {
            Sight::of(&index, gate.identify("Read the status of a Wuzzy index").await?)
        } else {
            Sight::anonymous(&index)
        };
        report(gate, &index, sight, view.offset).await
    })
    .await
}

/// Commissions an index of exactly these URLs, priced per distinct URL.
#[utoipa::path(tag = "indexes", request_body = CommissionRequest, responses(
    (status = 201, description = "The new index", body = Admitted),
    (status = 400, description = "The request is malformed, or over the page cap", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/indexes")]
pub(crate) async fn commission_index(gate: Gate) -> HttpResponse {
    gate.run(async |gate| {
        let commission = Commission::of(gate.json()?, &gate.service.config.indexes)?;
        let pages = commission.pages();
        let description = Some(format!("Commission a Wuzzy index of {pages} page(s)"));
        let discovery = crate::discovery::listing("/indexes");
        let buyer = gate.charge(Offer { price: Price::Pages(pages), description, discovery }).await?;
        let order = commission.order(buyer.wallet())?;
        sell(gate, buyer, &order).await
    })
    .await
}

/// Adds URLs to an index or fetches them again, priced per distinct URL. Owner only.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug")), request_body = AppendRequest, responses(
    (status = 200, description = "The index's status, and what the URLs did", body = Admitted),
    (status = 400, description = "The request is malformed, or over the page cap. Not charged", body = ErrorBody),
    (status = 402, description = "Pay as `accepts` or the PAYMENT-REQUIRED header says", body = ErrorBody),
    (status = 403, description = "The payer is not the owner. Not charged", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
    (status = 429, description = "The payer has too many unsettled payments", body = ErrorBody),
    (status = 503, description = "Send the same request with the same payment again", body = ErrorBody),
))]
#[post("/indexes/{reference}/urls")]
pub(crate) async fn append_urls(gate: Gate, reference: web::Path<String>) -> HttpResponse {
    gate.run(async |gate| {
        let index = find(gate, &reference).await?;
        let order = indexes::append_order(&gate.json()?, &gate.service.config.indexes, &index)?;
        let pages = order.urls.len();
        let description = Some(match order.refresh {
            true => format!("Refresh {pages} page(s) of a Wuzzy index"),
            false => format!("Append {pages} page(s) to a Wuzzy index"),
        });
        let discovery = crate::discovery::listing("/indexes/{reference}/urls");
        let buyer = gate.charge(Offer { price: Price::Pages(pages), description, discovery }).await?;
        indexes::check_owner(&index, buyer.wallet())?;
        sell(gate, buyer, &order).await
    })
    .await
}

/// Replaces the wallets that may read an allowlist index. Owner only, and free.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug")), request_body = AllowlistRequest, responses(
    (status = 200, description = "The index's status", body = StatusReport),
    (status = 400, description = "The request is malformed, or the index is open", body = ErrorBody),
    (status = 402, description = "Sign in, or sign a payment that is never settled", body = ErrorBody),
    (status = 403, description = "The signer is not the owner", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
))]
#[put("/indexes/{reference}/allowlist")]
pub(crate) async fn set_allowlist(gate: Gate, reference: web::Path<String>) -> HttpResponse {
    gate.run(async |gate| {
        let index = find(gate, &reference).await?;
        let wallets = indexes::allowed_wallets(&gate.json()?, &index)?;
        indexes::check_owner(&index, gate.identify("Change who may read a Wuzzy index").await?)?;
        let index = indexes::set_allowlist(&mut *gate.service.db.conn().await?, &index, &wallets).await?;
        report(gate, &index, Sight::Everything, 0).await
    })
    .await
}

/// Deletes an index. Its pages and their attestations stay in the shared store. Owner only, and free.
#[utoipa::path(tag = "indexes", params(("reference", description = "The index's id or slug")), responses(
    (status = 200, description = "It is gone", body = Deleted),
    (status = 402, description = "Sign in, or sign a payment that is never settled", body = ErrorBody),
    (status = 403, description = "The signer is not the owner, or it is the global index", body = ErrorBody),
    (status = 404, description = "No such index", body = ErrorBody),
    (status = 409, description = "A payment for the index is still being settled", body = ErrorBody),
))]
#[delete("/indexes/{reference}")]
pub(crate) async fn delete_index(gate: Gate, reference: web::Path<String>) -> HttpResponse {
    gate.run(async |gate| {
        let index = find(gate, &reference).await?;
        indexes::check_owner(&index, gate.identify("Delete a Wuzzy index").await?)?;
        indexes::delete(&mut *gate.service.db.conn().await?, &index).await?;
        Ok(Sale::free(&Deleted { deleted: index.id.to_string() }))
    })
    .await
}

/// How the meter carries out an order when its payment settles, whether or not the buyer is still there.
pub(crate) fn fulfil(config: IndexesConfig) -> Fulfil {
    Arc::new(move |conn, payment_id| {
        let config = config.clone();
        Box::pin(async move { Ok(answer(&indexes::fulfil(conn, &config, payment_id).await?)) })
    })
}

async fn sell(gate: &Gate, buyer: Buyer, order: &Order) -> Result<Sale, ApiError> {
    let mut conn = gate.service.db.conn().await?;
    let Some(bill) = buyer.into_bill() else {
        return Ok(Sale::Free(answer(
            &indexes::place(&mut conn, &gate.service.config.indexes, order).await?,
        )));
    };
    indexes::hold(&mut conn, bill.lease(), order).await?;
    Ok(Sale::Due(bill, Goods::Order))
}

fn answer(admitted: &Admitted) -> Answer {
    gate::answer(if admitted.created { StatusCode::CREATED } else { StatusCode::OK }, admitted)
}

async fn find(gate: &Gate, reference: &str) -> Result<Index, ApiError> {
    Ok(indexes::resolve(&mut *gate.service.db.conn().await?, Some(reference)).await?)
}

async fn report(gate: &Gate, index: &Index, sight: Sight, offset: u32) -> Result<Sale, ApiError> {
    let mut conn = gate.service.db.conn().await?;
    Ok(Sale::free(&indexes::report(&mut conn, &gate.service.config.indexes, index, sight, offset).await?))
}

impl From<IndexError> for ApiError {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Invalid(_) => Self::bad_request(error),
            IndexError::OverCap { requested, page_cap } => {
                Self::bad_request(error).with("pageCap", page_cap).with("requested", requested)
            }
            IndexError::TooManyUrls { requested, limit, page_cap } => Self::bad_request(error)
                .with("requestUrlLimit", limit)
                .with("pageCap", page_cap)
                .with("requested", requested),
            IndexError::NotFound => Self::new(StatusCode::NOT_FOUND, error),
            IndexError::Forbidden(_) => Self::new(StatusCode::FORBIDDEN, error),
            IndexError::PaymentPending => Self::new(StatusCode::CONFLICT, error),
            IndexError::Store(error) => error.into(),
        }
    }
}
