//! What a route hands back to the gate.

use actix_web::http::StatusCode;
use serde::Serialize;
use wuzzy_billing::{Answer, Goods, Meter, VerifiedPayment};
use wuzzy_store::payment_lease::Lease;
use wuzzy_x402::{Terms, Wallet};

/// A caller whose payment is verified and not yet settled, or any caller when the meter is off.
pub(crate) struct Buyer(pub(super) Option<Box<Bill>>);

/// All that settling needs.
pub(crate) struct Bill {
    pub(super) meter: Meter,
    pub(super) payment: VerifiedPayment,
    pub(super) terms: Terms,
}

/// The outcome of a route's work.
pub(crate) enum Sale {
    Free(Answer),
    /// To be sent only once it is paid for.
    Due(Box<Bill>, Goods),
}

impl Buyer {
    /// The proven payer, or `None` when the meter is off.
    pub fn wallet(&self) -> Option<Wallet> {
        self.0.as_ref().map(|bill| bill.payment.payer())
    }

    /// Sells a 200 with this body.
    pub fn sell(self, body: &impl Serialize) -> Sale {
        let answer = answer(StatusCode::OK, body);
        match self.0 {
            Some(bill) => Sale::Due(bill, Goods::Answer(answer)),
            None => Sale::Free(answer),
        }
    }

    /// The bill, for goods that come to exist only when it is settled. `None` when the meter is off.
    pub fn into_bill(self) -> Option<Box<Bill>> {
        self.0
    }
}

impl Bill {
    /// What to store an order under.
    pub fn lease(&self) -> Lease {
        self.payment.lease()
    }
}

impl Sale {
    /// A 200 that costs nothing.
    pub fn free(body: &impl Serialize) -> Self {
        Self::Free(answer(StatusCode::OK, body))
    }
}

/// A JSON response in the form that the ledger keeps.
pub(crate) fn answer(status: StatusCode, body: &impl Serialize) -> Answer {
    Answer {
        status: status.as_u16(),
        json: serde_json::to_vec(body).expect("response bodies are plain JSON"),
    }
}
