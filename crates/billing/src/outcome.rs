//! Learning a settlement's outcome while its buyer waits, from the facilitator or the chain, whichever knows first.
//!
//! The official clients never send a payment twice, so a buyer who is told to come back has lost the money.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use chrono::Utc;
use ethers_core::types::H256;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout, timeout_at},
};
use wuzzy_store::blocking::blocking;
use wuzzy_x402::{Payment, Settlement, Terms};

use crate::{chain::Fate, ledger::settlements, meter::Meter};

const ASK_CHAIN_EVERY: Duration = Duration::from_secs(1);
/// The pause before a payment in doubt is submitted again. Each later one is twice as long.
const FIRST_PAUSE: Duration = Duration::from_secs(2);

pub(crate) enum Outcome {
    Paid(H256),
    /// The payment will not do, for this reason. Nothing was sent to the chain.
    Refused(String),
    /// The facilitator will not work for us. Nothing was sent to the chain.
    OutOfService,
    /// It can no longer pay us.
    Void,
    /// Time ran out.
    Unknown,
}

/// One request's effort to get a payment settled.
pub(crate) struct Submission<'a> {
    meter: &'a Meter,
    id: i64,
    payment: &'a Payment,
    terms: Terms,
    deadline: Instant,
    /// The facilitator has answered without an outcome.
    in_doubt: Notify,
    /// The chain last showed the authorization as used, so submitting it again would be in vain.
    is_mined: AtomicBool,
}

impl<'a> Submission<'a> {
    pub fn new(meter: &'a Meter, id: i64, payment: &'a Payment, terms: Terms, deadline: Instant) -> Self {
        Self {
            meter,
            id,
            payment,
            terms,
            deadline,
            in_doubt: Notify::new(),
            is_mined: AtomicBool::new(false),
        }
    }

    /// For a payment that has never been submitted. The chain is asked only if the facilitator fails or is slow.
    pub async fn first(&self) -> Outcome {
        let watch_chain = async {
            timeout(self.meter.config.timeout, self.in_doubt.notified()).await.ok();
            self.watch_chain().await
        };
        self.race(self.keep_submitting(true), watch_chain).await
    }

    /// For a payment that an earlier request left in doubt. The chain is asked first.
    pub async fn resumed(&self) -> Outcome {
        match timeout_at(self.deadline, self.ask_chain()).await {
            Ok(Some(outcome)) => outcome,
            Ok(None) => self.race(self.keep_submitting(false), self.watch_chain()).await,
            Err(_) => Outcome::Unknown,
        }
    }

    async fn race(
        &self,
        facilitator: impl Future<Output = Outcome>,
        chain: impl Future<Output = Outcome>,
    ) -> Outcome {
        tokio::select! {
            outcome = facilitator => outcome,
            outcome = chain => outcome,
            () = tokio::time::sleep_until(self.deadline) => Outcome::Unknown,
        }
    }

    /// Only the first submission's refusal is an outcome. A later one says nothing of those before it.
    async fn keep_submitting(&self, mut is_first: bool) -> Outcome {
        let mut pause = FIRST_PAUSE;
        loop {
            let has_expired =
                self.payment.authorization.valid_before <= Utc::now().timestamp().unsigned_abs();
            if is_first || !(has_expired || self.is_mined.load(Ordering::Relaxed)) {
                match self.submit().await {
                    Some(paid @ Outcome::Paid(_)) => return paid,
                    Some(refusal) if is_first && !self.is_mined.load(Ordering::Relaxed) => return refusal,
                    _ => self.in_doubt.notify_one(),
                }
            }
            sleep(pause).await;
            (is_first, pause) = (false, pause * 2);
        }
    }

    async fn submit(&self) -> Option<Outcome> {
        let (facilitator, payment, terms) =
            (self.meter.facilitator.clone(), self.payment.clone(), self.terms.clone());
        let (id, time_left) = (self.id, self.deadline.saturating_duration_since(Instant::now()));
        match blocking(move || facilitator.settle(&payment, &terms, time_left)).await {
            Ok(Settlement::Paid(transaction)) => Some(Outcome::Paid(transaction)),
            Ok(Settlement::Refused(failure)) => {
                tracing::info!(payment = id, "settlement was refused: {}", failure.details);
                Some(Outcome::Refused(failure.reason))
            }
            Ok(Settlement::Doubtful(failure, transaction)) => {
                tracing::warn!(payment = id, "settlement is in doubt: {}", failure.details);
                self.meter.keep_candidate(id, transaction?).await;
                None
            }
            Err(error) if error.is_operators() => {
                tracing::error!(payment = id, "no payment can be settled until this is mended: {error}");
                Some(Outcome::OutOfService)
            }
            Err(error) => {
                tracing::warn!(payment = id, "settlement is in doubt: {error}");
                None
            }
        }
    }

    async fn watch_chain(&self) -> Outcome {
        loop {
            if let Some(outcome) = self.ask_chain().await {
                return outcome;
            }
            sleep(ASK_CHAIN_EVERY).await;
        }
    }

    /// A question that the node or the database fails does not end the wait.
    async fn ask_chain(&self) -> Option<Outcome> {
        let sent = settlements::sent(&mut *self.meter.db.conn().await.ok()?, self.id).await.ok()?;
        let fate = self.meter.fate(sent).await?;
        self.is_mined.store(fate != Fate::Open, Ordering::Relaxed);
        match fate {
            Fate::Paid(transaction) => Some(Outcome::Paid(transaction)),
            Fate::Void => Some(Outcome::Void),
            Fate::Shallow(_) | Fate::Open => None,
        }
    }
}
