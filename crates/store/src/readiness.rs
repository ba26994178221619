//! Whether the databases could serve a request now.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{Db, StoreError, prelude::*};

const TIME_LIMIT: Duration = Duration::from_secs(4);
/// Anyone may ask for a check, so a write that worked is not tried again this soon.
const WRITE_EVERY: Duration = Duration::from_secs(2);

/// Why a request could not be served. Anyone may see its message, and only the operator its cause.
#[derive(Debug, thiserror::Error)]
pub enum NotReady {
    #[error("the database does not answer")]
    Silent(#[source] Option<StoreError>),
    #[error("the database cannot write; its disk may be full")]
    CannotWrite(#[source] StoreError),
}

/// Checks a primary, and the database that searches read.
#[derive(Default)]
pub struct Readiness {
    last_write: Mutex<Option<Instant>>,
}

impl Readiness {
    /// Fails within seconds unless both answer and `primary` can write.
    pub async fn check(&self, primary: &Db, reads: &Db) -> Result<(), NotReady> {
        let all = async {
            tokio::try_join!(answers(primary), answers(reads))
                .map_err(|cause| NotReady::Silent(Some(cause)))?;
            self.writes(primary).await.map_err(NotReady::CannotWrite)
        };
        tokio::time::timeout(TIME_LIMIT, all).await.unwrap_or(Err(NotReady::Silent(None)))
    }

    async fn writes(&self, db: &Db) -> Result<(), StoreError> {
        let last_write = || self.last_write.lock().expect("nothing panics while holding it");
        if last_write().is_some_and(|at| at.elapsed() < WRITE_EVERY) {
            return Ok(());
        }
        // An update could fit in a page that exists, so this takes a new file of about 70 kB.
        let write = "DO $$ BEGIN
            IF has_database_privilege(current_database(), 'TEMPORARY') THEN
                CREATE TEMPORARY TABLE write_check ON COMMIT DROP AS SELECT generate_series(1, 2000);
            END IF;
        END $$";
        db.conn().await?.batch_execute(write).await?;
        *last_write() = Some(Instant::now());
        Ok(())
    }
}

async fn answers(db: &Db) -> Result<(), StoreError> {
    Ok(db.conn().await?.batch_execute("SELECT 1").await?)
}
