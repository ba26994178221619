//! Taking a payment as far as a proven payer.

use std::{sync::atomic::Ordering, time::Duration};

use chrono::Utc;
use tokio::time::Instant;
use wuzzy_store::blocking::blocking;
use wuzzy_x402::{Micros, Payment, Terms, Verdict, Wallet};

use crate::{
    claim::{Claim, VerifiedPayment},
    error::BillingError,
    goods::Delivery,
    ledger::{
        answers,
        claims::{self, Known},
    },
    meter::Meter,
    request::Request,
    state::PaymentState,
};

/// How long a copy of a request waits for the original. It outlasts the lease of a dead process.
const WAIT_FOR_ORIGINAL: Duration = Duration::from_secs(claims::LEASE.num_seconds() as u64 + 2);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// What to do with a request that carries a payment.
pub enum Presented {
    /// Nothing has been charged: verify, work, settle.
    Fresh(Claim),
    /// An earlier attempt's settlement has just been finished: send this.
    Paid(Delivery),
    /// It was paid for before: send what [`Meter::fetch`] gives.
    Stored(Stored),
}

/// An answer in the ledger, which the caller has the right to and may want to make room for.
pub struct Stored {
    id: i64,
    /// Its size, less the escapes in its texts.
    pub bytes: usize,
}

impl Meter {
    /// Binds a payment to its request, before anything else is done with either. If it has been seen
    /// before, the earlier attempt is awaited or finished. `sign_in` is read only if the payment is contested.
    pub async fn present(
        &self,
        payment: &Payment,
        request: &Request,
        sign_in: Option<&str>,
    ) -> Result<Presented, BillingError> {
        // The usual payment is new, and takes one statement.
        if !self.is_flooded.load(Ordering::Relaxed)
            && self.screen(payment, request).is_ok()
            && let Some(lease) = claims::claim(&mut *self.db.conn().await?, payment, request, false).await?
        {
            return Ok(Presented::Fresh(Claim::hold(&self.db, lease, payment, request)));
        }
        let (deadline, mut signed_in) = (Instant::now() + WAIT_FOR_ORIGINAL, false);
        loop {
            // One that fails the screen may be known all the same: it has expired since, or the prices have changed.
            let known = claims::recognise(&mut *self.db.conn().await?, payment, request).await?;
            let presented = match known {
                None => self.claim_if_valid(payment, request, None).await?.map(Presented::Fresh),
                Some(Known { id, gives_way: true, .. }) => {
                    self.claim_if_valid(payment, request, Some(id)).await?.map(Presented::Fresh)
                }
                Some(known) => {
                    // Before the request is looked at, so that a right guess and a wrong one are answered alike.
                    if known.is_contested && !signed_in {
                        self.check_payer(sign_in, payment, request).await?;
                        signed_in = true;
                    }
                    self.carry_on(known, payment, request).await?
                }
            };
            match presented {
                Some(presented) => return Ok(presented),
                None if Instant::now() >= deadline => return Err(BillingError::InDoubt),
                None => tokio::time::sleep(LOOK_EVERY).await,
            }
        }
    }

    /// Loads the answer that `payment` bought.
    pub async fn fetch(&self, stored: Stored, payment: &Payment) -> Result<Delivery, BillingError> {
        self.collect(stored.id, payment).await
    }

    /// The payer, if work that changes nothing may be done for it while [`Self::verify`] runs. No outcome of that
    /// work may be shown unless the payment proves valid.
    pub fn head_start(&self, claim: &Claim) -> Option<Wallet> {
        self.regulars.take(&claim.payment)
    }

    /// Proves the payer, for a request that will be charged.
    pub async fn verify(&self, claim: &Claim, terms: &Terms) -> Result<VerifiedPayment, BillingError> {
        let verified = self.verify_claim(claim, terms).await?;
        let (mut conn, limit) = (self.db.conn().await?, self.config.max_unsettled);
        match claims::mark_verified(&mut conn, claim.lease, verified.payer(), &terms.description, limit)
            .await?
        {
            Some(true) => Ok(verified),
            Some(false) => Err(BillingError::TooManyUnsettled(limit)),
            None => Err(BillingError::InDoubt),
        }
    }

    /// Proves the payer, for a request that is free. The payment is used up, and never settled.
    pub async fn identify(&self, claim: &Claim, terms: &Terms) -> Result<Wallet, BillingError> {
        let payer = self.verify_claim(claim, terms).await?.payer();
        let ours = claims::mark_identified(&mut *self.db.conn().await?, claim.lease).await?;
        ours.then_some(payer).ok_or(BillingError::Unverifiable)
    }

    /// Refuses a payment that no request could take. Otherwise gives terms that it meets, since the request's own
    /// price is not known yet.
    fn screen(&self, payment: &Payment, request: &Request) -> Result<Terms, BillingError> {
        let amount = Micros(payment.authorization.value);
        let terms = self.terms(request, amount, &self.config.description);
        check(&terms, payment)?;
        if !self.config.is_a_price(amount) {
            let problem =
                format!("the payment is for {amount}, which nothing costs; sign for exactly the price");
            return Err(BillingError::Rejected(problem));
        }
        Ok(Terms { resource: request.generic_resource.clone(), ..terms })
    }

    /// Made-up payments cost their sender nothing. In a flood of them a row therefore takes the facilitator's word
    /// first, and each wallet gets only so many. Real payments still go through, each bound to its request.
    /// That word is also what lets a payment take the place of the row `replaced`.
    async fn claim_if_valid(
        &self,
        payment: &Payment,
        request: &Request,
        replaced: Option<i64>,
    ) -> Result<Option<Claim>, BillingError> {
        self.ask_facilitator(payment, &self.screen(payment, request)?).await?;
        let (mut conn, limit) = (self.db.conn().await?, self.config.max_unsettled);
        if claims::count_unsent_of(&mut conn, payment.authorization.from).await? >= limit {
            return Err(BillingError::TooManyUnsettled(limit));
        }
        let lease = match replaced {
            Some(id) => claims::replace(&mut conn, id, payment, request).await?,
            None => claims::claim(&mut conn, payment, request, true).await?,
        };
        Ok(lease.map(|lease| Claim::hold(&self.db, lease, payment, request)))
    }

    async fn verify_claim(&self, claim: &Claim, terms: &Terms) -> Result<VerifiedPayment, BillingError> {
        check(terms, &claim.payment)?;
        let terms = Terms { resource: claim.generic_resource.clone(), ..terms.clone() };
        self.ask_facilitator(&claim.payment, &terms).await?;
        Ok(VerifiedPayment { lease: claim.lease, payment: claim.payment.clone(), terms })
    }

    async fn ask_facilitator(&self, payment: &Payment, terms: &Terms) -> Result<(), BillingError> {
        let (facilitator, payment, terms) = (self.facilitator.clone(), payment.clone(), terms.clone());
        match blocking(move || facilitator.verify(&payment, &terms)).await {
            Ok(Verdict::Valid) => Ok(()),
            Ok(Verdict::Invalid(failure)) => {
                tracing::info!("the facilitator found a payment invalid: {}", failure.details);
                Err(BillingError::Rejected(format!("the payment is not valid: {}", failure.reason)))
            }
            Err(error) if error.is_operators() => {
                tracing::error!("no payment can be verified until this is mended: {error}");
                Err(BillingError::OutOfService)
            }
            Err(error) => {
                tracing::warn!("a payment could not be verified: {error}");
                Err(BillingError::Unverifiable)
            }
        }
    }

    /// Takes up what an earlier attempt left, or gives `None` while that is under way.
    async fn carry_on(
        &self,
        known: Known,
        payment: &Payment,
        request: &Request,
    ) -> Result<Option<Presented>, BillingError> {
        let rejected = |reason: &str| Err(BillingError::Rejected(reason.to_owned()));
        match known.state {
            PaymentState::Settled if !known.is_same_request => Err(BillingError::spent()),
            _ if !known.is_same_request => {
                rejected("this payment was presented with another request; sign a new one for this request")
            }
            PaymentState::Settled => {
                let bytes = answers::size(&mut *self.db.conn().await?, known.id).await?;
                Ok(Some(Presented::Stored(Stored { id: known.id, bytes })))
            }
            PaymentState::Identified => rejected("this signature has been used; sign a new one"),
            PaymentState::Refused => Err(BillingError::refused(&known.reason.unwrap_or_default())),
            PaymentState::Expired => Err(BillingError::void()),
            PaymentState::Presented | PaymentState::Verified | PaymentState::Settling => {
                let taken = claims::take_over(&mut *self.db.conn().await?, &known).await?;
                let Some((lease, state)) = taken else { return Ok(None) };
                let claim = Claim::hold(&self.db, lease, payment, request);
                Ok(Some(match state {
                    PaymentState::Settling => Presented::Paid(self.resume(claim).await?),
                    _ => Presented::Fresh(claim),
                }))
            }
        }
    }
}

fn check(terms: &Terms, payment: &Payment) -> Result<(), BillingError> {
    terms.check(payment, Utc::now()).map_err(|mismatch| BillingError::Rejected(mismatch.to_string()))
}
