use wuzzy_net::Progress;
use wuzzy_store::{Db, StoreError};

use crate::ApiConfig;

/// Why the service could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// What the handlers share. They take it as `web::Data<Service>`.
pub struct Service {
    pub config: ApiConfig,
    /// The primary, for payments, access checks and all writes.
    pub db: Db,
    /// What searches read: a replica if there is one, or else the primary.
    pub reads: Db,
}

impl Service {
    /// Loads and checks all that the routes depend on.
    pub async fn start(
        config: ApiConfig,
        db: Db,
        replica: Option<Db>,
        _progress: Progress<'_>,
    ) -> Result<Self, StartError> {
        let reads = replica.unwrap_or_else(|| db.clone());
        Ok(Self { config, db, reads })
    }
}
