//! One process's hold on one payment.

use std::time::Duration;

use tokio::task::JoinHandle;
use wuzzy_store::Db;
use wuzzy_x402::{Payment, Terms, Wallet};

use crate::{ledger::claims, request::Request, state::Lease};

const RENEW_EVERY: Duration = Duration::from_secs(1);

/// The sole right to work on a payment. It lapses a few seconds after it is dropped or the process dies.
pub struct Claim {
    pub(crate) lease: Lease,
    pub(crate) payment: Payment,
    pub(crate) generic_resource: String,
    db: Db,
    renewing: JoinHandle<()>,
}

impl Claim {
    pub(crate) fn hold(db: &Db, lease: Lease, payment: &Payment, request: &Request) -> Self {
        let renewing = tokio::spawn(keep_renewing(db.clone(), lease));
        let generic_resource = request.generic_resource.clone();
        Self { lease, payment: payment.clone(), generic_resource, db: db.clone(), renewing }
    }

    /// Lets go at once, so that the same request can be tried again. The payment stays bound to it.
    pub async fn release(&self) {
        self.renewing.abort();
        let released = async { claims::release(&mut *self.db.conn().await?, self.lease).await };
        if let Err(error) = released.await {
            tracing::warn!(payment = self.lease.id, "a payment stays claimed until its lease ends: {error}");
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.renewing.abort();
    }
}

async fn keep_renewing(db: Db, lease: Lease) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        // A missed renewal is harmless: each later step checks that the lease is still ours.
        if let Ok(mut conn) = db.conn().await {
            claims::renew(&mut conn, lease).await.ok();
        }
    }
}

/// Proof that the facilitator vouched for a claimed payment. Settling needs one.
pub struct VerifiedPayment {
    pub(crate) lease: Lease,
    pub(crate) payment: Payment,
    pub(crate) terms: Terms,
}

impl VerifiedPayment {
    /// The wallet that the caller has shown to be theirs.
    pub fn payer(&self) -> Wallet {
        self.payment.authorization.from
    }

    /// Its ledger row, by which an order is found again when the payment settles.
    pub fn lease(&self) -> Lease {
        self.lease
    }
}
