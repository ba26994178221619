//! The embed stage: stale pages are indexed, which makes them searchable by their words, and then given vectors.
//!
//! Any number of processes may run it. Each step is one transaction, so stopping at any point loses at most
//! the batch in hand.

mod batch;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::OnceCell;
use wuzzy_embed::Embedder;
use wuzzy_net::Progress;
use wuzzy_retrieval::{SearchConfig, SearchError, arms, indexing, vectors};
use wuzzy_store::Db;

use self::batch::{Target, probe};

/// Between looks at work that somebody else holds.
const PAUSE: Duration = Duration::from_millis(100);
/// How many looks a page that is being written gets, before it is left to the next run.
const LOOKS_AT_LOCKED_PAGES: usize = 50;
/// Merging waits while batches are larger than these, since a backlog would only make it merge again.
const BACKLOG_CHUNKS: usize = 1000;
const BACKLOG_PAGES: usize = 200;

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
    /// Chunks that took the vector of another with the same text.
    pub repeats: usize,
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

/// Runs the stage. Under `SEARCH_MODE=lexical` it only indexes, and never touches the model.
#[derive(Clone)]
pub struct EmbedStage {
    db: Db,
    config: SearchConfig,
    embedder: Embedder,
    /// The store is told of the configured model once, so that workers with different settings do not keep undoing
    /// one another's change. The one that started last has its way.
    adopted: Arc<OnceCell<()>>,
    chunks_embedded: Arc<AtomicUsize>,
}

impl EmbedStage {
    /// A stage with connections of its own to the server of `db`.
    pub fn new(db: Db, config: SearchConfig, embedder: Embedder) -> Self {
        Self {
            db: arms::tuned(&db),
            config,
            embedder,
            adopted: Arc::default(),
            chunks_embedded: Arc::default(),
        }
    }

    /// How many vectors this stage and its clones have computed.
    pub fn chunks_embedded(&self) -> usize {
        self.chunks_embedded.load(Ordering::Relaxed)
    }

    /// Indexes and embeds until nothing is pending, pages that were refused before included.
    pub async fn run(&self, progress: Progress<'_>) -> Result<EmbedReport, SearchError> {
        let mut report =
            EmbedReport { indexed: self.index_pending(progress).await?, ..EmbedReport::default() };
        if !self.config.mode.uses_vectors() {
            return Ok(report);
        }
        let targets = self.targets().await?;
        for target in &targets {
            vectors::recall_refused(&mut *self.db.conn().await?, &target.model).await?;
        }
        for target in &targets {
            // A page that both models embed counts once.
            report.documents = 0;
            self.catch_up(target, &mut report, progress).await?;
        }
        self.maintain().await?;
        Ok(report)
    }

    /// Embeds until no page waits for this model.
    async fn catch_up(
        &self,
        target: &Target,
        report: &mut EmbedReport,
        progress: Progress<'_>,
    ) -> Result<(), SearchError> {
        let pending = vectors::count_pending(&mut *self.db.conn().await?, &target.model).await? as usize;
        if pending > 0 {
            target.embedder.prepare(progress)?;
        }
        let mut done = 0;
        while vectors::any_pending(&mut *self.db.conn().await?, &target.model).await? {
            progress("Embedding", done as u64, pending.max(done) as u64);
            let Some(batch) = self.embed_batch().await? else {
                // Another worker has the rest, and may yet die.
                tokio::time::sleep(PAUSE).await;
                continue;
            };
            done += batch.chunks + batch.repeats;
            report.documents += batch.documents;
            report.chunks += batch.chunks;
            report.repeats += batch.repeats;
            report.failures.extend(batch.failures);
        }
        Ok(())
    }

    /// Has every page indexed again. Unless the mode is lexical, it drops all vectors and adopts the configured
    /// model, once that has shown that it works.
    pub async fn start_over(&self, progress: Progress<'_>) -> Result<(), SearchError> {
        if self.config.mode.uses_vectors() {
            self.embedder.prepare(progress)?;
            probe(&self.embedder).await?;
            vectors::start_over(&mut *self.db.conn().await?, self.embedder.model()).await?;
        }
        Ok(indexing::start_over(&mut *self.db.conn().await?).await?)
    }

    /// Brings every index in line with its pages.
    pub async fn index_pending(&self, progress: Progress<'_>) -> Result<IndexReport, SearchError> {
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

    /// Embeds about a second's worth of indexed pages, or returns `None` if none could be claimed.
    /// The model that searches use comes first.
    pub async fn embed_batch(&self) -> Result<Option<EmbedReport>, SearchError> {
        for target in self.targets().await? {
            if let Some(report) = target.embed_batch(&self.db).await? {
                self.chunks_embedded.fetch_add(report.chunks, Ordering::Relaxed);
                return Ok(Some(report));
            }
        }
        Ok(None)
    }

    /// Finishes a change of model that has caught up, and builds the HNSW index if it is missing.
    pub async fn maintain(&self) -> Result<(), SearchError> {
        if !self.config.mode.uses_vectors() {
            return Ok(());
        }
        let conn = &mut *self.db.conn().await?;
        if vectors::finish_change(conn).await? {
            tracing::info!("every page has the new embedding model's vectors, and searches now use them");
        }
        Ok(vectors::repair_index(conn).await?)
    }

    /// The store's current model, and its next one if these settings can run that.
    async fn targets(&self) -> Result<Vec<Target>, SearchError> {
        if !self.config.mode.uses_vectors() {
            return Ok(Vec::new());
        }
        self.adopted.get_or_try_init(|| self.adopt()).await?;
        let mut targets = Vec::new();
        for model in vectors::models(&mut *self.db.conn().await?).await? {
            match model.embedder(&self.embedder) {
                Ok(embedder) => targets.push(Target { model, embedder }),
                Err(_) if model.is_next => {}
                Err(wrong) => return Err(wrong.into()),
            }
        }
        Ok(targets)
    }

    /// Starts a change to the configured model, unless that would leave searches with no model to use meanwhile.
    async fn adopt(&self) -> Result<(), SearchError> {
        let conn = &mut *self.db.conn().await?;
        if let Some(current) = vectors::searched_model(conn).await? {
            current.embedder(&self.embedder)?;
        }
        vectors::adopt(conn, self.embedder.model()).await?;
        // A change can take hours, and searches should not scan for so long.
        Ok(vectors::repair_index(conn).await?)
    }
}
