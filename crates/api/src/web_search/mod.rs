//! Free search of the global index, for the public site's visitors, who cannot sign a payment.

mod limiter;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use actix_web::{
    HttpRequest, HttpResponse, ResponseError,
    http::{
        StatusCode,
        header::{self, HeaderValue},
    },
    options, post, web,
};
use limiter::{Limiter, Network};
use url::Url;
use wuzzy_api_types::{SearchRequest, SearchResponse, WebSearchRequest};
use wuzzy_retrieval::ValidSearch;
use wuzzy_settings::{SettingError, Vars};
use wuzzy_store::indexes;

use crate::{ApiError, ErrorBody, Service, gate::body};

const MAX_TOP_K: usize = 20;

/// The route's settings, and the limiter that all its workers share.
#[derive(Clone)]
pub(crate) struct WebSearch {
    /// Other sites whose pages may call it.
    origins: Vec<String>,
    proxy_hops: usize,
    cache_seconds: u32,
    limiter: Arc<Limiter>,
}

impl WebSearch {
    /// `None` while the route is off.
    pub fn from_vars(vars: &Vars) -> Result<Option<Self>, SettingError> {
        if !vars.flag("WEB_SEARCH_ENABLED", false)? {
            return Ok(None);
        }
        let origins = vars.text("WEB_SEARCH_ORIGINS").unwrap_or_default().split([',', ' ']);
        let limit = vars.number("WEB_SEARCH_RATE_LIMIT", 10, 1..=u32::MAX)?;
        let window = vars.number("WEB_SEARCH_RATE_WINDOW_MS", 60_000, 1..=86_400_000)?;
        Ok(Some(Self {
            origins: origins.filter(|entry| !entry.is_empty()).map(origin).collect::<Result<_, _>>()?,
            proxy_hops: vars.number("WEB_SEARCH_PROXY_HOPS", 1, 0..=16)?,
            cache_seconds: vars.number("WEB_SEARCH_CACHE_SECONDS", 60, 0..=86_400)?,
            limiter: Arc::new(Limiter::new(limit, Duration::from_millis(window))),
        }))
    }

    fn admit(&self, request: &HttpRequest) -> Result<(), ApiError> {
        let lists: Vec<_> = request.headers().get_all("x-forwarded-for").map(HeaderValue::as_bytes).collect();
        let network =
            Network::of(request.peer_addr().map(|peer| peer.ip()), &lists.join(&b','), self.proxy_hops);
        self.limiter.admit(network, Instant::now()).map_err(|wait| {
            let seconds = wait.as_millis().div_ceil(1000).max(1);
            let message = format!("too many searches; try again in {seconds} s, or pay for POST /search");
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, message)
                .with_header("retry-after", seconds.to_string())
        })
    }

    fn with_cors(&self, request: &HttpRequest, mut response: HttpResponse) -> HttpResponse {
        let headers = response.headers_mut();
        headers.insert(header::VARY, HeaderValue::from_static("Origin"));
        let origin = request.headers().get(header::ORIGIN);
        if let Some(origin) = origin.filter(|origin| self.origins.iter().any(|allowed| *origin == allowed)) {
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
            headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("retry-after"));
        }
        response
    }
}

/// An entry of `WEB_SEARCH_ORIGINS`, spelt as browsers send it.
fn origin(entry: &str) -> Result<String, SettingError> {
    let url =
        Url::parse(entry).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !entry.contains('*'));
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        let problem = format!("{entry:?} is not an origin; write each in full, as in https://example.com");
        SettingError::new("WEB_SEARCH_ORIGINS", problem)
    })
}

/// Searches the global index free of charge, within a rate limit.
#[utoipa::path(tag = "search", request_body = WebSearchRequest, responses(
    (status = 200, description = "The results", body = SearchResponse),
    (status = 400, description = "The request is malformed", body = ErrorBody),
    (status = 429, description = "Over the limit; wait as Retry-After says", body = ErrorBody),
    (status = 503, description = "Send the same request again shortly", body = ErrorBody),
))]
#[post("/web-search")]
pub(crate) async fn web_search(
    service: web::Data<Service>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<HttpResponse, ApiError> {
    let settings = service.config.web_search.as_ref().ok_or_else(ApiError::no_such_route)?;
    let answer = search(&service, settings, &request, payload).await;
    Ok(settings.with_cors(&request, answer.unwrap_or_else(|error| error.error_response())))
}

#[options("/web-search")]
pub(crate) async fn preflight(
    service: web::Data<Service>,
    request: HttpRequest,
) -> Result<HttpResponse, ApiError> {
    let settings = service.config.web_search.as_ref().ok_or_else(ApiError::no_such_route)?;
    let response = HttpResponse::NoContent()
        .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, "POST"))
        .insert_header((header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"))
        .insert_header((header::ACCESS_CONTROL_MAX_AGE, 7200))
        .finish();
    Ok(settings.with_cors(&request, response))
}

async fn search(
    service: &Service,
    settings: &WebSearch,
    request: &HttpRequest,
    payload: web::Payload,
) -> Result<HttpResponse, ApiError> {
    settings.admit(request)?;
    let bytes = body::read(request, &mut payload.into_inner()).await;
    let WebSearchRequest { query, top_k, offset } = body::parse(bytes.as_ref()?)?;
    let search = SearchRequest { query, top_k, offset, ..Default::default() };
    let search = ValidSearch::of(&search).map_err(ApiError::bad_request)?.with_top_k_at_most(MAX_TOP_K);
    let global = indexes::global(&mut *service.reads.conn().await?).await?;
    let found = service.search(&global, &search).await?;
    let caching = format!("public, max-age={}", settings.cache_seconds);
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, caching)).json(found))
}
