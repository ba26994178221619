use std::sync::Arc;

use tokio_util::task::AbortOnDropHandle;
use wuzzy_billing::{Fulfil, Meter, MeterConfig};
use wuzzy_embed::{EmbedConfig, EmbedError, Embedder};
use wuzzy_net::Progress;
use wuzzy_retrieval::{SearchConfig, Searcher};
use wuzzy_settings::{Folders, SettingError, Vars};
use wuzzy_store::{Db, StoreError, indexes::Index, manual, private};

use crate::{
    Audience, MemoryBudget,
    gate::order_answer,
    indexes::{self, IndexError, IndexesConfig},
};

const ANSWER_BYTES: usize = 128 << 20;

/// The settings of the services. Reading them touches no database and no network.
#[derive(Clone)]
pub struct ServicesConfig {
    /// `None` when the meter is off.
    pub meter: Option<MeterConfig>,
    pub indexes: IndexesConfig,
    pub search: SearchConfig,
    pub embed: EmbedConfig,
    /// Whether an empty global index is read as the [manual]. Only `up` serves those pages, and so sets this.
    pub shows_manual: bool,
}

impl ServicesConfig {
    /// Reads and checks the settings.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let meter = MeterConfig::from_vars(vars)?;
        Ok(Self {
            indexes: IndexesConfig::from_vars(vars, meter.is_some())?,
            meter,
            search: SearchConfig::from_vars(vars)?,
            embed: EmbedConfig::from_vars(vars, &Folders::from_vars(vars)?)?,
            shows_manual: false,
        })
    }
}

/// Why the service could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Meter(#[from] wuzzy_billing::StartError),
    #[error(transparent)]
    Model(#[from] EmbedError),
}

/// What all requests share.
pub struct Services {
    pub config: ServicesConfig,
    /// The primary, for payments, access checks and all writes.
    pub db: Db,
    /// What searches read: a replica if there is one, or else the primary.
    pub reads: Db,
    pub(crate) searcher: Searcher,
    /// Shared with the searcher, so that a worker in this process loads no second model.
    pub embedder: Embedder,
    /// `None` when the meter is off.
    pub meter: Option<Meter>,
    /// For the large answers that are being made or sent.
    pub answers: MemoryBudget,
    _reconciling: Option<AbortOnDropHandle<()>>,
}

impl Services {
    /// Loads and checks all that requests depend on.
    pub async fn start(
        config: ServicesConfig,
        db: Db,
        replica: Option<Db>,
        progress: Progress<'_>,
    ) -> Result<Self, StartError> {
        let reads = replica.unwrap_or_else(|| db.clone());
        let meter = match config.meter.clone() {
            Some(meter) => Some(Meter::start(meter, db.clone(), fulfil(config.indexes.clone())).await?),
            None => None,
        };
        let embedder = Embedder::new(config.embed.clone());
        if config.search.mode.uses_vectors() {
            wuzzy_retrieval::vectors::query_embedder(&mut *db.conn().await?, &embedder)
                .await?
                .prepare(progress)?;
        }
        let searcher = Searcher::new(reads.clone(), config.search.clone(), embedder.clone());
        let _reconciling = meter.clone().map(|meter| AbortOnDropHandle::new(tokio::spawn(meter.reconcile())));
        Ok(Self {
            config,
            db,
            reads,
            searcher,
            embedder,
            meter,
            answers: MemoryBudget::new(ANSWER_BYTES),
            _reconciling,
        })
    }

    /// What a request reads for a reference: one index, and for the operator its private half too.
    pub(crate) async fn halves(
        &self,
        db: &Db,
        reference: Option<&str>,
        audience: Audience,
    ) -> Result<Vec<Index>, IndexError> {
        let conn = &mut *db.conn().await?;
        let mut halves = match audience {
            Audience::Operator => private::owners_view(conn, reference).await?,
            Audience::Public => vec![indexes::resolve(conn, reference).await?],
        };
        if self.config.shows_manual && halves.len() == 1 {
            halves = vec![manual::stand_in(conn, halves.remove(0)).await?];
        }
        if halves.is_empty() { Err(IndexError::NotFound) } else { Ok(halves) }
    }
}

/// How the meter carries out an order when its payment settles, whether or not the buyer is still there.
fn fulfil(config: IndexesConfig) -> Fulfil {
    Arc::new(move |conn, payment_id| {
        let config = config.clone();
        Box::pin(async move { Ok(order_answer(&indexes::fulfil(conn, &config, payment_id).await?)) })
    })
}
