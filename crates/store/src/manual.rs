//! A second, disposable store in a schema of its own. `up` indexes Wuzzy's manual there, so that its
//! pages never mix with the user's, and searches it while the global index has nothing.

use diesel_async::SimpleAsyncConnection;

use crate::{Db, StoreError, indexes::Index, migrations, sql};

pub(crate) const SCHEMA: &str = "wuzzy_manual";

/// Opens the manual's store, beside `db`. It starts empty unless it was last opened for the same
/// `edition`: any text that changes when pages of the earlier one should not be kept.
pub async fn open(db: &Db, edition: &str) -> Result<Db, StoreError> {
    if stored_edition(db).await?.as_deref() != Some(edition) {
        let conn = &mut db.conn().await?;
        let renew = sql(
            "SELECT format('DROP SCHEMA IF EXISTS %1$I CASCADE; CREATE SCHEMA %1$I; COMMENT ON SCHEMA %1$I IS %2$L', $1, $2)",
        );
        let statements: String = renew.bind(SCHEMA).bind(edition).value(conn).await?;
        conn.batch_execute(&statements).await?;
    }
    enter(db).await
}

/// The manual's store, if there is one and it [stands in](stands_in_for) for `index`.
pub async fn in_place_of(db: &Db, index: &Index) -> Result<Option<Db>, StoreError> {
    if stands_in_for(db, index).await? && stored_edition(db).await?.is_some() {
        return enter(db).await.map(Some);
    }
    Ok(None)
}

/// Whether `index` is the global one, and holds no page. Both stores give it the same number.
pub async fn stands_in_for(db: &Db, index: &Index) -> Result<bool, StoreError> {
    let is_empty = sql("SELECT NOT EXISTS (SELECT FROM memberships WHERE index_number = $1)");
    Ok(index.is_global && is_empty.bind(index.number).value(&mut *db.conn().await?).await?)
}

/// It is kept as the schema's comment.
async fn stored_edition(db: &Db) -> Result<Option<String>, StoreError> {
    let comment = sql("SELECT obj_description(to_regnamespace($1), 'pg_namespace')");
    comment.bind(SCHEMA).value(&mut *db.conn().await?).await
}

async fn enter(db: &Db) -> Result<Db, StoreError> {
    let manual = db.with_session(&format!("SET search_path = {SCHEMA}, public"));
    migrations::ensure_current(&manual, true).await?;
    Ok(manual)
}
