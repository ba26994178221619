//! Which documents answer a query?
//!
//! Writing: [`indexing`] cuts stale pages into chunks and keeps each index's postings, and [`vectors`]
//! stores the chunks' vectors.
//!
//! Reading: a [`SearchRequest`] is validated, and a [`Searcher`] has its two arms rank chunks side by side, fuses
//! the rankings, groups the chunks by page and loads one page of results. The arms are the SQL functions
//! `rank_by_bm25` and `rank_by_vector`, in `sql/`, whose comments explain them.

pub mod arms;
mod config;
pub mod coverage;
mod filters;
mod fusion;
mod grams;
pub mod indexing;
mod invalid;
mod keys;
pub mod lexical;
mod passages;
mod products;
mod proofs;
mod question;
mod reordering;
mod request;
mod schema;
mod searcher;
mod stored;
pub mod vector_arm;
pub mod vectors;
mod versions;

pub use config::{Bm25, Mode, SearchConfig};
pub use filters::Filters;
pub use invalid::InvalidSearch;
pub use request::{MAX_QUERY_CHARS, MAX_TOP_K, ValidSearch};
pub use searcher::{SearchError, Searcher};
pub use versions::version_folder;
pub use wuzzy_api_types::{Passage, Ranks, SearchRequest, SearchResponse, SearchResult};

wuzzy_store::sql_functions!(
    "../sql/filters.sql",
    "../sql/lexical_arm.sql",
    "../sql/vector_arm.sql",
    "../sql/vector_tables.sql"
);
