use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use wuzzy_x402::{Micros, Network, Wallet};

use crate::Error;

/// What a service asks for one call.
#[derive(Debug, Clone, Copy)]
pub struct Price {
    pub amount: Micros,
    pub network: Network,
    pub pay_to: Wallet,
}

/// The caller's answer to a [`Price`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    /// Pay if the [`Budget`] allows it.
    WithinCaps,
    /// A person has seen the price and agreed, so the caps do not apply.
    Confirmed,
    Declined,
}

/// The caps on a client's spending, which concurrent calls share.
///
/// A payment counts from the moment that it is signed, and is never given back once sent: a service that answers
/// "nothing was charged" can still settle it.
#[derive(Debug)]
pub struct Budget {
    /// The most for one call.
    pub max_price: Micros,
    /// The most for all calls together.
    pub total: Micros,
    signed: AtomicU64,
}

impl Budget {
    pub(crate) fn new(max_price: Micros, total: Micros) -> Self {
        Self { max_price, total, signed: AtomicU64::new(0) }
    }

    /// What may still be signed for.
    pub fn left(&self) -> Micros {
        Micros(self.total.0.saturating_sub(self.signed.load(SeqCst)))
    }

    /// Counts `price` if both caps allow it, less what is `counted` for a payment with the same nonce.
    pub(crate) fn take(&self, price: Micros, counted: Micros) -> Result<(), Error> {
        if price > self.max_price {
            return Err(Error::OverMaxPrice { price, max_price: self.max_price });
        }
        let more = price.0.saturating_sub(counted.0);
        let add = |signed: u64| signed.checked_add(more).filter(|sum| *sum <= self.total.0);
        let taken = self.signed.fetch_update(SeqCst, SeqCst, add);
        taken.map(drop).map_err(|_| Error::OverBudget { price, left: self.left(), total: self.total })
    }

    /// For a payment that never left this machine.
    pub(crate) fn give_back(&self, price: Micros) {
        self.signed.fetch_sub(price.0, SeqCst);
    }

    /// Counts a price that a person has agreed to, whatever the caps.
    pub(crate) fn take_confirmed(&self, price: Micros) {
        self.signed.update(SeqCst, SeqCst, |signed| signed.saturating_add(price.0));
    }
}
