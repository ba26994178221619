//! Which documents answer a query?
//!
//! Writing: [`indexing`] cuts stale pages into chunks and keeps each index's postings, and [`vectors`]
//! stores the chunks' vectors.
//!
//! Reading: a [`SearchRequest`] is validated, and a [`Searcher`] runs its two arms side by side, fuses their
//! rankings and loads one page of results. The arms are the SQL functions `rank_by_bm25` and
//! `rank_by_vector`, each in a migration of its own. `docs/search.md` explains them.

pub mod arms;
mod config;
mod filters;
mod fusion;
mod grams;
pub mod indexing;
mod keys;
mod request;
mod results;
mod schema;
mod searcher;
pub mod vectors;

pub use config::{Bm25, Mode, SearchConfig};
pub use filters::Filters;
pub use request::{InvalidSearch, MAX_QUERY_CHARS, MAX_TOP_K, ValidSearch};
pub use searcher::{SearchError, Searcher};
pub use wuzzy_api_types::{Passage, Ranks, SearchRequest, SearchResponse, SearchResult};

wuzzy_store::sql_functions!("../sql/filters.sql", "../sql/lexical_arm.sql", "../sql/vector_arm.sql");
