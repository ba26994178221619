use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_embed::{EmbedError, Embedder};
use wuzzy_store::indexes::Index;
use wuzzy_store::{Db, StoreError};
use wuzzy_text::snippet;

use crate::fusion::{Fused, fuse};
use crate::lexical::{self, Match};
use crate::question::Question;
use crate::vector_arm::{self, Nearest};
use crate::vectors::WrongModel;
use crate::{
    Filters, Mode, SearchConfig, SearchResponse, SearchResult, ValidSearch, arms, passages, proofs,
    reordering, stored,
};

/// How often to rank again because a result's page was indexed again before it could be loaded.
const RETRIES: usize = 2;
const SNIPPET_BYTES: usize = 300;
/// Without `maxBytes`, a page shows its best chunk, and others only from among this many best of all.
const GOOD_CHUNKS: usize = 10;
/// Few chunks are shorter, so a budget is spent before it has come to more than its size in these.
const SHORT_CHUNK_BYTES: usize = 150;

/// Why a valid search was not answered, or pages could not be made searchable. None of these is the caller's fault.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// A model could not embed or rerank.
    #[error(transparent)]
    Embedder(#[from] EmbedError),
    /// The store's vectors come from a model that the settings cannot run.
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

/// Every chunk that a search can show, whatever its offset.
struct Window {
    question: Question,
    /// Best first.
    chunks: Vec<Fused>,
    /// Whether no more chunks match.
    is_exhaustive: bool,
}

impl Searcher {
    /// A searcher with connections of its own to the server of `db`.
    pub fn new(db: Db, config: SearchConfig, embedder: Embedder) -> Self {
        Self { db: arms::tuned(&db), config, embedder }
    }

    /// Searches some indexes as if they were one. Whether each may be read is for the caller to check.
    pub async fn search(
        &self,
        indexes: &[Index],
        search: &ValidSearch,
    ) -> Result<SearchResponse, SearchError> {
        let mut seen = FxHashSet::default();
        let indexes: Vec<_> = indexes.iter().filter(|index| seen.insert(index.number)).collect();
        let numbers: Vec<_> = indexes.iter().map(|index| index.number).collect();
        let mut retries = 0..RETRIES;
        loop {
            let window = self.rank(&numbers, search).await?;
            let (response, is_whole) = self.show(&window, &indexes, search).await?;
            if is_whole || retries.next().is_none() {
                return Ok(response);
            }
        }
    }

    async fn rank(&self, indexes: &[i32], search: &ValidSearch) -> Result<Window, SearchError> {
        let (mode, size) = (search.mode.unwrap_or(self.config.mode), self.config.candidates);
        let mut conn = self.db.conn().await?;
        let question = Question::read(&mut conn, indexes, &search.query, self.config.bm25).await?;
        let filters = search.filters.preferring(question.version(&mut conn, indexes).await?);
        drop(conn);
        // One chunk more than the window holds tells a full window from an overflowing one.
        let (mut lexical, mut nearest) = tokio::try_join!(
            self.lexical(mode, indexes, &filters, &question, size + 1),
            self.vector(mode, indexes, &filters, &question.text, size + 1),
        )?;
        let is_exhaustive = lexical.len() <= size && nearest.hits.len() <= size;
        lexical.truncate(size);
        nearest.hits.truncate(size);

        let (text, rrf_k) = (&question.text, self.config.rrf_k);
        let mut chunks = fuse(&question, &lexical, &nearest, rrf_k);
        reordering::weigh_by_page(&mut *self.db.conn().await?, &question, &mut chunks).await?;
        if search.rerank {
            reordering::rerank(&self.db, &self.embedder, text, &mut chunks, rrf_k).await?;
        }
        chunks.retain(|chunk| !search.passed_over.contains(&chunk.document_id));
        Ok(Window { question, chunks, is_exhaustive })
    }

    /// Loads one page of results, and tells whether all that was ranked for it was still there.
    async fn show(
        &self,
        Window { question, chunks, is_exhaustive }: &Window,
        indexes: &[&Index],
        search: &ValidSearch,
    ) -> Result<(SearchResponse, bool), StoreError> {
        // Each page's place, and its best chunk.
        let mut best: FxHashMap<i64, (usize, &Fused)> = FxHashMap::default();
        let mut wanted = Vec::new();
        for (rank, chunk) in chunks.iter().enumerate() {
            let next_place = best.len();
            let (place, _) = *best.entry(chunk.document_id).or_insert((next_place, chunk));
            let is_good = match search.max_bytes {
                Some(budget) => wanted.len() <= budget / SHORT_CHUNK_BYTES,
                None => rank < GOOD_CHUNKS,
            };
            if (search.offset..search.offset + search.top_k).contains(&place)
                && (place == next_place || is_good)
            {
                wanted.push(chunk);
            }
        }

        let conn = &mut *self.db.conn().await?;
        let stored_chunks = stored::chunks(conn, &wanted).await?;
        let chosen = passages::choose(
            &wanted,
            &stored_chunks,
            search.max_bytes.unwrap_or(usize::MAX),
            search.offset == 0,
        );
        let ids: Vec<_> = chosen.iter().map(|(id, _)| *id).collect();
        let numbers: Vec<_> = indexes.iter().map(|index| index.number).collect();
        let mut pages = stored::pages(conn, &ids, &numbers).await?;

        let (mut results, mut snapshot_ids) = (Vec::new(), Vec::new());
        for (id, passages) in chosen {
            // The passages must be of the snapshot that the provenance names.
            let snapshot = stored_chunks.iter().find(|it| it.document_id == id).map(|it| it.snapshot_id);
            let Some(place) = pages.iter().position(|page| Some(page.snapshot_id) == snapshot) else {
                continue;
            };
            let (page, (_, chunk)) = (pages.swap_remove(place), best[&id]);
            snapshot_ids.push(page.snapshot_id);
            results.push(SearchResult {
                url: page.url,
                title: page.title,
                index: indexes[page.index_place as usize].slug.clone(),
                version: page.version,
                snippet: snippet(&passages[0].text, &question.query, SNIPPET_BYTES),
                score: chunk.score + f64::from(chunk.precedence),
                ranks: chunk.ranks,
                weak: chunk.is_weak(),
                passage: passages[0].clone(),
                passages,
                provenance: page.provenance,
            });
        }
        proofs::attach(conn, &mut results, &snapshot_ids).await?;
        let is_stored = |chunk: &&Fused| stored_chunks.iter().any(|it| it.is(chunk));
        let is_whole = results.len() == ids.len() && wanted.iter().all(is_stored);
        let response = SearchResponse {
            query: search.query.clone(),
            corrected_query: (question.text != search.query).then(|| question.text.clone()),
            index: indexes.iter().map(|index| index.slug.as_str()).collect::<Vec<_>>().join(","),
            own_left_out: None,
            offset: search.offset,
            top_k: search.top_k,
            total: best.len(),
            exhaustive: *is_exhaustive,
            has_more: search.offset + results.len() < best.len(),
            weak: !chunks.is_empty() && chunks.iter().all(Fused::is_weak),
            results,
        };
        Ok((response, is_whole))
    }

    async fn lexical(
        &self,
        mode: Mode,
        indexes: &[i32],
        filters: &Filters,
        question: &Question,
        wanted: usize,
    ) -> Result<Vec<Match>, SearchError> {
        if mode == Mode::Vector {
            return Ok(Vec::new());
        }
        let terms = question.weights();
        Ok(lexical::rank(&mut *self.db.conn().await?, indexes, filters, &terms, wanted, self.config.bm25)
            .await?)
    }

    async fn vector(
        &self,
        mode: Mode,
        indexes: &[i32],
        filters: &Filters,
        query: &str,
        wanted: usize,
    ) -> Result<Nearest, SearchError> {
        if mode == Mode::Lexical {
            return Ok(Nearest::default());
        }
        vector_arm::rank(&self.db, &self.embedder, &self.config, indexes, filters, query, wanted).await
    }
}
