//! Gives some claimed pages the vectors of one model.

use std::collections::HashMap;

use wuzzy_embed::{EmbedError, Embedder};
use wuzzy_retrieval::SearchError;
use wuzzy_retrieval::vectors::{self, PendingChunk, StoredModel};
use wuzzy_store::blocking::blocking;
use wuzzy_store::{AsyncConnection, Db, StoreError};

use super::{EmbedReport, Failure};

/// Each claimed page takes one of the server's lock slots.
const MOST_CLAIMS: usize = 128;

/// One of the store's models, with what runs it.
pub(super) struct Target {
    pub model: StoredModel,
    pub embedder: Embedder,
}

#[derive(Default)]
struct Embedded {
    vectors: Vec<(PendingChunk, Vec<f32>)>,
    /// How many of them the model computed. The rest are repeats.
    computed: usize,
    failures: Vec<Failure>,
}

impl Target {
    /// Embeds about a second's worth of pages, or returns `None` if none could be claimed.
    pub async fn embed_batch(&self, db: &Db) -> Result<Option<EmbedReport>, SearchError> {
        // This transaction only holds the claims. The work is done on other connections.
        let mut claims = db.conn().await?;
        claims
            .transaction(async |claims| {
                let pages =
                    vectors::claim(claims, &self.model, self.embedder.batch_size().min(MOST_CLAIMS)).await?;
                let report = if pages.is_empty() { None } else { Some(self.embed_claimed(db, &pages).await) };
                Ok::<_, StoreError>(report)
            })
            .await?
            .transpose()
    }

    async fn embed_claimed(&self, db: &Db, pages: &[i64]) -> Result<EmbedReport, SearchError> {
        let most = self.embedder.batch_size();
        let chunks = vectors::pending_chunks(&mut *db.conn().await?, &self.model, pages, most).await?;
        let Embedded { vectors, computed, failures } = match self.embed(&chunks).await {
            Err(EmbedError::Refused(_) | EmbedError::Unavailable(_)) => {
                self.embed_page_by_page(db, &chunks).await?
            }
            outcome => outcome?,
        };
        let documents = vectors::save(&mut *db.conn().await?, &self.model, pages, &vectors).await?;
        let repeats = vectors.len() - computed;
        Ok(EmbedReport { documents, chunks: computed, repeats, failures, ..EmbedReport::default() })
    }

    /// Finds the pages that spoilt a batch. A page is blamed only if the model takes other text.
    async fn embed_page_by_page(&self, db: &Db, chunks: &[PendingChunk]) -> Result<Embedded, SearchError> {
        let mut all = Embedded::default();
        probe(&self.embedder).await?;
        for page in chunks.chunk_by(|a, b| a.document_id == b.document_id) {
            match self.embed(page).await {
                Ok(embedded) => {
                    all.vectors.extend(embedded.vectors);
                    all.computed += embedded.computed;
                }
                Err(error) => {
                    probe(&self.embedder).await?;
                    vectors::set_aside(&mut *db.conn().await?, &self.model, page[0].document_id).await?;
                    tracing::warn!(url = page[0].url, "could not embed {}: {error}", page[0].url);
                    all.failures.push(Failure { url: page[0].url.clone(), error: error.to_string() });
                }
            }
        }
        Ok(all)
    }

    /// Gives the model each text once, and none whose vector is known.
    async fn embed(&self, chunks: &[PendingChunk]) -> Result<Embedded, EmbedError> {
        let (embedder, chunks) = (self.embedder.clone(), chunks.to_vec());
        blocking(move || {
            let unknown = chunks.iter().filter(|chunk| chunk.known.is_none());
            let mut texts: Vec<_> = unknown.map(|chunk| chunk.input.as_str()).collect();
            // Longest first, so that the cores finish together.
            texts.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
            texts.dedup();
            let computed: HashMap<_, _> = texts.iter().copied().zip(embedder.embed(&texts)?).collect();
            let with_vector = |chunk: &PendingChunk| {
                (
                    chunk.clone(),
                    chunk.known.as_ref().unwrap_or_else(|| &computed[chunk.input.as_str()]).clone(),
                )
            };
            let vectors = chunks.iter().map(with_vector).collect();
            Ok(Embedded { vectors, computed: computed.len(), failures: Vec::new() })
        })
        .await
    }
}

/// Fails if the model takes no text at all.
pub(super) async fn probe(embedder: &Embedder) -> Result<(), EmbedError> {
    let embedder = embedder.clone();
    match blocking(move || embedder.embed_query("Is the model there?")).await {
        Err(EmbedError::Refused(answer)) => {
            Err(EmbedError::Mismatch(format!("refuses every text with {answer}; check EMBEDDING_MODEL")))
        }
        outcome => outcome.map(drop),
    }
}
