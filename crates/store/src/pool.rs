use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
    time::Duration,
};

use deadpool::managed::{Manager, Metrics, Object, Pool, PoolError, RecycleError, RecycleResult};
use diesel_async::SimpleAsyncConnection;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use wuzzy_net::Progress;

use crate::{
    Conn, DatabaseConfig, StoreError, config::Server, connect::Target, indexes, migrations,
    server_checks::check_server,
};

/// Past this, a caller is refused rather than left to queue.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);

/// What every connection runs first.
///
/// The check interval makes the server stop a statement soon after its connection closes; not every system has it.
/// pgvector's names are written without a schema, and some hosts keep it in one that is not on the search path.
const SESSION: &str = "
    SET jit = off;
    SET client_min_messages = warning;
    SELECT set_config('client_connection_check_interval', '1s', false) WHERE version() LIKE '%linux%';
    SELECT set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, false)
    FROM pg_extension WHERE extname = 'vector';";

/// A pool of connections to one store. Clones share it, and need the runtime that opened it to keep running.
#[derive(Clone)]
pub struct Db(Pool<Connector>);

impl Db {
    /// Opens the store and checks that it is ready for use, installing, starting and migrating the
    /// built-in database as needed.
    pub async fn open(config: &DatabaseConfig, progress: Progress<'_>) -> Result<Self, StoreError> {
        let db = Self::open_unchecked(config, progress).await?;
        migrations::ensure_current(&db, config.migrate_on_open).await?;
        let (slug, owner) = (config.global_slug.as_deref(), config.operator_wallet.as_deref());
        indexes::configure_global(&mut *db.conn().await?, slug, owner).await?;
        Ok(db)
    }

    /// Opens the database whatever its schema. Blocks while the built-in one starts.
    pub async fn open_unchecked(config: &DatabaseConfig, progress: Progress<'_>) -> Result<Self, StoreError> {
        let connector = match &config.server {
            Server::Outside(target) => {
                check_server(target).await?;
                Connector::new(Target::clone(target))
            }
            #[cfg(feature = "built-in-db")]
            Server::BuiltIn(local) => Connector::built_in(local, progress)?,
        };
        #[cfg(not(feature = "built-in-db"))]
        let _ = progress;
        let db = Self::pool(connector, config.pool_size);
        // Made now, the first connection is not held to the short wait of a request.
        db.conn_unhurried().await?;
        Ok(db)
    }

    /// The streaming replica that searches should read, if one is configured. It may be down for now.
    pub async fn replica(config: &DatabaseConfig) -> Result<Option<Self>, StoreError> {
        let Some(target) = &config.replica else { return Ok(None) };
        match tokio::time::timeout(WAIT_FOR_CONNECTION, check_server(target)).await {
            Ok(Err(error)) if !error.is_unavailable() => Err(error),
            _ => Ok(Some(Self::pool(Connector::new(target.clone()), config.pool_size))),
        }
    }

    /// Another pool on the same server, whose connections each run `setup` first, such as `SET …`.
    pub fn with_session(&self, setup: &str) -> Self {
        let mut connector = self.0.manager().clone();
        connector.session = format!("{}{setup};", connector.session).into();
        Self::pool(connector, self.0.status().max_size)
    }

    /// A connection from the pool. Hold it only while querying.
    pub async fn conn(&self) -> Result<PooledConn, StoreError> {
        tokio::time::timeout(WAIT_FOR_CONNECTION, self.conn_unhurried()).await.unwrap_or_else(|_| {
            let pool = self.0.status();
            Err(match pool.size < pool.max_size {
                true => self.0.manager().target.unreachable("it did not answer"),
                false => StoreError::Unavailable("the database has no free connection".to_owned()),
            })
        })
    }

    async fn conn_unhurried(&self) -> Result<PooledConn, StoreError> {
        self.0.get().await.map(|conn| PooledConn(Some(conn))).map_err(|error| match error {
            PoolError::Backend(error) => error,
            other => StoreError::Unavailable(other.to_string()),
        })
    }

    /// A connection outside the pool, for session state such as `LISTEN` or an advisory lock.
    pub async fn dedicated(&self) -> Result<Conn, StoreError> {
        self.0.manager().create().await
    }

    #[cfg(feature = "built-in-db")]
    pub(crate) fn target(&self) -> &Target {
        &self.0.manager().target
    }

    fn pool(connector: Connector, size: usize) -> Self {
        let pool = Pool::builder(connector).max_size(size).queue_mode(deadpool::managed::QueueMode::Lifo);
        Self(pool.build().expect("only a pool with timeouts can fail to build"))
    }
}

/// A connection that returns to its pool when dropped.
pub struct PooledConn(Option<Object<Connector>>);

impl Deref for PooledConn {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        self.0.as_ref().expect("present until dropped")
    }
}

impl DerefMut for PooledConn {
    fn deref_mut(&mut self) -> &mut Conn {
        self.0.as_mut().expect("present until dropped")
    }
}

impl Drop for PooledConn {
    /// A cancelled task can leave a statement running or a transaction open. Closing the connection ends both.
    fn drop(&mut self) {
        if let Some(conn) = self.0.take_if(|conn| !conn.is_reusable()) {
            drop(Object::take(conn));
        }
    }
}

#[derive(Clone)]
struct Connector {
    target: Target,
    session: Arc<str>,
    /// Where connections are made. One dies with the runtime that made it, and at shutdown an idle HTTP worker
    /// drops its own runtime at once, while other workers still use the pool.
    runtime: Handle,
    #[cfg(feature = "built-in-db")]
    built_in: Option<Arc<wuzzy_localdb::LocalDb>>,
}

impl Connector {
    fn new(target: Target) -> Self {
        Self {
            target,
            session: SESSION.into(),
            runtime: Handle::current(),
            #[cfg(feature = "built-in-db")]
            built_in: None,
        }
    }

    #[cfg(feature = "built-in-db")]
    fn built_in(config: &wuzzy_localdb::LocalDbConfig, progress: Progress) -> Result<Self, StoreError> {
        let fault = |error: &dyn std::error::Error| StoreError::Setup(error.to_string());
        let local = wuzzy_localdb::LocalDb::attach(config, progress).map_err(|error| fault(&error))?;
        let target = Target::parse("WUZZY_HOME", &local.url("postgres")).map_err(|error| fault(&error))?;
        Ok(Self { built_in: Some(Arc::new(local)), ..Self::new(target) })
    }
}

impl Manager for Connector {
    type Type = Conn;
    type Error = StoreError;

    async fn create(&self) -> Result<Conn, StoreError> {
        // Brings the built-in server back if its supervisor was killed.
        #[cfg(feature = "built-in-db")]
        if let Some(local) = self.built_in.clone()
            && let Ok(Err(error)) =
                tokio::task::spawn_blocking(move || local.ensure_running(&|_, _, _| {})).await
        {
            return Err(StoreError::Unavailable(error.to_string()));
        }
        let target = self.target.clone();
        let connecting = AbortOnDropHandle::new(self.runtime.spawn(async move { target.connect().await }));
        let mut conn = connecting.await.map_err(|error| self.target.unreachable(&error.to_string()))??;
        conn.batch_execute(&self.session).await?;
        Ok(conn)
    }

    async fn recycle(&self, conn: &mut Conn, _: &Metrics) -> RecycleResult<StoreError> {
        if conn.is_reusable() { Ok(()) } else { Err(RecycleError::message("the connection was lost")) }
    }
}
