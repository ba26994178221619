//! The embed stage: stale pages are indexed, which makes them searchable by their words, and then given vectors.
//!
//! Any number of processes may run it. Each step is one transaction, so stopping at any point loses at most
//! the batch in hand.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Serialize;
use wuzzy_embed::{EmbedError, Embedder};
use wuzzy_net::Progress;
use wuzzy_retrieval::vectors::{self, OwedChunk, WrongModel};
use wuzzy_retrieval::{SearchConfig, arms, indexing};
use wuzzy_store::{AsyncConnection, Db, StoreError};

use crate::blocking::blocking;

/// Between looks at work that somebody else holds.
const PAUSE: Duration = Duration::from_millis(100);
/// How many looks a page that is being written gets, before it is left to the next run.
const LOOKS_AT_LOCKED_PAGES: usize = 50;
/// Merging waits while batches are larger than these, since a backlog would only make it merge again.
const BACKLOG_CHUNKS: usize = 1000;
const BACKLOG_PAGES: usize = 200;
/// Each claimed page takes one of the server's lock slots.
const MOST_CLAIMS: usize = 128;

/// Why the stage stopped. What it had finished is kept.
#[derive(Debug, thiserror::Error)]
pub enum EmbedStageError {
    /// The model or service is out of use, whatever the text.
    #[error(transparent)]
    Embedder(#[from] EmbedError),
    /// The store's vectors come from another model.
    #[error(transparent)]
    Model(#[from] WrongModel),
    /// The database failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<diesel::result::Error> for EmbedStageError {
    fn from(error: diesel::result::Error) -> Self {
        Self::Store(error.into())
    }
}

/// What indexing did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct IndexReport {
    /// Pages that were added to, changed in or removed from an index.
    pub documents: usize,
    /// Chunks that were cut.
    pub chunks: usize,
}

/// What the stage did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EmbedReport {
    /// Pages that now have all their vectors.
    pub documents: usize,
    /// Vectors that were computed.
    pub chunks: usize,
    pub indexed: IndexReport,
    /// Pages that the model refused. They are found by their words, and tried again later.
    pub failures: Vec<Failure>,
}

/// A page that could not be embedded.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub url: String,
    pub error: String,
}

impl EmbedReport {
    /// Whether there was nothing to do.
    pub fn is_empty(&self) -> bool {
        self.documents + self.chunks + self.indexed.documents + self.failures.len() == 0
    }
}

/// Runs the stage. Under `SEARCH_MODE=lexical` it only indexes, and never touches the model.
#[derive(Clone)]
pub struct EmbedStage {
    db: Db,
    config: SearchConfig,
    embedder: Embedder,
    chunks_embedded: Arc<AtomicUsize>,
}

impl EmbedStage {
    /// A stage with connections of its own to the server of `db`.
    pub fn new(db: Db, config: SearchConfig, embedder: Embedder) -> Self {
        Self { db: arms::tuned(&db), config, embedder, chunks_embedded: Arc::default() }
    }

    /// How many vectors this stage and its clones have computed.
    pub fn chunks_embedded(&self) -> usize {
        self.chunks_embedded.load(Ordering::Relaxed)
    }

    /// Indexes and embeds until nothing is owed, pages that were refused before included.
    pub async fn run(&self, progress: Progress<'_>) -> Result<EmbedReport, EmbedStageError> {
        let mut report =
            EmbedReport { indexed: self.index_pending(progress).await?, ..EmbedReport::default() };
        if !self.config.mode.uses_vectors() {
            return Ok(report);
        }
        self.check_model().await?;
        vectors::recall_refused(&mut *self.db.conn().await?).await?;
        let owed = vectors::count_owed(&mut *self.db.conn().await?).await? as usize;
        if owed > 0 {
            self.embedder.prepare(progress)?;
        }
        let before = self.chunks_embedded();
        while vectors::any_owed(&mut *self.db.conn().await?).await? {
            let done = self.chunks_embedded() - before;
            progress("Embedding", done as u64, owed.max(done) as u64);
            let batch = self.embed_batch().await?;
            if batch.is_empty() {
                // Another worker has the rest, and may yet die.
                tokio::time::sleep(PAUSE).await;
            }
            report.documents += batch.documents;
            report.chunks += batch.chunks;
            report.failures.extend(batch.failures);
        }
        Ok(report)
    }

    /// Makes every page owed again. Unless the mode is lexical, it drops all vectors and adopts the configured
    /// model, once that has shown that it works.
    pub async fn start_over(&self, progress: Progress<'_>) -> Result<(), EmbedStageError> {
        if self.config.mode.uses_vectors() {
            self.embedder.prepare(progress)?;
            self.probe().await?;
            let model = self.embedder.model();
            self.db.conn().await?.transaction(async |conn| vectors::start_over(conn, model).await).await?;
        }
        Ok(indexing::start_over(&mut *self.db.conn().await?).await?)
    }

    /// Brings every index in line with its pages.
    pub async fn index_pending(&self, progress: Progress<'_>) -> Result<IndexReport, EmbedStageError> {
        let conn = &mut *self.db.conn().await?;
        indexing::follow_analyser(conn).await?;
        let stale = indexing::count_stale(conn).await? as usize;
        let (mut report, mut looks) = (IndexReport::default(), 0..LOOKS_AT_LOCKED_PAGES);
        loop {
            if stale > 0 {
                progress("Indexing", report.documents as u64, stale.max(report.documents) as u64);
            }
            let batch = indexing::index_batch(conn, self.config.bm25).await?;
            report.documents += batch.documents;
            report.chunks += batch.chunks;
            let is_backlog = batch.chunks > BACKLOG_CHUNKS || batch.documents > BACKLOG_PAGES;
            let is_untidy = is_backlog || indexing::tidy(conn, self.config.bm25).await?;
            if batch.documents == 0 && !is_untidy {
                if indexing::count_stale(conn).await? == 0 || looks.next().is_none() {
                    return Ok(report);
                }
                tokio::time::sleep(PAUSE).await;
            }
        }
    }

    /// Embeds about a second's worth of indexed pages. An empty report means that none could be claimed.
    pub async fn embed_batch(&self) -> Result<EmbedReport, EmbedStageError> {
        if !self.config.mode.uses_vectors() {
            return Ok(EmbedReport::default());
        }
        // This transaction only holds the claims. The work is done on other connections.
        let mut claims = self.db.conn().await?;
        claims
            .transaction(async |claims| {
                let claimed = vectors::claim(claims, self.embedder.batch_size().min(MOST_CLAIMS)).await?;
                if claimed.is_empty() {
                    Ok(EmbedReport::default())
                } else {
                    self.embed_claimed(&claimed).await
                }
            })
            .await
    }

    async fn embed_claimed(&self, claimed: &[i64]) -> Result<EmbedReport, EmbedStageError> {
        self.check_model().await?;
        let owed =
            vectors::owed_chunks(&mut *self.db.conn().await?, claimed, self.embedder.batch_size()).await?;
        let (embedded, failures) = match self.embed(&owed).await {
            Ok(embedded) => (embedded, Vec::new()),
            Err(EmbedError::Refused(_) | EmbedError::Unavailable(_)) => {
                self.embed_page_by_page(&owed).await?
            }
            Err(error) => return Err(error.into()),
        };
        self.chunks_embedded.fetch_add(embedded.len(), Ordering::Relaxed);
        let model = self.embedder.model();
        let mut conn = self.db.conn().await?;
        let saving = conn.transaction(async |conn| {
            WrongModel::check(vectors::hold_model(conn, model).await?, model)?;
            Ok::<_, EmbedStageError>(vectors::save(conn, claimed, &embedded).await?)
        });
        Ok(EmbedReport {
            documents: saving.await?,
            chunks: embedded.len(),
            failures,
            ..EmbedReport::default()
        })
    }

    /// Finds the pages that spoilt a batch. A page is blamed only if the model takes other text.
    async fn embed_page_by_page(
        &self,
        owed: &[OwedChunk],
    ) -> Result<(Vec<(OwedChunk, Vec<f32>)>, Vec<Failure>), EmbedStageError> {
        let (mut embedded, mut failures) = (Vec::new(), Vec::new());
        self.probe().await?;
        for page in owed.chunk_by(|a, b| a.document_id == b.document_id) {
            match self.embed(page).await {
                Ok(vectors) => embedded.extend(vectors),
                Err(error) => {
                    self.probe().await?;
                    vectors::set_aside(&mut *self.db.conn().await?, page[0].document_id).await?;
                    tracing::warn!(url = page[0].url, "could not embed {}: {error}", page[0].url);
                    failures.push(Failure { url: page[0].url.clone(), error: error.to_string() });
                }
            }
        }
        Ok((embedded, failures))
    }

    async fn embed(&self, chunks: &[OwedChunk]) -> Result<Vec<(OwedChunk, Vec<f32>)>, EmbedError> {
        let (embedder, chunks) = (self.embedder.clone(), chunks.to_vec());
        blocking(move || {
            let vectors =
                embedder.embed(&chunks.iter().map(|chunk| chunk.input.as_str()).collect::<Vec<_>>())?;
            Ok(chunks.into_iter().zip(vectors).collect())
        })
        .await
    }

    /// Fails if the model takes no text at all.
    async fn probe(&self) -> Result<(), EmbedError> {
        let embedder = self.embedder.clone();
        match blocking(move || embedder.embed_query("Is the model there?")).await {
            Err(EmbedError::Refused(answer)) => {
                Err(EmbedError::Mismatch(format!("refuses every text with {answer}; check EMBEDDING_MODEL")))
            }
            outcome => outcome.map(drop),
        }
    }

    async fn check_model(&self) -> Result<(), EmbedStageError> {
        let recorded = vectors::recorded_model(&mut *self.db.conn().await?).await?;
        Ok(WrongModel::check(recorded, self.embedder.model())?)
    }
}
