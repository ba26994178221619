//! What happens around every request: its id, its log line, its metrics, and refusal under overload.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use actix_web::{
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    error::InternalError,
    http::{
        StatusCode,
        header::{HeaderName, HeaderValue},
    },
    middleware::Next,
    web,
};
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tracing::Instrument;

use crate::{Api, ApiError};

/// A last resort, longer than any wait that a handler sets itself.
const DEADLINE: Duration = Duration::from_secs(120);
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    requests: Family::default(),
    seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.0, 16))),
    in_flight: Gauge::default(),
});

struct Metrics {
    requests: Family<Outcome, Counter>,
    seconds: Family<Route, Histogram, fn() -> Histogram>,
    in_flight: Gauge,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    route: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    route: String,
    status: u16,
}

/// Adds this process's request metrics to `registry`.
pub(crate) fn register(registry: &mut Registry) {
    registry.register("http_requests", "Requests answered", METRICS.requests.clone());
    registry.register("http_request_seconds", "Time to answer", METRICS.seconds.clone());
    registry.register("http_in_flight", "Requests being served", METRICS.in_flight.clone());
}

/// Counts a request as in flight until dropped, which also happens when its client goes away.
struct InFlight {
    others: i64,
}

impl Drop for InFlight {
    fn drop(&mut self) {
        METRICS.in_flight.dec();
    }
}

/// The middleware. It logs the route's pattern and never the path, query, headers or client, any of
/// which may be private.
pub(crate) async fn observe(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, actix_web::Error> {
    let (began, in_flight) = (Instant::now(), InFlight { others: METRICS.in_flight.inc() });
    let (method, route) =
        (request.method().clone(), request.match_pattern().unwrap_or_else(|| "other".to_owned()));
    let id = request.headers().get(REQUEST_ID).filter(|id| is_plain_id(id.as_bytes())).cloned();
    let id = id.unwrap_or_else(|| HeaderValue::from(rand::random::<u64>()));
    // At error level, so that the id goes with every line that is logged at all.
    let span = tracing::error_span!("request", id = id.to_str().unwrap_or_default());

    let refusal = |message| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, message).into();
    let api = request.app_data::<web::Data<Api>>();
    let is_full = api.is_some_and(|api| in_flight.others >= api.config.max_in_flight);
    let outcome = if is_full && !route.ends_with("/healthz") {
        Err(refusal("the service is overloaded; send the same request again shortly"))
    } else {
        let answered = tokio::time::timeout(DEADLINE, next.call(request).instrument(span.clone())).await;
        answered.unwrap_or_else(|_| Err(refusal("the request took too long; send the same request again")))
    };
    let (status, outcome) = match outcome {
        Ok(mut response) => {
            response.headers_mut().insert(REQUEST_ID, id);
            (response.status(), Ok(response))
        }
        Err(error) => {
            let mut response = error.error_response();
            response.headers_mut().insert(REQUEST_ID, id);
            (response.status(), Err(InternalError::from_response(error.to_string(), response).into()))
        }
    };

    let (status, took) = (status.as_u16(), began.elapsed());
    tracing::info!(parent: &span, status, ms = took.as_millis() as u64, "{method} {route} answered {status}");
    METRICS.requests.get_or_create(&Outcome { route: route.clone(), status }).inc();
    METRICS.seconds.get_or_create(&Route { route }).observe(took.as_secs_f64());
    outcome
}

/// A proxy's id is kept, so that its log and ours can be joined, if it is safe to log.
fn is_plain_id(id: &[u8]) -> bool {
    (1..=64).contains(&id.len()) && id.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
}
