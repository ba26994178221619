//! The SQL files of `migrations/`, compiled in.

use diesel::{migration::MigrationSource, pg::Pg};
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use serde::Serialize;

use crate::{Conn, Db, StoreError, blocking::blocking, functions, prelude::*, server_checks::check_pgvector};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations");

type Harness = AsyncConnectionWrapper<Conn>;

/// A migration that this program knows.
#[derive(Debug, Serialize)]
pub struct Migration {
    /// The name of its folder.
    pub name: String,
    /// Whether the database has it.
    pub applied: bool,
}

/// Every migration, oldest first.
pub async fn show(db: &Db) -> Result<Vec<Migration>, StoreError> {
    let conn = &mut db.conn().await?;
    let applied: Vec<String> = match has_table(conn, "__diesel_schema_migrations").await? {
        true => {
            sql!("SELECT version::text FROM __diesel_schema_migrations")
                .returning::<Text>()
                .load(conn)
                .await?
        }
        false => Vec::new(),
    };
    let known = MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(failed)?;
    let describe = |name: &dyn diesel::migration::MigrationName| Migration {
        name: name.to_string(),
        applied: applied.contains(&name.version().to_string()),
    };
    let mut all: Vec<_> = known.iter().map(|migration| describe(migration.name())).collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

/// Applies the migrations that are pending and any SQL functions that have changed. Returns the migrations' versions.
pub async fn run(db: &Db) -> Result<Vec<String>, StoreError> {
    check_pgvector(&mut *db.conn().await?).await?;
    let apply = |conn: &mut Harness| {
        Ok(conn.run_pending_migrations(MIGRATIONS)?.iter().map(ToString::to_string).collect())
    };
    let (applied, mut conn) = with_harness(lock(db).await?, apply).await?;
    for functions in functions::outdated(&mut conn).await? {
        functions.install(&mut conn).await.map_err(failed)?;
    }
    Ok(applied)
}

/// Undoes the newest migration, and returns its version. That can drop tables, columns and rows, so a store
/// that holds any data is refused unless `may_destroy_data`.
pub async fn revert(db: &Db, may_destroy_data: bool) -> Result<String, StoreError> {
    let mut conn = lock(db).await?;
    let at_risk = if may_destroy_data { Vec::new() } else { tables_with_data(&mut conn).await? };
    if !at_risk.is_empty() {
        return Err(StoreError::Setup(format!(
            "reverting a migration can destroy data, and this store has some in {}; \
             make a backup, then run `wuzzy-cli migrate revert --destroy-data`",
            at_risk.join(", ")
        )));
    }
    // They were written for the newest schema.
    if has_table(&mut conn, "sql_functions").await? {
        functions::uninstall_all(&mut conn).await?;
    }
    let undo = |conn: &mut Harness| Ok(conn.revert_last_migration(MIGRATIONS)?.to_string());
    Ok(with_harness(conn, undo).await?.0)
}

/// Succeeds once no migration is pending and the SQL functions are this program's. If `may_run`, it makes that so.
pub async fn ensure_current(db: &Db, may_run: bool) -> Result<(), StoreError> {
    check_pgvector(&mut *db.conn().await?).await?;
    let lacking = match show(db).await?.iter().filter(|migration| !migration.applied).count() {
        0 if functions::outdated(&mut *db.conn().await?).await?.is_empty() => return Ok(()),
        0 => "this release's SQL functions".to_owned(),
        pending => format!("{pending} migration(s)"),
    };
    if may_run {
        return run(db).await.map(drop);
    }
    Err(StoreError::Setup(format!(
        "the database lacks {lacking}; run `wuzzy-cli migrate`, or set DB_MIGRATIONS_RUN=true"
    )))
}

/// The tables that hold more than a new store's do.
async fn tables_with_data(conn: &mut Conn) -> Result<Vec<String>, StoreError> {
    let query: Option<String> = sql!(
        "SELECT string_agg(format('SELECT %1$L::text WHERE EXISTS (SELECT FROM %1$I OFFSET %2$s)',
                                  tablename, (tablename IN ('indexes', 'search_build', 'sign_in_secret'))::integer),
                           ' UNION ALL ' ORDER BY tablename)
         FROM pg_tables
         WHERE schemaname = current_schema() AND tablename NOT IN ('__diesel_schema_migrations', 'sql_functions')"
    )
    .returning::<Nullable<Text>>()
    .get_result(conn)
    .await?;
    let Some(query) = query else { return Ok(Vec::new()) };
    Ok(diesel::dsl::sql::<Text>(&query).load(conn).await?)
}

async fn has_table(conn: &mut Conn, name: &str) -> Result<bool, StoreError> {
    let exists = sql!(
        "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = $name)",
        name
    );
    Ok(exists.returning::<Bool>().get_result(conn).await?)
}

/// A connection that alone may change the schema until it is dropped, since several processes may start at once.
async fn lock(db: &Db) -> Result<Conn, StoreError> {
    let mut conn = db.dedicated().await?;
    conn.batch_execute("SELECT pg_advisory_lock(hashtext('wuzzy migrations'))").await?;
    Ok(conn)
}

/// Lends the connection to diesel's migration harness, which blocks.
async fn with_harness<T: Send + 'static>(
    conn: Conn,
    change: fn(&mut Harness) -> diesel::migration::Result<T>,
) -> Result<(T, Conn), StoreError> {
    blocking(move || {
        let mut harness = Harness::from(conn);
        Ok((change(&mut harness).map_err(failed)?, harness.into_inner()))
    })
    .await
}

fn failed(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Setup(format!("migrating the database failed: {cause}"))
}
