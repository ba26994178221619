//! What the public site's static pages need to know of this deployment.

use actix_web::{get, web};
use serde::Serialize;
use wuzzy_crawl::CrawlConfig;
use wuzzy_settings::{SettingError, Vars};
use wuzzy_store::indexes::{self, progress};

use crate::{ApiError, Service};

/// Who runs the service, and how its crawler presents itself.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Operator {
    pub contact: Option<String>,
    user_agent: String,
    host_interval_ms: u128,
}

impl Operator {
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let CrawlConfig { user_agent, host_interval, .. } = CrawlConfig::from_vars(vars)?;
        let contact = vars.text("WUZZY_CONTACT").map(str::to_owned);
        Ok(Self { contact, user_agent, host_interval_ms: host_interval.as_millis() })
    }
}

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
pub(crate) async fn describe(service: web::Data<Service>) -> Result<web::Json<About>, ApiError> {
    let global = indexes::global(&mut *service.reads.conn().await?).await?;
    let (store, _) = service.library(&global).await?;
    let meter = service.config.meter.as_ref().map(|meter| Prices {
        search_price: meter.price.to_string(),
        page_price: meter.page_price.to_string(),
        network: meter.network.to_string(),
        pay_to: meter.pay_to.checksummed(),
    });
    let pages = progress::totals(&mut *store.conn().await?, global.number).await?.pages;
    let manual = !std::ptr::eq(store, &service.db);
    Ok(web::Json(About { operator: service.config.operator.clone(), meter, pages, manual }))
}
