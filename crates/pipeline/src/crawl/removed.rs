//! Keeps a crawl from asking for what the operator has removed.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use url::Url;
use wuzzy_store::{StoreError, removals};

use super::database::{Database, query};

/// A page that is fetched within this time of its removal is still not stored.
const TRUST_FOR: Duration = Duration::from_secs(1);

/// Spares a store that has no removals a query for each request.
#[derive(Default)]
pub(super) struct Removed {
    none_until: Mutex<Option<Instant>>,
}

impl Removed {
    pub async fn covers(&self, db: &Database, url: &Url) -> Result<bool, StoreError> {
        let none_until = || self.none_until.lock().unwrap_or_else(PoisonError::into_inner);
        if none_until().is_some_and(|until| Instant::now() < until) {
            return Ok(false);
        }
        if !query!(db, |conn| removals::exist(conn).await)? {
            *none_until() = Some(Instant::now() + TRUST_FOR);
            return Ok(false);
        }
        Ok(!query!(db, |conn| removals::among(conn, &[url.as_str()]).await)?.is_empty())
    }
}
