use wuzzy_settings::SettingError;
use wuzzy_store::StoreError;

/// Why a request got no goods. Only `Rejected` may lead a buyer to sign another payment.
#[derive(Debug, thiserror::Error)]
pub enum BillingError {
    /// The payment or sign-in will not do, and nothing was charged for this request.
    #[error("{0}")]
    Rejected(String),
    /// Someone may be guessing at the request, so the payment serves only with its payer's sign-in.
    #[error("{0}")]
    Contested(String),
    /// The facilitator or the node gave no verdict, before any money could move.
    #[error("payments cannot be checked just now and nothing was charged; send the same request again")]
    Unverifiable,
    /// The facilitator will not work for this service until its operator has mended something.
    #[error(
        "this service cannot take payments until its operator has mended its facilitator account, \
         and nothing was charged; try again later"
    )]
    OutOfService,
    /// The money may have moved.
    #[error(
        "this payment is not confirmed yet; send the same request with the same payment header again, \
         and do not sign a new one"
    )]
    InDoubt,
    /// The payer has reached the limit on work that is not paid for yet.
    #[error("this wallet has {0} payments waiting to settle and nothing was charged; send fewer at once")]
    TooManyUnsettled(i64),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl BillingError {
    pub(crate) fn refused(reason: &str) -> Self {
        Self::Rejected(format!("the payment could not be settled and nothing was charged: {reason}"))
    }

    pub(crate) fn spent() -> Self {
        Self::Rejected(
            "this payment has been spent, on another request or for an answer that is no longer kept; \
             if it bought an index, find that with GET /indexes?signIn=true before you pay again"
                .into(),
        )
    }

    pub(crate) fn void() -> Self {
        Self::Rejected("the payment lapsed without settling and nothing was charged; sign a new one".into())
    }
}

impl From<diesel::result::Error> for BillingError {
    fn from(error: diesel::result::Error) -> Self {
        Self::Store(error.into())
    }
}

/// Why the meter cannot start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Store(#[from] StoreError),
}
