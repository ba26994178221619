use std::fmt::Display;

use actix_web::{
    HttpResponse, ResponseError,
    http::{StatusCode, header},
};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use wuzzy_store::StoreError;

const RETRY_AFTER_SECONDS: u32 = 2;

/// The body of every failure.
#[derive(Debug, Serialize, ToSchema)]
pub struct ErrorBody {
    /// What went wrong. Some failures add fields beside it.
    pub error: String,
    #[serde(flatten)]
    #[schema(ignore)]
    details: Map<String, Value>,
}

/// A failed request.
#[derive(Debug, thiserror::Error)]
#[error("{}", body.error)]
pub struct ApiError {
    status: StatusCode,
    body: Box<ErrorBody>,
    headers: Vec<(&'static str, String)>,
}

impl ApiError {
    /// A failure whose `message` is for the caller.
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            status,
            body: Box::new(ErrorBody { error: message.to_string(), details: Map::new() }),
            headers: Vec::new(),
        }
    }

    /// Adds a field beside `error`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.body.details.insert(field.to_owned(), value.into());
        self
    }

    /// Adds a response header, whose `name` is in lower case.
    pub fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// 400.
    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// 404, also for a route that is switched off, which must look no different.
    pub fn no_such_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, "no such route; GET /llms.txt lists them")
    }

    /// 503: `what` is down for now. `cause` goes to the log only.
    pub fn unavailable(what: &str, cause: impl Display) -> Self {
        tracing::warn!("{what} is unavailable: {cause}");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("{what} is unavailable; send the same request again shortly"),
        )
    }

    /// 500: a fault of ours. `cause` goes to the log only.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal error")
    }
}

impl ResponseError for ApiError {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        response.insert_header((header::CACHE_CONTROL, "no-store"));
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.insert_header((header::RETRY_AFTER, RETRY_AFTER_SECONDS));
        }
        for (name, value) in &self.headers {
            response.insert_header((*name, value.as_str()));
        }
        response.json(&self.body)
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        if error.is_unavailable() { Self::unavailable("the database", error) } else { Self::internal(error) }
    }
}
