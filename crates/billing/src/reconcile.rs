//! Bringing the ledger in line with the chain, for buyers who do not come back.

use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior, interval};
use wuzzy_store::{StoreError, blocking::blocking};

use crate::{
    Meter,
    chain::Fate,
    ledger::{self, Sent},
    sign_in,
};

const RECONCILE_EVERY: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(60);

impl Meter {
    /// Decides payments that are in doubt and drops what is past keeping, until the future is dropped.
    /// Any number of processes may run it at once.
    pub async fn reconcile(self) {
        tokio::join!(repeat(RECONCILE_EVERY, || self.decide_doubts()), repeat(TIDY_EVERY, || self.tidy()),);
    }

    async fn decide_doubts(&self) -> Result<(), StoreError> {
        loop {
            let next = ledger::next_in_doubt(&mut *self.db.conn().await?, self.config.network).await?;
            let Some(sent) = next else { return Ok(()) };
            // Without a node the others would fare no better.
            let Some(fate) = self.fate(&sent).await else { return Ok(()) };
            self.record(sent.id, &fate).await?;
            if matches!(fate, Fate::Paid(_) | Fate::Void) {
                tracing::info!(payment = sent.id, "the chain decided a payment in doubt: {fate:?}");
            }
        }
    }

    async fn tidy(&self) -> Result<(), StoreError> {
        let mut conn = self.db.conn().await?;
        ledger::tidy(&mut conn).await?;
        sign_in::tidy(&mut conn).await
    }

    /// Like [`Self::fate`], for a buyer who is waiting. A shallow block is given time to deepen, since the
    /// official clients do not come back after a 503.
    pub(crate) async fn await_fate(&self, sent: &Sent) -> Option<Fate> {
        let deadline = Instant::now() + self.config.timeout;
        let mut fate = self.fate(sent).await;
        while fate == Some(Fate::Shallow) && Instant::now() < deadline {
            tokio::time::sleep(RECONCILE_EVERY).await;
            // One question that the node fails does not end the wait.
            fate = self.fate(sent).await.or(fate);
        }
        fate
    }

    /// What the chain says, or `None` if the node could not be asked.
    async fn fate(&self, sent: &Sent) -> Option<Fate> {
        let (chain, asked) = (self.chain.clone(), sent.clone());
        let fate = blocking(move || chain.fate(&asked)).await;
        fate.inspect_err(|error| tracing::warn!(payment = sent.id, "a payment stays in doubt: {error}")).ok()
    }
}

async fn repeat<F: Future<Output = Result<(), StoreError>>>(period: Duration, round: impl Fn() -> F) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        if let Err(error) = round().await {
            tracing::warn!("reconciling payments failed and will be tried again: {error}");
        }
    }
}
