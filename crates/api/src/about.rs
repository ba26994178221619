//! What the public site's static pages need to know of this deployment.

use actix_web::{get, web};
use serde::Serialize;
use wuzzy_services::indexes::{self, Detail};
use wuzzy_store::manual;

use crate::{Api, ApiError, config::Operator};

#[derive(Serialize)]
struct About {
    #[serde(flatten)]
    operator: Operator,
    /// Null when the meter is off.
    meter: Option<Prices>,
    /// The wallet whose attestations verifiers should trust.
    attester: Option<String>,
    /// In the global index.
    pages: i64,
    /// Those of them that are not fully searchable yet.
    indexing: i64,
    /// Whether those are Wuzzy's own manual, which `up` shows while nothing else is stored.
    manual: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Prices {
    search_price: String,
    page_price: String,
    network: String,
    pay_to: String,
}

#[get("/about")]
pub(crate) async fn describe(api: web::Data<Api>) -> Result<web::Json<About>, ApiError> {
    let global = api.services.free_index().await?;
    let meter = api.config.services.meter.as_ref().map(|meter| Prices {
        search_price: meter.price.to_string(),
        page_price: meter.page_price.to_string(),
        network: meter.network.to_string(),
        pay_to: meter.pay_to.checksummed(),
    });
    let conn = &mut *api.services.db.conn().await?;
    let report = indexes::report(conn, &api.config.services.indexes, &global, Detail::Counts, 0).await?;
    Ok(web::Json(About {
        operator: api.config.operator.clone(),
        meter,
        attester: api.config.eas.attester.map(wuzzy_eas::checksummed),
        pages: report.pages,
        indexing: report.indexing,
        manual: global.number == manual::INDEX_NUMBER,
    }))
}
