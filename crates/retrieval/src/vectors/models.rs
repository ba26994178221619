//! Which models a store's vectors come from, and changing from one to the next.

use wuzzy_embed::{Embedder, Model};
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};

use super::pending::has_caught_up;
use super::schema::{chunk_vectors, embedding_models, recut_vectors};

/// A model that the store has vectors of, or is getting them from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredModel {
    pub(super) id: i32,
    /// Whether it is still catching up with the current model.
    pub is_next: bool,
    pub model: Model,
}

/// The settings give no way to run the model that the store's vectors come from.
#[derive(Debug, thiserror::Error)]
#[error(
    "the store's vectors come from {recorded}, but the settings name {configured}; restore the EMBEDDING_ settings, \
     or change model: set EMBEDDING_PREVIOUS_BASE_URL to the old model's service, or run `wuzzy-cli embed --rebuild`"
)]
pub struct WrongModel {
    recorded: String,
    configured: String,
}

type Row = (i32, bool, String, i32, String);

impl StoredModel {
    fn of((id, is_next, name, width, document_prefix): Row) -> Self {
        Self { id, is_next, model: Model { name, width: width as usize, document_prefix } }
    }

    /// What runs this model, among those that the settings of `configured` allow.
    pub fn embedder(&self, configured: &Embedder) -> Result<Embedder, WrongModel> {
        // The previous service is that of the current model, and knows nothing of a next one.
        let is_allowed = !self.is_next || self.model == *configured.model() || self.model.is_built_in();
        configured.for_model(&self.model).filter(|_| is_allowed).ok_or_else(|| WrongModel {
            recorded: self.model.to_string(),
            configured: configured.model().to_string(),
        })
    }
}

fn table_name(is_next: bool) -> &'static str {
    if is_next { "next_chunk_vectors" } else { "chunk_vectors" }
}

/// The current model, followed by the next if there is one.
pub async fn models(conn: &mut Conn) -> Result<Vec<StoredModel>, StoreError> {
    let rows = embedding_models::table.order(embedding_models::is_next).load(conn).await?;
    Ok(rows.into_iter().map(StoredModel::of).collect())
}

/// The current model, once it has a vector.
pub async fn searched_model(conn: &mut Conn) -> Result<Option<StoredModel>, StoreError> {
    let has_vectors = diesel::dsl::exists(chunk_vectors::table.select(chunk_vectors::digest));
    let current = embedding_models::table.filter(embedding_models::is_next.eq(false)).filter(has_vectors);
    Ok(current.first(conn).await.optional()?.map(StoredModel::of))
}

/// What will embed queries, for a program to load ahead of the first.
pub async fn query_embedder(conn: &mut Conn, configured: &Embedder) -> Result<Embedder, StoreError> {
    let searched = searched_model(conn).await?.and_then(|model| model.embedder(configured).ok());
    Ok(searched.unwrap_or_else(|| configured.clone()))
}

/// Makes `model` the one that the store ends up with: at once if it has no vectors, and otherwise as its next model.
/// A change to any other model is given up.
pub async fn adopt(conn: &mut Conn, model: &Model) -> Result<(), StoreError> {
    let is_adopted = |models: Vec<StoredModel>| models.last().is_some_and(|last| last.model == *model);
    if is_adopted(models(conn).await?) {
        return Ok(());
    }
    conn.transaction(async |conn| {
        lock(conn).await?;
        if is_adopted(models(conn).await?) {
            return Ok(());
        }
        match searched_model(conn).await? {
            None => start_over(conn, model).await,
            Some(current) => replace(conn, true, Some(model).filter(|&model| *model != current.model)).await,
        }
    })
    .await
}

/// Drops every vector, and makes `model` the current one.
pub async fn start_over(conn: &mut Conn, model: &Model) -> Result<(), StoreError> {
    conn.transaction(async |conn| {
        lock(conn).await?;
        replace(conn, false, Some(model)).await?;
        replace(conn, true, None).await?;
        diesel::delete(recut_vectors::table).execute(conn).await?;
        Ok(())
    })
    .await
}

/// Drops the current or the next model with its vectors, and puts `model` in its place.
async fn replace(conn: &mut Conn, is_next: bool, model: Option<&Model>) -> Result<(), StoreError> {
    use embedding_models::columns;

    diesel::delete(embedding_models::table.filter(columns::is_next.eq(is_next))).execute(conn).await?;
    let width = model.map(|model| model.width as i32);
    sql!("SELECT empty_vectors($table, $width)", table = table_name(is_next), width).execute(conn).await?;
    if let Some(model) = model {
        let row = (
            columns::is_next.eq(is_next),
            columns::name.eq(&model.name),
            columns::width.eq(model.width as i32),
            columns::document_prefix.eq(&model.document_prefix),
        );
        diesel::insert_into(embedding_models::table).values(row).execute(conn).await?;
    }
    Ok(())
}

/// Makes the next model the current one, if it has caught up and no long query is in the way. Returns whether it did.
pub async fn finish_change(conn: &mut Conn) -> Result<bool, StoreError> {
    if !has_caught_up(conn).await? {
        return Ok(false);
    }
    conn.transaction(async |conn| {
        lock(conn).await?;
        let swap = sql!("SELECT swap_vector_tables()").returning::<Bool>();
        if !(has_caught_up(conn).await? && swap.get_result::<bool>(conn).await?) {
            return Ok(false);
        }
        let current = embedding_models::table.filter(embedding_models::is_next.eq(false));
        diesel::delete(current).execute(conn).await?;
        diesel::update(embedding_models::table)
            .set(embedding_models::is_next.eq(false))
            .execute(conn)
            .await?;
        diesel::delete(recut_vectors::table).execute(conn).await?;
        Ok(true)
    })
    .await
}

/// Builds any HNSW index that is missing. Searches go on meanwhile, by scanning.
pub async fn repair_index(conn: &mut Conn) -> Result<(), StoreError> {
    conn.transaction(async |conn| {
        // This keeps out a change of model and a second repair, but not the saving of vectors.
        conn.batch_execute("LOCK embedding_models IN SHARE UPDATE EXCLUSIVE MODE").await?;
        for StoredModel { is_next, model, .. } in models(conn).await? {
            let (table, width) = (table_name(is_next), model.width as i32);
            sql!("SELECT index_vectors($table, $width)", table, width).execute(conn).await?;
        }
        Ok(())
    })
    .await
}

/// Waits for those who are saving vectors, and keeps them out until the transaction ends. Searches go on.
async fn lock(conn: &mut Conn) -> Result<(), StoreError> {
    Ok(conn.batch_execute("LOCK embedding_models IN EXCLUSIVE MODE").await?)
}
