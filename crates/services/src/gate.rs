//! The payment gate, which every operation that charges or needs to know its caller goes through.
//!
//! An operation gives [`Gate::run`] its work. The work reads the body, calls [`Gate::charge`] or
//! [`Gate::identify`], checks access, and returns a [`Sale`]. An error at any point costs the buyer
//! nothing, since only a returned sale is settled. A payment that is already on its way to the chain
//! is finished without running the work again.

mod call;
mod offer;
mod sale;

use std::cell::Cell;

pub use call::{Audience, Call, Reply, parse_body};
pub(crate) use offer::Offer;
pub(crate) use sale::{Buyer, Sale, order_answer};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use wuzzy_billing::{Answer, BillingError, Claim, Delivery, Meter, Presented};
use wuzzy_x402::{Header, Payment, Terms, Wallet, sign_in};

use crate::{ErrorKind, Reservation, ServiceError};

const NO_PAYMENT: &str = "X-PAYMENT header is required";
/// A text is held by the database driver, as a string, and as JSON.
const COPIES_WHILE_MADE: usize = 3;

pub(crate) struct Gate<'a> {
    /// `None` when the meter is off.
    meter: Option<&'a Meter>,
    call: Call,
    memory: Mutex<Reservation>,
    /// The claimed payment, or why one is still required.
    claim: Result<Claim, String>,
    proven: Cell<Option<Wallet>>,
}

impl<'a> Gate<'a> {
    pub fn new(meter: Option<&'a Meter>, memory: Reservation, call: Call) -> Self {
        let proven = Cell::new(call.proven);
        Self { meter, call, proven, memory: Mutex::new(memory), claim: Err(NO_PAYMENT.to_owned()) }
    }

    /// Runs an operation's work, and settles what it sold.
    pub async fn run(
        mut self,
        work: impl AsyncFnOnce(&Self) -> Result<Sale, ServiceError>,
    ) -> Result<Reply, ServiceError> {
        if let Some(Delivery { answer, receipt }) = self.present().await? {
            self.fit(answer.json.len()).await?;
            return Ok(self.reply(answer, Some(receipt)));
        }
        let sale = async {
            // Boxed, or each caller up the stack would hold a copy of a search's large future.
            let sale = Box::pin(work(&self)).await?;
            self.fit(sale.size()).await?;
            Ok(sale)
        };
        let outcome = match self.call.abandoned.run_until_cancelled(sale).await.unwrap_or_else(abandoned) {
            Ok(Sale::Due(bill, goods)) => match bill.meter.settle(bill.payment, goods, bill.is_private).await
            {
                Ok(Delivery { answer, receipt }) => return Ok(self.reply(answer, Some(receipt))),
                Err(error) => Err(refusal(error, Some(&bill.terms))),
            },
            Ok(Sale::Free(answer)) => Ok(answer),
            Err(error) => Err(error),
        };
        if let Ok(claim) = &self.claim {
            claim.release().await;
        }
        outcome.map(|answer| self.reply(answer, None))
    }

    /// Waits for the memory to make an answer from `bytes` of stored text. Call it before loading them.
    pub async fn make_room(&self, bytes: usize) -> Result<(), ServiceError> {
        self.memory.lock().await.resize(bytes * COPIES_WHILE_MADE).await
    }

    /// The request's body.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ServiceError> {
        parse_body(&self.call.body.clone()?)
    }

    /// Quotes `offer` to an unpaid request whose body is empty or `{}`, which is how catalogs probe a paid route.
    pub fn quote_if_probe(&self, offer: Offer) -> Result<(), ServiceError> {
        let (Some(meter), Err(reason), Ok(body)) = (self.meter, &self.claim, &self.call.body) else {
            return Ok(());
        };
        let marks = Vec::from_iter(body.iter().filter(|byte| !byte.is_ascii_whitespace()).take(3));
        if matches!(marks[..], [] | [b'{', b'}']) {
            Err(payment_required(&self.terms(meter, offer), reason))
        } else {
            Ok(())
        }
    }

    /// Requires a valid payment for `offer`. Call it once the request is known to be well formed, and before
    /// checking access.
    pub async fn charge(&self, offer: Offer) -> Result<Buyer, ServiceError> {
        let Some(meter) = self.meter else { return Ok(Buyer(None)) };
        let terms = self.terms(meter, offer);
        let claim = self.claim.as_ref().map_err(|reason| payment_required(&terms, reason))?;
        let payment = meter.verify(claim, &terms).await.map_err(|error| refusal(error, Some(&terms)))?;
        self.proven.set(Some(payment.payer()));
        Ok(Buyer(Some(Box::new(sale::Bill { meter: meter.clone(), payment, terms, is_private: false }))))
    }

    /// [Charges](Self::charge) for `offer`, and does `work` for the payer. For a wallet that has just paid, the two
    /// run side by side, so `work` must change nothing. A bad payment's refusal hides whatever came of it.
    pub async fn charge_for<T>(
        &self,
        offer: Offer,
        work: impl AsyncFnOnce(Option<Wallet>) -> Result<T, ServiceError>,
    ) -> Result<(Buyer, T), ServiceError> {
        let regular =
            self.meter.zip(self.claim.as_ref().ok()).and_then(|(meter, claim)| meter.head_start(claim));
        let (buyer, done) = if regular.is_some() {
            tokio::try_join!(self.charge(offer), async { Ok(work(regular).await) })?
        } else {
            let buyer = self.charge(offer).await?;
            let done = work(buyer.wallet()).await;
            (buyer, done)
        };
        Ok((buyer, done?))
    }

    /// Requires the caller to prove a wallet, by a sign-in or by a payment that is never settled.
    /// `purpose` is shown to the signer. With the meter off there is no wallet.
    pub async fn identify(&self, purpose: &str) -> Result<Option<Wallet>, ServiceError> {
        let Some(meter) = self.meter else { return Ok(None) };
        if self.call.proven.is_some() {
            return Ok(self.call.proven);
        }
        let request = &self.call.request;
        let description = format!("{purpose}. The payment only proves your wallet and is never settled");
        let mut terms = meter.terms(request, meter.config.price, &description);
        let proven = match (&self.claim, &self.call.sign_in) {
            (Ok(claim), _) => meter.identify(claim, &terms).await,
            (_, Some(proof)) => meter.sign_in(proof, request, purpose).await,
            (Err(reason), None) => Err(BillingError::Rejected(reason.clone())),
        };
        proven.map(Some).inspect(|wallet| self.proven.set(*wallet)).map_err(|error| {
            terms.extensions.insert(sign_in::NAME.to_owned(), meter.sign_in_challenge(request, purpose));
            refusal(error, Some(&terms))
        })
    }

    pub fn audience(&self) -> Audience {
        self.call.audience
    }

    /// Whether the request carries a proven wallet, or a payment or a sign-in, valid or not.
    pub fn has_credentials(&self) -> bool {
        self.call.payment.is_some() || self.call.sign_in.is_some() || self.call.proven.is_some()
    }

    /// Counts an answer that has been made.
    async fn fit(&self, bytes: usize) -> Result<(), ServiceError> {
        self.memory.lock().await.resize_now(bytes)
    }

    fn reply(self, answer: Answer, receipt: Option<Header>) -> Reply {
        Reply {
            status: answer.status,
            json: self.memory.into_inner().attach(answer.json),
            receipt,
            proven: self.proven.get(),
        }
    }

    /// Claims the payment, or gives what it has already bought.
    ///
    /// The payment is bound to this request even if the request turns out to be bad, so that a header that has been
    /// seen once can never serve another.
    async fn present(&mut self) -> Result<Option<Delivery>, ServiceError> {
        let Call { request, payment, sign_in, .. } = &self.call;
        let (Some(meter), Some(header)) = (self.meter, payment) else { return Ok(None) };
        let payment = match Payment::decode(header) {
            Ok(payment) => payment,
            Err(cause) => {
                self.claim = Err(format!("the payment header is malformed: {cause}"));
                return Ok(None);
            }
        };
        let delivery = match meter.present(&payment, request, sign_in.as_deref()).await {
            Ok(Presented::Fresh(claim)) => {
                self.claim = Ok(claim);
                return Ok(None);
            }
            Ok(Presented::Stored(stored)) => {
                self.make_room(stored.bytes).await?;
                meter.fetch(stored, &payment).await
            }
            Ok(Presented::Paid(delivery)) => Ok(delivery),
            Err(error) => Err(error),
        };
        match delivery {
            Ok(delivery) => Ok(Some(delivery)),
            Err(BillingError::Rejected(reason)) => {
                self.claim = Err(reason);
                Ok(None)
            }
            Err(BillingError::Contested(reason)) => {
                Err(payment_required(&meter.contested_terms(&payment, request), &reason))
            }
            Err(error) => Err(refusal(error, None)),
        }
    }

    fn terms(&self, meter: &Meter, offer: Offer) -> Terms {
        let mut terms =
            meter.terms(&self.call.request, offer.price(&meter.config), &offer.description(&meter.config));
        terms.extensions.extend(self.call.listing.clone().map(|listing| ("bazaar".to_owned(), listing)));
        terms
    }
}

fn abandoned() -> Result<Sale, ServiceError> {
    Err(ServiceError::new(ErrorKind::Unavailable, "the request was abandoned, and nothing was charged"))
}

fn payment_required(terms: &Terms, reason: &str) -> ServiceError {
    ServiceError::new(ErrorKind::PaymentRequired(Box::new(terms.clone())), reason)
}

/// Only a rejection asks for a payment, because that makes clients sign again.
fn refusal(error: BillingError, terms: Option<&Terms>) -> ServiceError {
    match (error, terms) {
        (BillingError::Rejected(reason), Some(terms)) => payment_required(terms, &reason),
        (BillingError::Store(error), _) => error.into(),
        (error @ BillingError::TooManyUnsettled(_), _) => {
            ServiceError::new(ErrorKind::TooManyUnsettled, error)
        }
        (error, _) => ServiceError::new(ErrorKind::Unavailable, error),
    }
}
