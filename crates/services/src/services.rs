use std::sync::Arc;

use tokio_util::task::AbortOnDropHandle;
use wuzzy_billing::{Fulfil, Meter, MeterConfig};
use wuzzy_embed::{EmbedConfig, EmbedError, Embedder};
use wuzzy_net::Progress;
use wuzzy_retrieval::{SearchConfig, SearchError, SearchResponse, Searcher, ValidSearch};
use wuzzy_settings::{Folders, SettingError, Vars};
use wuzzy_store::{Db, StoreError, indexes::Index, manual};

use crate::{
    MemoryBudget,
    gate::order_answer,
    indexes::{self, IndexesConfig},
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
}

impl ServicesConfig {
    /// Reads and checks the settings.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self {
            meter: MeterConfig::from_vars(vars)?,
            indexes: IndexesConfig::from_vars(vars)?,
            search: SearchConfig::from_vars(vars)?,
            embed: EmbedConfig::from_vars(vars, &Folders::from_vars(vars)?)?,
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
    searcher: Searcher,
    manual: Option<(Db, Searcher)>,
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
            manual: None,
            embedder,
            meter,
            answers: MemoryBudget::new(ANSWER_BYTES),
            _reconciling,
        })
    }

    /// Lets the [manual's store](manual) answer for the global index, for as long as that has no page.
    pub fn show_manual(&mut self, store: Db) {
        let searcher = Searcher::new(store.clone(), self.config.search.clone(), self.embedder.clone());
        self.manual = Some((store, searcher));
    }

    /// Searches `indexes`. The caller has checked access.
    pub(crate) async fn run_search(
        &self,
        indexes: &[Index],
        search: &ValidSearch,
    ) -> Result<SearchResponse, SearchError> {
        let searcher = if let [index] = indexes { self.library(index).await?.1 } else { &self.searcher };
        searcher.search(indexes, search).await
    }

    /// The primary store that holds the pages of `index`, and its searcher.
    pub async fn library(&self, index: &Index) -> Result<(&Db, &Searcher), StoreError> {
        match &self.manual {
            Some((store, searcher)) if manual::stands_in_for(&self.db, index).await? => Ok((store, searcher)),
            _ => Ok((&self.db, &self.searcher)),
        }
    }
}

/// How the meter carries out an order when its payment settles, whether or not the buyer is still there.
fn fulfil(config: IndexesConfig) -> Fulfil {
    Arc::new(move |conn, payment_id| {
        let config = config.clone();
        Box::pin(async move { Ok(order_answer(&indexes::fulfil(conn, &config, payment_id).await?)) })
    })
}
