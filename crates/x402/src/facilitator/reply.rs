//! Reading a facilitator's reply.

use ethers_core::types::H256;
use serde_json::Value;

use super::reasons::Cause;
use crate::{Network, Payment, Wallet};

/// The facilitator did not judge the payment.
#[derive(Debug, thiserror::Error)]
pub enum FacilitatorError {
    #[error("the facilitator did not answer: {0}")]
    Unreachable(#[from] ureq::Error),
    #[error("the facilitator refused our credentials: {0}")]
    Unauthorized(String),
    /// Such as an account with no payment method, a price below its minimum, or a payee that it blocks.
    #[error("the facilitator refused our account or our terms: {0}")]
    SellerRefused(String),
    #[error("the facilitator gave no verdict: {0}")]
    NoVerdict(String),
    #[error("the facilitator does not settle exact payments on {0}")]
    Unsupported(Network),
}

impl FacilitatorError {
    /// Whether only the operator can mend it. Such a call has sent nothing to the chain; any other may have.
    pub fn is_operators(&self) -> bool {
        !matches!(self, Self::Unreachable(_) | Self::NoVerdict(_))
    }
}

/// A reason for the buyer, and all that the facilitator said for the operator's log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub reason: String,
    pub details: String,
}

/// Whether a payment could be settled now. A valid one is not reserved.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Valid,
    Invalid(Failure),
}

/// What the facilitator said of a settlement.
#[derive(Debug, PartialEq, Eq)]
pub enum Settlement {
    /// The money moved in this transaction.
    Paid(H256),
    /// The payment will not do, and this call sent nothing to the chain.
    Refused(Failure),
    /// The money may have moved or may yet, in this transaction if one is named. Only the chain knows.
    Doubtful(Failure, Option<H256>),
}

pub(super) struct Reply {
    pub status: u16,
    pub body: Value,
    /// The payment's signature in hex, which is kept out of what is quoted.
    pub signature: Option<String>,
}

impl Reply {
    pub fn verdict(&self, payment: &Payment) -> Result<Verdict, FacilitatorError> {
        let failure = self.failure("invalidReason");
        match (self.body["isValid"].as_bool(), Cause::of(&failure.reason)) {
            (Some(true), _) if self.status < 300 && self.fits_payer(payment) => Ok(Verdict::Valid),
            (Some(true), _) if self.status < 300 => Ok(Verdict::Invalid(Failure {
                reason: "the facilitator named another payer".into(),
                ..failure
            })),
            (Some(false), Cause::Seller) => Err(FacilitatorError::SellerRefused(failure.details)),
            (Some(false), Cause::Payer | Cause::Unknown) if self.status < 500 => {
                Ok(Verdict::Invalid(failure))
            }
            (Some(_), _) => Err(FacilitatorError::NoVerdict(failure.details)),
            (None, _) => Err(self.error()),
        }
    }

    pub fn settlement(&self, payment: &Payment) -> Result<Settlement, FacilitatorError> {
        let failure = self.failure("errorReason");
        let transaction = self.body["transaction"].as_str().and_then(|hash| hash.parse::<H256>().ok());
        let transaction = transaction.filter(|hash| !hash.is_zero());
        match (self.body["success"].as_bool(), transaction, Cause::of(&failure.reason)) {
            (Some(true), Some(transaction), _) if self.fits_payer(payment) => {
                Ok(Settlement::Paid(transaction))
            }
            (Some(false), None, Cause::Payer) if self.status < 500 => Ok(Settlement::Refused(failure)),
            (Some(false), None, Cause::Seller) if self.status < 500 => {
                Err(FacilitatorError::SellerRefused(failure.details))
            }
            (None, None, _) => Err(self.error()),
            _ => Ok(Settlement::Doubtful(failure, transaction)),
        }
    }

    /// What a reply without a verdict means. A 403 that has one is about the payer, such as a sanctioned address.
    pub fn error(&self) -> FacilitatorError {
        match self.status {
            401 | 403 => FacilitatorError::Unauthorized(self.details()),
            402 => FacilitatorError::SellerRefused(self.details()),
            400 if self.body["errorType"] == "invalid_request" => {
                FacilitatorError::SellerRefused(self.details())
            }
            _ => FacilitatorError::NoVerdict(self.details()),
        }
    }

    /// A reply need not name the payer. The facilitator is sent one authorization only, so it can judge no other.
    fn fits_payer(&self, payment: &Payment) -> bool {
        let payer = self.body["payer"].as_str().filter(|payer| !payer.is_empty());
        payer.is_none_or(|payer| payer.parse::<Wallet>().ok() == Some(payment.authorization.from))
    }

    fn failure(&self, reason_field: &str) -> Failure {
        let reason = self.text(reason_field).unwrap_or_else(|| "no reason given".into());
        Failure { reason, details: self.details() }
    }

    fn details(&self) -> String {
        const FIELDS: [&str; 7] = [
            "invalidReason",
            "errorReason",
            "errorType",
            "invalidMessage",
            "errorMessage",
            "error",
            "correlationId",
        ];
        let said = FIELDS.iter().filter_map(|field| Some(format!(", {field}: {}", self.text(field)?)));
        format!("HTTP {}{}", self.status, String::from_iter(said))
    }

    /// The first line only: the rest of a library's error can quote the signed payment and RPC URLs.
    fn text(&self, field: &str) -> Option<String> {
        let line = self.body[field].as_str()?.lines().next()?;
        Some(match &self.signature {
            Some(signature) => wuzzy_net::quote(&line.replace(signature, "…")),
            None => wuzzy_net::quote(line),
        })
    }
}
