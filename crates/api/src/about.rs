//! What the public site's static pages need to know of this deployment.

use actix_web::{get, web};
use serde::Serialize;
use wuzzy_store::{
    indexes::{self, progress},
    manual,
};

use crate::{Api, ApiError, config::Operator};

#[derive(Serialize)]
struct About {
    #[serde(flatten)]
    operator: Operator,
    /// Null when the meter is off.
    meter: Option<Prices>,
    /// In the global index.
    pages: i64,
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
    let global = indexes::global(&mut *api.services.reads.conn().await?).await?;
    let global = api.services.to_read(global).await?;
    let meter = api.config.services.meter.as_ref().map(|meter| Prices {
        search_price: meter.price.to_string(),
        page_price: meter.page_price.to_string(),
        network: meter.network.to_string(),
        pay_to: meter.pay_to.checksummed(),
    });
    let pages = progress::totals(&mut *api.services.db.conn().await?, global.number).await?.pages;
    let manual = global.number == manual::INDEX_NUMBER;
    Ok(web::Json(About { operator: api.config.operator.clone(), meter, pages, manual }))
}
