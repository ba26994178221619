//! Wallets that have just paid, whose next search need not wait for the facilitator to begin.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard},
};

use wuzzy_x402::{Payment, Wallet};

/// Past this many all are forgotten, which only makes each wait once more.
const MOST: usize = 10_000;

/// A settled payment earns its wallet one head start, so a wallet that has been emptied gets one piece of work done
/// in vain, and never sees the result.
#[derive(Default)]
pub(crate) struct Regulars(Mutex<HashSet<Wallet>>);

impl Regulars {
    pub fn add(&self, payer: Wallet) {
        let mut wallets = self.wallets();
        if wallets.len() >= MOST {
            wallets.clear();
        }
        wallets.insert(payer);
    }

    /// Uses up the payer's head start, if it has one and its own key signed `payment`.
    pub fn take(&self, payment: &Payment) -> Option<Wallet> {
        let payer = payment.authorization.from;
        let is_regular = self.wallets().contains(&payer);
        (is_regular && payment.signer() == Some(payer) && self.wallets().remove(&payer)).then_some(payer)
    }

    fn wallets(&self) -> MutexGuard<'_, HashSet<Wallet>> {
        self.0.lock().expect("no holder panics")
    }
}
