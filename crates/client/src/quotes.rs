//! The terms that each route of a fixed price was last paid on, so that the next call need not ask for them.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
    time::{Duration, Instant},
};

use url::Url;
use wuzzy_x402::Quote;

/// After this long without a paid answer, the service is asked again.
const TRUSTED_FOR: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(crate) struct KnownQuotes(Mutex<HashMap<Url, (Quote, Instant)>>);

impl KnownQuotes {
    /// Only Wuzzy's quotes are given, since another seller's price may depend on the request.
    pub fn get(&self, route: &Url) -> Option<Quote> {
        self.routes().get(route).filter(|(_, paid_at)| paid_at.elapsed() < TRUSTED_FOR)?.0.with_new_ticket()
    }

    pub fn keep(&self, route: &Url, quote: Quote) {
        self.routes().insert(route.clone(), (quote, Instant::now()));
    }

    pub fn forget(&self, route: &Url) {
        self.routes().remove(route);
    }

    fn routes(&self) -> MutexGuard<'_, HashMap<Url, (Quote, Instant)>> {
        self.0.lock().expect("no holder panics")
    }
}
