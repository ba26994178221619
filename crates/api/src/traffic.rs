//! What happens around every request: its id, its log line, its metrics, and refusal under overload.

use std::{
    rc::{Rc, Weak},
    sync::LazyLock,
    time::{Duration, Instant},
};

use actix_web::{
    HttpMessage, HttpRequest,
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

use crate::{Api, ApiError, body};

/// A last resort, longer than any wait that a handler sets itself.
const DEADLINE: Duration = Duration::from_secs(180);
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

/// Counts a request as in flight until it is dropped.
pub(crate) struct InFlight;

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
    let began = Instant::now();
    let (method, route) =
        (request.method().clone(), request.match_pattern().unwrap_or_else(|| "other".to_owned()));
    let id = request.headers().get(REQUEST_ID).filter(|id| is_plain_id(id.as_bytes())).cloned();
    let id = id.unwrap_or_else(|| HeaderValue::from(rand::random::<u64>()));
    // At error level, so that the id goes with every line that is logged at all.
    let span = tracing::error_span!("request", id = id.to_str().unwrap_or_default());

    let too_long = |_| Err(refusal("the request took too long; send the same request again"));
    let outcome = tokio::time::timeout(DEADLINE, admit(request, next).instrument(span.clone()))
        .await
        .unwrap_or_else(too_long);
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

/// Serves a request once its body is here, if a slot is free.
async fn admit<B>(
    mut request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, actix_web::Error> {
    let api = request.extract::<web::Data<Api>>().await?;
    body::receive(&mut request, &api.uploads, api.config.stall_limit).await?;
    let (others, slot) = (METRICS.in_flight.inc(), Rc::new(InFlight));
    if others >= api.config.max_in_flight && !matches!(request.path(), "/healthz" | "/api/healthz") {
        return Err(refusal("the service is overloaded; send the same request again shortly"));
    }
    // For work that outlives its client.
    request.extensions_mut().insert(Rc::downgrade(&slot));
    next.call(request).await
}

/// Keeps a request's slot taken for as long as the result is held.
pub(crate) fn hold_slot(request: &HttpRequest) -> Option<Rc<InFlight>> {
    request.extensions().get::<Weak<InFlight>>()?.upgrade()
}

fn refusal(message: &str) -> actix_web::Error {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, message).into()
}

/// A proxy's id is kept, so that its log and ours can be joined, if it is safe to log.
fn is_plain_id(id: &[u8]) -> bool {
    (1..=64).contains(&id.len()) && id.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
}
