//! Moving the money, and handing over what it bought.

use std::sync::Arc;

use chrono::Utc;
use futures_util::future::BoxFuture;
use wuzzy_store::{AsyncConnection, Conn, StoreError, blocking::blocking};
use wuzzy_x402::{Header, Micros, Payment, Receipt, Settlement, Terms};

use crate::{BillingError, Claim, Meter, VerifiedPayment, chain::Fate, ledger};

/// A response that a payment bought.
#[derive(Debug, Clone)]
pub struct Answer {
    pub status: u16,
    pub json: Vec<u8>,
}

/// What a buyer gets once the payment has settled.
pub enum Goods {
    /// This answer, which is ready.
    Answer(Answer),
    /// Whatever [`Fulfil`] makes of the order that was stored under the payment's id.
    Order,
}

/// Carries out the order stored under a payment's id, inside the transaction that records its settlement.
pub type Fulfil = Arc<dyn Fn(&mut Conn, i64) -> BoxFuture<'_, Result<Answer, StoreError>> + Send + Sync>;

/// An answer that has been paid for.
#[derive(Debug)]
pub struct Delivery {
    pub answer: Answer,
    /// In the version that the buyer spoke.
    pub receipt: Header,
}

impl Meter {
    /// Charges the buyer. The goods are stored first, so that a crash at any point loses nothing paid for.
    pub async fn settle(&self, verified: VerifiedPayment, goods: Goods) -> Result<Delivery, BillingError> {
        let VerifiedPayment { lease, payment, terms } = verified;
        let answer = match &goods {
            Goods::Answer(answer) => Some(answer),
            Goods::Order => None,
        };
        if !ledger::mark_settling(&mut *self.db.conn().await?, lease, answer).await? {
            return Err(BillingError::InDoubt);
        }
        let settled = async {
            match (self.submit(lease.id, payment.clone(), terms).await?, goods) {
                // The usual case needs no transaction, and nothing read back.
                (Settlement::Paid(transaction), Goods::Answer(answer)) => {
                    ledger::mark_answered(&mut *self.db.conn().await?, lease.id, transaction).await?;
                    Ok(Delivery { answer, receipt: Receipt::header(&payment, transaction) })
                }
                (Settlement::Paid(transaction), Goods::Order) => {
                    self.conclude(lease.id, &payment, Fate::Paid(transaction)).await
                }
                (Settlement::Refused(reason), _) => {
                    let ours = ledger::mark_refused(&mut *self.db.conn().await?, lease, &reason).await?;
                    Err(if ours { BillingError::refused(&reason) } else { BillingError::InDoubt })
                }
                (Settlement::Doubtful(_), _) => self.conclude_from_chain(lease.id, &payment).await,
            }
        };
        settled.await.map_err(doubt_on_fault)
    }

    /// Finishes a settlement that an earlier attempt left without an outcome.
    pub(crate) async fn resume(&self, claim: Claim) -> Result<Delivery, BillingError> {
        let outcome = self.settle_again(&claim).await.map_err(doubt_on_fault);
        if outcome.is_err() {
            claim.release().await;
        }
        outcome
    }

    async fn settle_again(&self, claim: &Claim) -> Result<Delivery, BillingError> {
        let payment = &claim.payment;
        let sent = ledger::sent(&mut *self.db.conn().await?, claim.lease.id).await?;
        let fate = self.await_fate(&sent).await;
        if fate.as_ref().is_some_and(|fate| *fate != Fate::Open) || sent.valid_before <= Utc::now() {
            return self.conclude(sent.id, payment, fate.unwrap_or(Fate::Open)).await;
        }
        // Submitting twice is safe, since the token takes a nonce once. Today's price may differ.
        let terms = Terms {
            network: payment.network,
            pay_to: payment.authorization.to,
            price: Micros(payment.authorization.value),
            resource: claim.generic_resource.clone(),
            description: sent.description,
            extensions: Default::default(),
        };
        match self.submit(sent.id, payment.clone(), terms).await? {
            Settlement::Paid(transaction) => self.conclude(sent.id, payment, Fate::Paid(transaction)).await,
            // Even a refusal says nothing of the earlier attempt, which may just have been mined.
            _ if fate.is_some() => self.conclude_from_chain(sent.id, payment).await,
            _ => Err(BillingError::InDoubt),
        }
    }

    async fn submit(&self, id: i64, payment: Payment, terms: Terms) -> Result<Settlement, BillingError> {
        let facilitator = self.facilitator.clone();
        let outcome = blocking(move || facilitator.settle(&payment, &terms)).await;
        match &outcome {
            Ok(Settlement::Paid(_)) => {}
            Ok(Settlement::Refused(reason)) => {
                tracing::info!(payment = id, "settlement was refused: {reason}")
            }
            Ok(Settlement::Doubtful(reason)) => {
                tracing::warn!(payment = id, "settlement is in doubt: {reason}")
            }
            Err(error) => tracing::warn!(payment = id, "settlement is in doubt: {error}"),
        }
        outcome.or(Err(BillingError::InDoubt))
    }

    async fn conclude_from_chain(&self, id: i64, payment: &Payment) -> Result<Delivery, BillingError> {
        let sent = ledger::sent(&mut *self.db.conn().await?, id).await?;
        self.conclude(id, payment, self.await_fate(&sent).await.unwrap_or(Fate::Open)).await
    }

    async fn conclude(&self, id: i64, payment: &Payment, fate: Fate) -> Result<Delivery, BillingError> {
        self.record(id, &fate).await?;
        match fate {
            Fate::Paid(_) => self.collect(id, payment).await,
            Fate::Void => Err(BillingError::void()),
            Fate::Shallow | Fate::Open => Err(BillingError::InDoubt),
        }
    }

    /// Writes an outcome to the ledger. A payment and the work it bought commit together.
    pub(crate) async fn record(&self, id: i64, fate: &Fate) -> Result<(), StoreError> {
        let fulfil = self.fulfil.clone();
        match *fate {
            Fate::Paid(transaction) => {
                let mut conn = self.db.conn().await?;
                conn.transaction(async move |conn| {
                    if ledger::mark_settled(conn, id, transaction).await? {
                        let answer = fulfil(conn, id).await?;
                        ledger::store_answer(conn, id, &answer).await?;
                    }
                    Ok(())
                })
                .await
            }
            Fate::Void => ledger::mark_expired(&mut *self.db.conn().await?, id).await,
            Fate::Shallow | Fate::Open => Ok(()),
        }
    }

    pub(crate) async fn collect(&self, id: i64, payment: &Payment) -> Result<Delivery, BillingError> {
        let conn = &mut *self.db.conn().await?;
        match ledger::collect(conn, id).await? {
            Some((answer, transaction)) => {
                Ok(Delivery { answer, receipt: Receipt::header(payment, transaction) })
            }
            None if ledger::is_settled(conn, id).await? => Err(BillingError::spent()),
            // Postgres has crashed, and lost a settlement that had not reached the disk.
            None => Err(BillingError::InDoubt),
        }
    }
}

/// Once a payment may have been sent, every fault of ours must tell the buyer to resume it.
fn doubt_on_fault(error: BillingError) -> BillingError {
    let BillingError::Store(cause) = error else { return error };
    tracing::error!("a settlement could not be recorded: {cause}");
    BillingError::InDoubt
}
