//! Moving the money, and handing over what it bought.

use std::time::Duration;

use ethers_core::types::H256;
use tokio::time::Instant;
use wuzzy_store::StoreError;
use wuzzy_x402::{Micros, Payment, Receipt, Terms};

use crate::{
    claim::{Claim, VerifiedPayment},
    error::BillingError,
    goods::{Delivery, Goods},
    ledger::{
        answers::{self, Kept},
        claims, settlements,
    },
    meter::Meter,
    outcome::{Outcome, Submission},
    state::Lease,
};

const PAUSE_IN_OUTAGE: Duration = Duration::from_secs(1);

impl Meter {
    /// Charges the buyer. The goods are stored first, so that a crash at any point loses nothing paid for.
    pub async fn settle(
        &self,
        verified: VerifiedPayment,
        goods: Goods,
        is_private: bool,
    ) -> Result<Delivery, BillingError> {
        let VerifiedPayment { lease, payment, terms } = verified;
        // Without a ticket, the chain will show all that is needed to send the payment again.
        if is_private && payment.ticket.is_none() {
            claims::allow_no_guess(&mut *self.db.conn().await?, lease.id).await?;
        }
        let answer = match goods {
            Goods::Answer(answer) => Some(answer),
            Goods::Order => None,
        };
        if !settlements::mark_settling(&mut *self.db.conn().await?, lease, answer.as_ref()).await? {
            return Err(BillingError::InDoubt);
        }
        let deadline = Instant::now() + self.config.settle_timeout;
        match (Submission::new(self, lease.id, &payment, terms, deadline).first().await, answer) {
            // The usual case needs no transaction, and nothing read back.
            (Outcome::Paid(transaction), Some(answer)) => {
                self.regulars.add(payment.authorization.from);
                let mark = async {
                    settlements::mark_answered(&mut *self.db.conn().await?, lease.id, transaction).await
                };
                if let Err(error) = mark.await {
                    tracing::warn!(
                        payment = lease.id,
                        "a settlement will be recorded later, from the chain: {error}"
                    );
                }
                Ok(Delivery { answer, receipt: Receipt::header(&payment, transaction) })
            }
            (outcome, _) => self.conclude(lease, &payment, outcome, deadline).await.map_err(doubt_on_fault),
        }
    }

    /// Finishes a settlement that an earlier attempt left without an outcome.
    pub(crate) async fn resume(&self, claim: Claim) -> Result<Delivery, BillingError> {
        let delivery = self.settle_again(&claim).await.map_err(doubt_on_fault);
        if delivery.is_err() {
            claim.release().await;
        }
        delivery
    }

    pub(crate) async fn collect(&self, id: i64, payment: &Payment) -> Result<Delivery, BillingError> {
        match answers::collect(&mut *self.db.conn().await?, id).await? {
            Kept::Answer(answer, transaction) => {
                Ok(Delivery { answer, receipt: Receipt::header(payment, transaction) })
            }
            Kept::Gone => Err(BillingError::spent()),
            // Postgres has crashed, and lost a settlement that had not reached the disk.
            Kept::Unsettled => Err(BillingError::InDoubt),
        }
    }

    async fn settle_again(&self, claim: &Claim) -> Result<Delivery, BillingError> {
        let (lease, payment) = (claim.lease, &claim.payment);
        let sent = settlements::sent(&mut *self.db.conn().await?, lease.id).await?;
        // Today's terms may differ from those that it was verified under.
        let terms = Terms {
            network: payment.network,
            pay_to: payment.authorization.to,
            price: Micros(payment.authorization.value),
            resource: claim.generic_resource.clone(),
            description: sent.description,
            extensions: Default::default(),
        };
        let deadline = Instant::now() + self.config.settle_timeout;
        let outcome = Submission::new(self, lease.id, payment, terms, deadline).resumed().await;
        self.conclude(lease, payment, outcome, deadline).await
    }

    /// Writes an outcome to the ledger, and tells the buyer.
    async fn conclude(
        &self,
        lease: Lease,
        payment: &Payment,
        outcome: Outcome,
        deadline: Instant,
    ) -> Result<Delivery, BillingError> {
        let is_recorded_as = |recorded, error| if recorded { error } else { BillingError::InDoubt };
        Err(match outcome {
            Outcome::Paid(transaction) => {
                self.record_paid_by(lease.id, transaction, deadline).await?;
                return self.collect(lease.id, payment).await;
            }
            Outcome::Refused(reason) => {
                let recorded = settlements::mark_refused(&mut *self.db.conn().await?, lease, &reason).await?;
                is_recorded_as(recorded, BillingError::refused(&reason))
            }
            Outcome::OutOfService => {
                let recorded = settlements::mark_unsent(&mut *self.db.conn().await?, lease).await?;
                is_recorded_as(recorded, BillingError::OutOfService)
            }
            Outcome::Void => {
                self.record_void(lease.id).await?;
                BillingError::void()
            }
            Outcome::Unknown => BillingError::InDoubt,
        })
    }

    /// The buyer has paid, so a database that is restarting is waited for.
    async fn record_paid_by(&self, id: i64, transaction: H256, deadline: Instant) -> Result<(), StoreError> {
        loop {
            match self.record_paid(id, transaction).await {
                Err(error) if error.is_unavailable() && Instant::now() < deadline => {
                    tokio::time::sleep(PAUSE_IN_OUTAGE).await;
                }
                outcome => return outcome,
            }
        }
    }
}

/// Once a payment may have been sent, every fault of ours must tell the buyer to resume it.
fn doubt_on_fault(error: BillingError) -> BillingError {
    let BillingError::Store(cause) = error else { return error };
    tracing::error!("a settlement could not be recorded: {cause}");
    BillingError::InDoubt
}
