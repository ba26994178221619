//! A payment as it is sent, and what a reply to it means.

use chrono::Utc;
use serde::de::DeserializeOwned;
use ureq::http::StatusCode;
use wuzzy_x402::{Header, Micros, Payment, Quote, Receipt};

use crate::{Answer, Error, Paid, http::Reply};

pub(super) struct Signed {
    pub header: Header,
    pub payment: Payment,
}

impl Signed {
    pub fn read(value: String) -> Option<Self> {
        let payment = Payment::decode(&value).ok()?;
        Some(Self { header: Header { name: payment.version.payment_header(), value }, payment })
    }

    pub fn price(&self) -> Micros {
        Micros(self.payment.authorization.value)
    }

    pub fn has_lapsed(&self) -> bool {
        self.payment.authorization.valid_before < Utc::now().timestamp().unsigned_abs()
    }

    /// Whether `quote` asks for another price, payee or network.
    pub fn is_outdated_by(&self, quote: &Quote) -> bool {
        let (offer, payee) = (quote.offer(self.payment.network), self.payment.authorization.to);
        !offer.is_ok_and(|offer| offer.price == self.price() && offer.pay_to == payee)
    }

    /// What it bought, going by the service's verdict.
    pub fn answer<T: DeserializeOwned>(&self, reply: &Reply) -> Result<Answer<T>, Error> {
        let (Payment { version, network, .. }, price) = (&self.payment, self.price());
        if reply.status == StatusCode::PAYMENT_REQUIRED {
            return Err(Error::PaymentRefused { price, said: reply.said() });
        }
        let receipt = reply.header(version.receipt_header()).and_then(|value| Receipt::decode(value).ok());
        let transaction = receipt.filter(|receipt| receipt.success).map(|receipt| receipt.transaction);
        let answer = reply.answer().map_err(|error| match error {
            Error::Unreadable { cause } => {
                Error::Unreadable { cause: format!("{cause}, and {price} was paid for it") }
            }
            other => other,
        })?;
        Ok(Answer { paid: Some(Paid { amount: price, network: *network, transaction }), ..answer })
    }
}
