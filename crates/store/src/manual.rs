//! A second, disposable store in a schema of its own. `up` indexes Wuzzy's manual there, so that its
//! pages never mix with the user's.

use diesel_async::SimpleAsyncConnection;

use crate::{Db, StoreError, migrations, sql};

pub(crate) const SCHEMA: &str = "wuzzy_manual";

/// Opens the manual's store, beside `db`. It starts empty unless it was last opened for the same
/// `edition`: any text that changes when the stored pages would no longer be right.
pub async fn open(db: &Db, edition: &str) -> Result<Db, StoreError> {
    let conn = &mut db.conn().await?;
    // The edition is kept as the schema's comment.
    let is_current = sql("SELECT coalesce(obj_description(to_regnamespace($1), 'pg_namespace') = $2, false)");
    if !is_current.bind(SCHEMA).bind(edition).value::<bool>(conn).await? {
        let renew = sql(
            "SELECT format('DROP SCHEMA IF EXISTS %1$I CASCADE; CREATE SCHEMA %1$I; COMMENT ON SCHEMA %1$I IS %2$L', $1, $2)",
        );
        let statements: String = renew.bind(SCHEMA).bind(edition).value(conn).await?;
        conn.batch_execute(&statements).await?;
    }
    let manual = db.with_session(&format!("SET search_path = {SCHEMA}, public"));
    migrations::ensure_current(&manual, true).await?;
    Ok(manual)
}
