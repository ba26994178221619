use std::str::FromStr;

use wuzzy_settings::{SettingError, Vars};

use crate::InvalidSearch;

/// Which arms answer a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Both, fused.
    #[default]
    Hybrid,
    /// Nearness in meaning alone.
    Vector,
    /// BM25 alone, which needs no model.
    Lexical,
}

impl Mode {
    /// Whether it needs the embedding model.
    pub fn uses_vectors(self) -> bool {
        self != Self::Lexical
    }
}

impl FromStr for Mode {
    type Err = InvalidSearch;

    fn from_str(name: &str) -> Result<Self, InvalidSearch> {
        match name.trim().to_ascii_lowercase().as_str() {
            "hybrid" => Ok(Self::Hybrid),
            "vector" => Ok(Self::Vector),
            "lexical" => Ok(Self::Lexical),
            _ => Err(InvalidSearch::new("mode must be hybrid, vector or lexical")),
        }
    }
}

/// The constants of BM25.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bm25 {
    /// How slowly repeats of a term stop adding to the score.
    pub k1: f64,
    /// How much a long chunk is marked down, from 0 to 1.
    pub b: f64,
}

/// How queries are answered.
#[derive(Clone, Debug)]
pub struct SearchConfig {
    /// For requests that name none.
    pub mode: Mode,
    /// The window: how many chunks each arm ranks.
    pub candidates: usize,
    /// The constant of reciprocal rank fusion.
    pub rrf_k: f64,
    pub bm25: Bm25,
    /// A scope of up to this many chunks is scanned instead of searched through HNSW.
    pub exact_scan_chunks: i32,
    /// Below this cosine, nearness alone is a weak match. Unset, it is the model's `weak_similarity`.
    pub weak_similarity: Option<f64>,
}

impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            candidates: 200,
            rrf_k: 10.0,
            bm25: Bm25 { k1: 1.2, b: 0.75 },
            exact_scan_chunks: 20_000,
            weak_similarity: None,
        }
    }
}

impl SearchConfig {
    /// Reads the `SEARCH_` settings.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let usual = Self::default();
        Ok(Self {
            mode: vars.parse("SEARCH_MODE")?.unwrap_or(usual.mode),
            candidates: vars.number("SEARCH_CANDIDATES", usual.candidates, 1..=5000)?,
            rrf_k: vars.number("SEARCH_RRF_K", usual.rrf_k, 0.0..=10_000.0)?,
            bm25: Bm25 {
                k1: vars.number("SEARCH_BM25_K1", usual.bm25.k1, 0.0..=10.0)?,
                b: vars.number("SEARCH_BM25_B", usual.bm25.b, 0.0..=1.0)?,
            },
            exact_scan_chunks: vars.number(
                "SEARCH_EXACT_SCAN_CHUNKS",
                usual.exact_scan_chunks,
                0..=i32::MAX,
            )?,
            weak_similarity: (vars.text("SEARCH_WEAK_SIMILARITY"))
                .map(|_| vars.number("SEARCH_WEAK_SIMILARITY", 0.0, 0.0..=1.0))
                .transpose()?,
        })
    }
}
