use wuzzy_embed::{EmbedError, Embedder};
use wuzzy_store::indexes::Index;
use wuzzy_store::{Db, StoreError};

use crate::arms::{self, Ranking, Scope};
use crate::fusion::fuse;
use crate::vectors::{self, WrongModel};
use crate::{Mode, SearchConfig, SearchResponse, ValidSearch, results};

/// How often to rank again because a result's page was re-indexed before it could be loaded.
const RETRIES: usize = 2;

/// Why a valid search was not answered. None of these is the caller's fault.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The query could not be given a vector.
    #[error(transparent)]
    Embedder(#[from] EmbedError),
    /// The store's vectors come from another model.
    #[error(transparent)]
    Model(#[from] WrongModel),
    /// The database failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Answers searches. It only reads, so its database may be a replica.
#[derive(Clone)]
pub struct Searcher {
    db: Db,
    config: SearchConfig,
    embedder: Embedder,
}

impl Searcher {
    /// A searcher with connections of its own to the server of `db`.
    pub fn new(db: Db, mut config: SearchConfig, embedder: Embedder) -> Self {
        config.weak_similarity.get_or_insert(embedder.model().weak_similarity());
        Self { db: arms::tuned(&db), config, embedder }
    }

    /// Searches `index`. Whether the caller may read it is for the caller to check.
    pub async fn search(&self, index: &Index, search: &ValidSearch) -> Result<SearchResponse, SearchError> {
        let mode = search.mode.unwrap_or(self.config.mode);
        let scope = Scope { index_number: index.number, filters: &search.filters };
        let mut retries = 0..RETRIES;
        loop {
            let (lexical, vector) =
                tokio::try_join!(self.lexical(mode, scope, search), self.vector(mode, scope, &search.query))?;
            let fused = fuse(&lexical.hits, &vector.hits, &self.config);
            let rest = fused.get(search.offset..).unwrap_or_default();
            let shown = &rest[..rest.len().min(search.top_k)];
            let results = results::load(&mut *self.db.conn().await?, shown, &search.query).await?;
            if results.len() < shown.len() && retries.next().is_some() {
                continue;
            }
            return Ok(SearchResponse {
                query: search.query.clone(),
                index: index.slug.clone(),
                offset: search.offset,
                top_k: search.top_k,
                total: fused.len() + lexical.unread,
                exhaustive: !lexical.is_cut_short && !vector.is_cut_short,
                has_more: rest.len() + lexical.unread > shown.len(),
                weak: !fused.is_empty() && fused.iter().all(|page| page.is_weak),
                results,
            });
        }
    }

    async fn lexical(
        &self,
        mode: Mode,
        scope: Scope<'_>,
        search: &ValidSearch,
    ) -> Result<Ranking, SearchError> {
        let needed = match mode {
            Mode::Vector => return Ok(Ranking::default()),
            Mode::Lexical => search.offset + search.top_k,
            // The other arm can lift a page from anywhere in the window.
            Mode::Hybrid => self.config.candidates,
        };
        Ok(arms::lexical(&mut *self.db.conn().await?, &self.config, scope, &search.query, needed).await?)
    }

    async fn vector(&self, mode: Mode, scope: Scope<'_>, query: &str) -> Result<Ranking, SearchError> {
        if mode == Mode::Lexical {
            return Ok(Ranking::default());
        }
        let recorded = vectors::recorded_model(&mut *self.db.conn().await?).await?;
        let usable = recorded.as_ref().and_then(|model| self.embedder.for_model(model));
        let (embedder, query) = (usable.unwrap_or_else(|| self.embedder.clone()), query.to_owned());
        WrongModel::check(recorded, embedder.model())?;
        let embedding = wuzzy_store::blocking::blocking(move || embedder.embed_query(&query)).await;
        Ok(arms::vector(&mut *self.db.conn().await?, &self.config, scope, &embedding?).await?)
    }
}
