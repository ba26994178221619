//! What the public site's static pages need to know of this deployment.

use actix_web::{HttpRequest, get, web};
use serde::Serialize;
use wuzzy_services::Size;

use crate::{Api, ApiError, config::Operator, local};

#[derive(Serialize)]
struct About {
    #[serde(flatten)]
    operator: Operator,
    /// Null when the meter is off.
    meter: Option<Prices>,
    /// The wallet whose attestations verifiers should trust.
    attester: Option<String>,
    #[serde(flatten)]
    size: Size,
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
pub(crate) async fn describe(
    api: web::Data<Api>,
    request: HttpRequest,
) -> Result<web::Json<About>, ApiError> {
    let size = api.services.free_size(local::audience(&api.config, &request)).await?;
    let meter = api.config.services.meter.as_ref().map(|meter| Prices {
        search_price: meter.price.to_string(),
        page_price: meter.page_price.to_string(),
        network: meter.network.to_string(),
        pay_to: meter.pay_to.checksummed(),
    });
    Ok(web::Json(About {
        operator: api.config.operator.clone(),
        meter,
        attester: api.config.eas.attester.map(wuzzy_eas::checksummed),
        size,
    }))
}
