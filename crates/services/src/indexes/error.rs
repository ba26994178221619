use wuzzy_store::StoreError;

use crate::{ErrorKind, ServiceError};

/// Why a request about an index was refused. No message says anything of what an index holds.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    /// The request is wrong whoever sends it.
    #[error("{0}")]
    Invalid(String),
    #[error("this request covers {requested} pages; the cap is {page_cap}")]
    OverCap { requested: i64, page_cap: i32 },
    #[error("this request lists {requested} URLs; split it into requests of at most {limit}")]
    TooManyUrls { requested: usize, limit: usize, page_cap: Option<i32> },
    #[error("no such index; GET /indexes lists the public ones")]
    NotFound,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("a payment for this index is still being settled; delete it once that is decided")]
    PaymentPending,
    #[error(
        "this index has a balance of {0} page(s), which is not refunded; delete it with forfeit=true to give that up"
    )]
    HasBalance(i32),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub(super) fn invalid(message: impl Into<String>) -> IndexError {
    IndexError::Invalid(message.into())
}

impl From<diesel::result::Error> for IndexError {
    fn from(error: diesel::result::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<IndexError> for ServiceError {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Invalid(_) => Self::invalid(error),
            IndexError::OverCap { requested, page_cap } => {
                Self::invalid(error).with("pageCap", page_cap).with("requested", requested)
            }
            IndexError::TooManyUrls { requested, limit, page_cap } => Self::invalid(error)
                .with("requestUrlLimit", limit)
                .with("pageCap", page_cap)
                .with("requested", requested),
            IndexError::NotFound => Self::new(ErrorKind::NotFound, error),
            IndexError::Forbidden(_) => Self::new(ErrorKind::Forbidden, error),
            IndexError::PaymentPending => Self::new(ErrorKind::Conflict, error),
            IndexError::HasBalance(pages) => Self::new(ErrorKind::Conflict, error).with("balance", pages),
            IndexError::Store(error) => error.into(),
        }
    }
}
