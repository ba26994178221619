use std::{io, path::PathBuf};

use wuzzy_x402::{Micros, QuoteError};

/// Why a call failed. A `said` or a `cause` is short, and may be the service's own untrusted words.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot reach {service}: {cause}")]
    Unreachable { service: String, cause: String },
    /// Redirects are never followed, since a payment would go with them.
    #[error("the service redirects to {said:?}")]
    Redirected { said: String },
    /// An error status. Wuzzy charges for none.
    #[error("the service answered {status}: {said}")]
    Refused { status: u16, said: String },
    #[error("the answer is not that of a Wuzzy service: {cause}")]
    Unreadable { cause: String },
    #[error("the page that the service sent does not have the contentHash that it should")]
    WrongPage,
    #[error("{0:?} is not the id or slug of an index")]
    NotAReference(String),
    /// The 402 asks for something that this client does not sign.
    #[error(transparent)]
    Quote(#[from] QuoteError),
    #[error("the service wants a payment or a sign-in, and there is no wallet")]
    NoWallet,
    #[error("the price is {price}, over the cap of {max_price} for one call, so nothing was paid")]
    OverMaxPrice { price: Micros, max_price: Micros },
    #[error("the price is {price}, with {left} left of the {total} budget, so nothing was paid")]
    OverBudget { price: Micros, left: Micros, total: Micros },
    #[error("the price of {price} was not confirmed, so nothing was paid")]
    Declined { price: Micros },
    #[error("the service refused the payment of {price}: {said}")]
    PaymentRefused { price: Micros, said: String },
    /// The money may have moved. The same call, made again, resends this payment.
    #[error("it is not known yet whether the payment of {price} went through ({cause})")]
    InDoubt { price: Micros, cause: Box<Error> },
    #[error("cannot record the payment in {}, so it was not sent: {cause}", folder.display())]
    Journal { folder: PathBuf, cause: io::Error },
}

impl Error {
    /// Whether the same request may well succeed in a moment.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Refused { status: 408 | 429 | 500 | 502.., .. })
    }

    /// Whether the message may hold words that the service chose.
    pub fn quotes_service(&self) -> bool {
        use Error::*;
        matches!(
            self,
            Unreachable { .. }
                | Redirected { .. }
                | Refused { .. }
                | Unreadable { .. }
                | PaymentRefused { .. }
                | InDoubt { .. }
        )
    }

    pub(crate) fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable { cause: wuzzy_net::quote(&cause.to_string()) }
    }
}
