//! Stores the chunks' vectors.
//!
//! Vectors belong to a model. Searches use the store's **current** model. When the settings name another, that
//! becomes the **next** model: its vectors are stored beside the current ones until every page has them, and then
//! take their place in one transaction. Meanwhile a page is embedded by the current model first, then by the next.

mod models;
mod pending;
mod recut;
mod schema;

pub use models::{
    StoredModel, WrongModel, adopt, finish_change, models, query_embedder, repair_index, searched_model,
    start_over,
};
pub use pending::{
    PendingChunk, any_pending, claim, count_pending, pending_chunks, recall_refused, save, set_aside,
};
pub(crate) use recut::FormerChunks;
