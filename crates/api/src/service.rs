use actix_web::HttpRequest;
use tokio_util::task::AbortOnDropHandle;
use url::Url;
use wuzzy_billing::Meter;
use wuzzy_embed::{EmbedError, Embedder};
use wuzzy_net::Progress;
use wuzzy_retrieval::{SearchError, SearchResponse, Searcher, ValidSearch};
use wuzzy_store::{Db, StoreError, indexes::Index, manual};

use crate::{ApiConfig, indexes};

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

/// What the handlers share. They take it as `web::Data<Service>`.
pub struct Service {
    pub config: ApiConfig,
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
    _reconciling: Option<AbortOnDropHandle<()>>,
}

impl Service {
    /// Loads and checks all that the routes depend on.
    pub async fn start(
        config: ApiConfig,
        db: Db,
        replica: Option<Db>,
        progress: Progress<'_>,
    ) -> Result<Self, StartError> {
        let reads = replica.unwrap_or_else(|| db.clone());
        let meter = match config.meter.clone() {
            Some(meter) => {
                Some(Meter::start(meter, db.clone(), indexes::fulfil(config.indexes.clone())).await?)
            }
            None => None,
        };
        if meter.is_some() && config.public_url.is_none() && !config.address.is_loopback() {
            tracing::warn!("quotes and sign-ins will name the listening address; set WUZZY_PUBLIC_URL");
        }
        let embedder = Embedder::new(config.embed.clone());
        if config.search.mode.uses_vectors() {
            embedder.prepare(progress)?;
        }
        let searcher = Searcher::new(reads.clone(), config.search.clone(), embedder.clone());
        let _reconciling = meter.clone().map(|meter| AbortOnDropHandle::new(tokio::spawn(meter.reconcile())));
        Ok(Self { config, db, reads, searcher, manual: None, embedder, meter, _reconciling })
    }

    /// Lets the [manual's store](manual) answer for the global index, for as long as that has no page.
    pub fn show_manual(&mut self, store: Db) {
        let searcher = Searcher::new(store.clone(), self.config.search.clone(), self.embedder.clone());
        self.manual = Some((store, searcher));
    }

    /// Searches `index`. The caller has checked access.
    pub(crate) async fn search(
        &self,
        index: &Index,
        search: &ValidSearch,
    ) -> Result<SearchResponse, SearchError> {
        self.library(index).await?.1.search(index, search).await
    }

    /// The primary store that holds the pages of `index`, and its searcher.
    pub(crate) async fn library(&self, index: &Index) -> Result<(&Db, &Searcher), StoreError> {
        match &self.manual {
            Some((store, searcher)) if manual::stands_in_for(&self.db, index).await? => Ok((store, searcher)),
            _ => Ok((&self.db, &self.searcher)),
        }
    }

    /// The URL that buyers see: `WUZZY_PUBLIC_URL`, or else the address that is listened on. Never
    /// the `Host` header, which the caller chooses.
    pub fn public_url(&self, request: &HttpRequest) -> Url {
        self.config.public_url.clone().unwrap_or_else(|| {
            let address = request.app_config().local_addr();
            // An IPv6 address may have a zone, which a URL cannot hold.
            let address = std::net::SocketAddr::new(address.ip(), address.port());
            format!("http://{address}").parse().expect("a socket address is a valid host")
        })
    }
}
