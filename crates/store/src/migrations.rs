//! The SQL files of `migrations/`, compiled in.

use diesel::{migration::MigrationSource, pg::Pg};
use diesel_async::{SimpleAsyncConnection, async_connection_wrapper::AsyncConnectionWrapper};
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use serde::Serialize;

use crate::{Conn, Db, StoreError, sql};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations");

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
    let has_history = sql(
        "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = '__diesel_schema_migrations')",
    );
    let applied: Vec<String> = match has_history.value(conn).await? {
        true => sql("SELECT version::text FROM __diesel_schema_migrations").values(conn).await?,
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

/// Applies the migrations that are pending, and returns their versions.
pub async fn run(db: &Db) -> Result<Vec<String>, StoreError> {
    let has_pgvector = sql("SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector')");
    if !has_pgvector.value::<bool>(&mut *db.conn().await?).await? {
        let problem = "this Postgres has no pgvector extension; install pgvector 0.8 or later on the server";
        return Err(StoreError::Setup(problem.to_owned()));
    }
    alone(db, |conn| Ok(conn.run_pending_migrations(MIGRATIONS)?.iter().map(ToString::to_string).collect()))
        .await
}

/// Undoes the newest migration, with the data in what it created, and returns its version.
pub async fn revert(db: &Db) -> Result<String, StoreError> {
    alone(db, |conn| Ok(conn.revert_last_migration(MIGRATIONS)?.to_string())).await
}

/// Succeeds once nothing is pending, which it sees to itself if `may_run`.
pub async fn ensure_current(db: &Db, may_run: bool) -> Result<(), StoreError> {
    match show(db).await?.iter().filter(|migration| !migration.applied).count() {
        0 => Ok(()),
        _ if may_run => run(db).await.map(drop),
        pending => Err(StoreError::Setup(format!(
            "the database lacks {pending} migration(s); run `wuzzy-cli migrate`, or set DB_MIGRATIONS_RUN=true"
        ))),
    }
}

/// Runs diesel's blocking harness under a lock, since several processes may start at once.
async fn alone<T: Send + 'static>(
    db: &Db,
    change: fn(&mut AsyncConnectionWrapper<Conn>) -> diesel::migration::Result<T>,
) -> Result<T, StoreError> {
    let mut conn = db.dedicated().await?;
    conn.batch_execute("SELECT pg_advisory_lock(hashtext('wuzzy migrations'))").await?;
    let outcome = tokio::task::spawn_blocking(move || change(&mut conn.into())).await;
    outcome.map_err(failed)?.map_err(failed)
}

fn failed(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Setup(format!("migrating the database failed: {cause}"))
}
