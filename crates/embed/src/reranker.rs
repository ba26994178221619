//! ms-marco-MiniLM-L6-v2, a cross-encoder: it reads a query and a passage together, and scores the match.

use std::path::Path;

use wuzzy_net::Progress;
use wuzzy_transformer::{CrossEncoder, on_each_core};

use crate::EmbedError;
use crate::files::{LazyModel, Release};
use crate::local::BERT_MARKS;

static RELEASE: Release = Release {
    maker: "cross-encoder",
    name: "ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights_sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    tokenizer_sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
};

/// The model reads 512 tokens, three of which are marks.
const MOST_TOKENS: usize = 509;
/// A long query is cut here, which leaves most of the room to the passage.
const MOST_QUERY_TOKENS: usize = 128;

/// Scores passages for a query. Its model is downloaded and loaded on first use, or by [`Self::prepare`].
pub struct Reranker(LazyModel<CrossEncoder>);

impl Reranker {
    pub(crate) fn new(cache: &Path) -> Self {
        Self(LazyModel::new(&RELEASE, cache, CrossEncoder::load))
    }

    /// Downloads and loads the model now, so that the first query need not wait.
    pub fn prepare(&self, progress: Progress) -> Result<(), EmbedError> {
        self.0.get(progress).map(drop)
    }

    /// The score of each passage, in order, computed on every core.
    ///
    /// A score is a logit, from about -11 for an unrelated passage to about 10 for a plain answer. It depends only on
    /// its own pair, so scores can be compared between queries. Time grows with the passages' length.
    pub fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>, EmbedError> {
        let [start, separator] = BERT_MARKS;
        let loaded = self.0.get(&|_, _, _| {})?;
        let mut query = loaded.tokens(query)?;
        query.truncate(MOST_QUERY_TOKENS);
        let first = [&[start], query.as_slice(), &[separator]].concat();
        let score = |passage: &&str| {
            let mut second = loaded.tokens(passage)?;
            second.truncate(MOST_TOKENS - query.len());
            second.push(separator);
            Ok(loaded.network.score(&first, &second))
        };
        on_each_core(passages, score).into_iter().collect()
    }
}
