//! Free search of the global index, for the public site's visitors, who cannot sign a payment.

use actix_web::{
    HttpRequest, HttpResponse, ResponseError,
    http::{
        StatusCode,
        header::{self, HeaderValue},
    },
    options, post, web,
};
use wuzzy_api_types::{SearchResponse, WebSearchRequest};
use wuzzy_services::parse_body;

use crate::{Api, ApiError, ErrorBody, body, config::WebSearch, limiter::Network, local};

impl WebSearch {
    /// Counts a request against the allowance of its network.
    pub(crate) fn admit(&self, request: &HttpRequest) -> Result<(), ApiError> {
        let lists: Vec<_> = request.headers().get_all("x-forwarded-for").map(HeaderValue::as_bytes).collect();
        let peer = request.peer_addr().map(|peer| peer.ip());
        let network = Network::of(peer, &lists.join(&b','), self.hops_from(peer));
        self.limiter.admit(network).map_err(|wait| {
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

/// Searches the global index free of charge, within a rate limit.
#[utoipa::path(tag = "search", request_body = WebSearchRequest, responses(
    (status = 200, description = "The results", body = SearchResponse),
    (status = 400, description = "The request is malformed", body = ErrorBody),
    (status = 429, description = "Over the limit; wait as Retry-After says", body = ErrorBody),
    (status = 503, description = "Send the same request again shortly", body = ErrorBody),
))]
#[post("/web-search")]
pub(crate) async fn web_search(api: web::Data<Api>, request: HttpRequest) -> Result<HttpResponse, ApiError> {
    let settings = api.config.web_search.as_ref().ok_or_else(ApiError::no_such_route)?;
    let answer = search(&api, settings, &request).await;
    Ok(settings.with_cors(&request, answer.unwrap_or_else(|error| error.error_response())))
}

#[options("/web-search")]
pub(crate) async fn preflight(api: web::Data<Api>, request: HttpRequest) -> Result<HttpResponse, ApiError> {
    let settings = api.config.web_search.as_ref().ok_or_else(ApiError::no_such_route)?;
    let response = HttpResponse::NoContent()
        .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, "POST"))
        .insert_header((header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type"))
        .insert_header((header::ACCESS_CONTROL_MAX_AGE, 7200))
        .finish();
    Ok(settings.with_cors(&request, response))
}

async fn search(api: &Api, settings: &WebSearch, request: &HttpRequest) -> Result<HttpResponse, ApiError> {
    settings.admit(request)?;
    let body = body::take(request)?;
    let found = api.services.free_search(parse_body(&body)?, local::audience(&api.config, request)).await?;
    let caching = format!("public, max-age={}", settings.cache_seconds);
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, caching)).json(found))
}
