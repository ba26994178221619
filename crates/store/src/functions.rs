//! SQL functions and their types. They hold no data, so they are not migrated: each crate keeps its own in
//! files, and whenever those change, all that they created is dropped and created again.

use crate::{Conn, StoreError, prelude::*, schema::sql_functions};

/// Names the files that hold a crate's SQL functions, in the order in which they must run.
/// Every program that links the crate installs them along with the migrations.
#[macro_export]
macro_rules! sql_functions {
    ($($path:literal),+ $(,)?) => {
        $crate::inventory::submit!($crate::functions::Functions {
            crate_name: env!("CARGO_PKG_NAME"),
            source: concat!($(include_str!($path), "\n"),+),
        });
    };
}

/// The functions of one crate.
pub struct Functions {
    pub crate_name: &'static str,
    pub source: &'static str,
}

inventory::collect!(Functions);

impl Functions {
    /// Replaces what the crate installed before. Other sessions see all the old functions or all the new.
    pub async fn install(&self, conn: &mut Conn) -> Result<(), StoreError> {
        conn.transaction(async |conn| {
            uninstall(conn, self.crate_name).await?;
            conn.batch_execute(self.source).await?;
            // `xmin` is the transaction that wrote a row of the catalog. Array types go with their elements.
            sql!(
                "INSERT INTO sql_functions (crate_name, source, names)
                 SELECT $crate_name, $source, ARRAY(
                     SELECT proname::text FROM pg_proc WHERE xmin = pg_current_xact_id()::xid
                     UNION SELECT typname FROM pg_type WHERE xmin = pg_current_xact_id()::xid AND typcategory <> 'A')",
                crate_name = self.crate_name,
                source = self.source,
            )
            .execute(conn)
            .await?;
            Ok(())
        })
        .await
    }
}

/// Those of this program that the database does not have as they are now.
pub(crate) async fn outdated(conn: &mut Conn) -> Result<Vec<&'static Functions>, StoreError> {
    let installed: Vec<(String, String)> =
        sql_functions::table.select((sql_functions::crate_name, sql_functions::source)).load(conn).await?;
    let is_installed = |ours: &Functions| {
        installed.iter().any(|(crate_name, source)| crate_name == ours.crate_name && source == ours.source)
    };
    Ok(inventory::iter::<Functions>().filter(|ours| !is_installed(ours)).collect())
}

/// Drops the functions of every crate.
pub(crate) async fn uninstall_all(conn: &mut Conn) -> Result<(), StoreError> {
    for crate_name in sql_functions::table.select(sql_functions::crate_name).load::<String>(conn).await? {
        conn.transaction(async |conn| uninstall(conn, &crate_name).await).await?;
    }
    Ok(())
}

/// Drops by name, whatever the arguments. Functions go first, since they use the types.
async fn uninstall(conn: &mut Conn, crate_name: &str) -> Result<(), StoreError> {
    let drops: String = sql!(
        "WITH forgotten AS (DELETE FROM sql_functions WHERE crate_name = $crate_name RETURNING names),
              home AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
         SELECT concat(
             (SELECT 'DROP ROUTINE ' || string_agg(p.oid::regprocedure::text, ', ') || ';'
              FROM pg_proc p, forgotten, home WHERE pronamespace = home.oid AND proname = ANY (names)),
             (SELECT 'DROP TYPE ' || string_agg(t.oid::regtype::text, ', ') || ';'
              FROM pg_type t, forgotten, home WHERE typnamespace = home.oid AND typname = ANY (names)))",
        crate_name,
    )
    .returning::<Text>()
    .get_result(conn)
    .await?;
    Ok(conn.batch_execute(&drops).await?)
}
