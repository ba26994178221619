use std::fmt::Display;

use actix_web::{
    HttpResponse, ResponseError,
    http::{StatusCode, header},
};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use wuzzy_services::{ErrorKind, ServiceError, indexes::IndexError};
use wuzzy_store::StoreError;
use wuzzy_x402::PAYMENT_REQUIRED;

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

impl From<ServiceError> for ApiError {
    fn from(ServiceError { kind, message, details }: ServiceError) -> Self {
        let status = match kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Compressed => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            ErrorKind::PaymentRequired(_) => StatusCode::PAYMENT_REQUIRED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::TooManyUnsettled => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let mut error = Self::new(status, &message);
        error.body.details = *details;
        match kind {
            ErrorKind::PaymentRequired(terms) => {
                let mut challenge = terms.challenge(&message);
                for field in ["x402Version", "accepts"] {
                    error.body.details.insert(field.to_owned(), challenge.body[field].take());
                }
                error.with_header(PAYMENT_REQUIRED, challenge.header)
            }
            ErrorKind::TooManyUnsettled => error.with_header("retry-after", RETRY_AFTER_SECONDS.to_string()),
            _ => error,
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        ServiceError::from(error).into()
    }
}

impl From<IndexError> for ApiError {
    fn from(error: IndexError) -> Self {
        ServiceError::from(error).into()
    }
}
