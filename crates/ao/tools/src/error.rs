//! What can go wrong off chain.

use wuzzy_arweave::{HttpError, Id, ItemError};

/// Why a tool stopped. Each prints as one line.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A unit, gateway or bundler failed.
    #[error(transparent)]
    Http(#[from] HttpError),
    /// A message did not fit in a data item.
    #[error(transparent)]
    Item(#[from] ItemError),
    /// A process turned a message down.
    #[error("{action} was refused: {reason}")]
    Refused {
        /// What was asked.
        action: String,
        /// The process's words.
        reason: String,
    },
    /// A message was scheduled, and the compute unit did not say what came of it.
    #[error("message {message} was sent, but its result is unknown: {cause}")]
    Unconfirmed {
        /// Its id.
        message: Id,
        /// The compute unit's fault.
        cause: HttpError,
    },
    /// Something else, with its cure.
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// Whether a service is down or busy, so that trying later may work.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Http(error) if error.is_outage())
    }
}
