//! Bringing the ledger in line with the chain, and keeping it small.

use std::{sync::atomic::Ordering, time::Duration};

use ethers_core::types::H256;
use tokio::time::{MissedTickBehavior, interval};
use wuzzy_store::{AsyncConnection, StoreError, blocking::blocking, indexes::orders};

use crate::{
    chain::Fate,
    ledger::{
        answers, claims,
        settlements::{self, Sent},
        sign_ins,
    },
    meter::Meter,
};

const RECONCILE_EVERY: Duration = Duration::from_secs(1);
const COUNT_EVERY: Duration = Duration::from_millis(500);
const TIDY_EVERY: Duration = Duration::from_secs(60);

impl Meter {
    /// Decides payments whose buyers have gone, watches for a flood of made-up ones, and drops what is past
    /// keeping, until the future is dropped. Any number of processes may run it at once.
    pub async fn reconcile(self) {
        tokio::join!(
            repeat(RECONCILE_EVERY, || self.decide_doubts()),
            repeat(COUNT_EVERY, || self.look_for_flood()),
            repeat(TIDY_EVERY, || self.tidy()),
        );
    }

    /// What the chain says, or `None` if the node could not be asked.
    pub(crate) async fn fate(&self, sent: Sent) -> Option<Fate> {
        let (chain, id) = (self.chain.clone(), sent.id);
        let fate = blocking(move || chain.fate(&sent)).await;
        if let Ok(Fate::Shallow(transaction)) = fate {
            self.keep_candidate(id, transaction).await;
        }
        fate.inspect_err(|error| tracing::warn!(payment = id, "a payment stays in doubt: {error}")).ok()
    }

    /// Saves later checks a search of the logs, which still finds the transaction if this fails.
    pub(crate) async fn keep_candidate(&self, id: i64, transaction: H256) {
        let keep = async { settlements::add_candidate(&mut *self.db.conn().await?, id, transaction).await };
        if let Err(error) = keep.await {
            tracing::warn!(payment = id, "transaction {transaction:#x} could not be noted: {error}");
        }
    }

    /// A payment and the work it bought commit together.
    pub(crate) async fn record_paid(&self, id: i64, transaction: H256) -> Result<(), StoreError> {
        let (mut conn, fulfil) = (self.db.conn().await?, self.fulfil.clone());
        conn.transaction(async move |conn| {
            if settlements::mark_settled(conn, id, transaction).await? {
                let answer = fulfil(conn, id).await?;
                answers::store(conn, id, &answer).await?;
            }
            Ok(())
        })
        .await
    }

    pub(crate) async fn record_void(&self, id: i64) -> Result<(), StoreError> {
        let mut conn = self.db.conn().await?;
        conn.transaction(async move |conn| {
            if settlements::mark_expired(conn, id).await? {
                orders::cancel(conn, id).await?;
            }
            Ok(())
        })
        .await
    }

    async fn decide_doubts(&self) -> Result<(), StoreError> {
        loop {
            let next = settlements::next_undecided(&mut *self.db.conn().await?, self.config.network).await?;
            let Some(sent) = next else { return Ok(()) };
            let id = sent.id;
            // Without a node the others would fare no better.
            let Some(fate) = self.fate(sent).await else { return Ok(()) };
            match fate {
                Fate::Paid(transaction) => self.record_paid(id, transaction).await?,
                Fate::Void => self.record_void(id).await?,
                Fate::Shallow(_) | Fate::Open => continue,
            }
            tracing::info!(payment = id, "the chain decided a payment in doubt: {fate:?}");
        }
    }

    async fn look_for_flood(&self) -> Result<(), StoreError> {
        let limit = self.config.max_unverified;
        let is_flooded = claims::count_unsent(&mut *self.db.conn().await?, limit).await? >= limit;
        if !self.is_flooded.swap(is_flooded, Ordering::Relaxed) && is_flooded {
            tracing::warn!(
                "the ledger holds {limit} unsent payments; new ones are verified before they are recorded"
            );
        }
        Ok(())
    }

    async fn tidy(&self) -> Result<(), StoreError> {
        let conn = &mut *self.db.conn().await?;
        claims::tidy(conn).await?;
        answers::tidy(conn).await?;
        sign_ins::tidy(conn).await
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
