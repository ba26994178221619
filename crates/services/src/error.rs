use std::fmt::Display;

use serde_json::{Map, Value};
use wuzzy_retrieval::{InvalidSearch, SearchError};
use wuzzy_store::StoreError;
use wuzzy_x402::Terms;

/// Why a request was not served. All of it may be shown to the caller.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ServiceError {
    pub kind: ErrorKind,
    pub message: String,
    /// Facts for a program to act on, such as the limit that was passed.
    pub details: Box<Map<String, Value>>,
}

/// What the caller should make of a [`ServiceError`].
#[derive(Debug, Clone)]
pub enum ErrorKind {
    /// The request is wrong whoever sends it.
    Invalid,
    /// The transport did not read the body because of its size.
    TooLarge,
    /// The transport did not read the body because of its encoding.
    Compressed,
    /// Pay or sign in on these terms. No other kind may lead a buyer to sign again.
    PaymentRequired(Box<Terms>),
    Forbidden,
    NotFound,
    /// It cannot be done until something else has finished.
    Conflict,
    /// The payer has too many payments that are not settled yet.
    TooManyUnsettled,
    /// Send the same request again, with the same payment.
    Unavailable,
    /// A fault of ours.
    Internal,
}

impl ServiceError {
    /// A failure whose `message` is for the caller.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), details: Box::default() }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.details.insert(field.to_owned(), value.into());
        self
    }

    /// `what` is down for now. `cause` goes to the log only.
    pub fn unavailable(what: &str, cause: impl Display) -> Self {
        tracing::warn!("{what} is unavailable: {cause}");
        Self::new(
            ErrorKind::Unavailable,
            format!("{what} is unavailable; send the same request again shortly"),
        )
    }

    /// A fault of ours. `cause` goes to the log only.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("request failed: {cause}");
        Self::new(ErrorKind::Internal, "internal error")
    }
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        if error.is_unavailable() { Self::unavailable("the database", error) } else { Self::internal(error) }
    }
}

impl From<diesel::result::Error> for ServiceError {
    fn from(error: diesel::result::Error) -> Self {
        StoreError::from(error).into()
    }
}

impl From<InvalidSearch> for ServiceError {
    fn from(error: InvalidSearch) -> Self {
        Self::invalid(error)
    }
}

impl From<SearchError> for ServiceError {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Store(error) => error.into(),
            error => Self::unavailable("the embedding model", error),
        }
    }
}
