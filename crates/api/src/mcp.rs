//! `POST /mcp`: the MCP tools for any client, with no session, so that any process can answer any call.

mod caller;
mod hosted;

use std::num::NonZeroU32;

use actix_web::{
    HttpRequest, HttpResponse, Resource,
    http::{StatusCode, header},
    web,
};
use caller::Caller;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;
use wuzzy_services::Reply;

use crate::{Api, ApiConfig, ApiError, gate::Gate};

const PATH: &str = "/mcp";
const FREE_CHECKS_A_MINUTE: NonZeroU32 = NonZeroU32::new(30).unwrap();

/// What the calls of one process share.
pub(crate) struct Shared {
    /// For calls that wait for an index, which would otherwise take every request's slot for nothing.
    waiting: Semaphore,
    /// For checks that nobody pays for, since they use the node that settlements depend on.
    free_checks: DefaultDirectRateLimiter,
}

impl Shared {
    pub fn new(config: &ApiConfig) -> Self {
        Self {
            waiting: Semaphore::new(config.max_in_flight as usize / 4),
            free_checks: RateLimiter::direct(Quota::per_minute(FREE_CHECKS_A_MINUTE)),
        }
    }
}

pub(crate) fn route() -> Resource {
    web::resource(PATH).route(web::post().to(post)).default_service(web::to(async || {
        let cure =
            "this MCP server has no sessions and no stream; give its URL to an MCP client, which uses POST";
        Err::<String, _>(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, cure).with_header("allow", "POST"))
    }))
}

async fn post(api: web::Data<Api>, http: HttpRequest, gate: Gate) -> Result<HttpResponse, ApiError> {
    // Compared with the configured address, since a page that has rebound its name sends a matching `Host`.
    let own = api.public_url(&http).origin().ascii_serialization();
    if http.headers().get(header::ORIGIN).is_some_and(|origin| *origin != own) {
        let cure = "this MCP server takes no requests from other sites' pages; call it from a program";
        return Err(ApiError::new(StatusCode::FORBIDDEN, cure));
    }
    let response = gate.run(async move |_, posted| {
        let header = |name: &str| http.headers().get(name)?.to_str().ok();
        let run = async |call| Caller::answer(&api, &http, &posted, call).await;
        let response =
            wuzzy_mcp::http::exchange(&paying(&api.config), header, &posted.body.clone()?, run).await;
        Ok(Reply { status: response.status, json: response.json.into(), receipt: None, proven: None })
    });
    Ok(response.await)
}

/// Tells a model what calls cost.
fn paying(config: &ApiConfig) -> String {
    let Some(meter) = &config.services.meter else {
        return "This service is unmetered, so every call is free.".to_owned();
    };
    let free = if config.web_search.is_some() { " A few searches of the global index are free." } else { "" };
    format!(
        "Paid calls spend the user's money over x402: {} each, or {} for each page that is ordered.{free}",
        meter.price, meter.page_price
    )
}
