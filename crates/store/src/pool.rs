use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
    time::Duration,
};

use deadpool::managed::{Manager, Metrics, Object, Pool, PoolError, RecycleError, RecycleResult};
use diesel_async::{SimpleAsyncConnection, pooled_connection::PoolableConnection};
use wuzzy_net::Progress;

use crate::{Conn, DatabaseConfig, StoreError, config::Server, connect::Target, indexes, migrations};

/// Past this, a caller is refused rather than left to queue.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);

/// A pool of connections to one store. Clones share it.
#[derive(Clone)]
pub struct Db(Pool<Connector>);

impl Db {
    /// Opens the store and checks that it is ready for use, installing, starting and migrating the
    /// built-in database as needed.
    pub async fn open(config: &DatabaseConfig, progress: Progress<'_>) -> Result<Self, StoreError> {
        let db = Self::open_unchecked(config, progress)?;
        migrations::ensure_current(&db, config.migrate_on_open).await?;
        let (slug, owner) = (config.global_slug.as_deref(), config.operator_wallet.as_deref());
        indexes::configure_global(&mut *db.conn().await?, slug, owner).await?;
        Ok(db)
    }

    /// Opens the database whatever its schema. Blocks while the built-in one starts.
    pub fn open_unchecked(config: &DatabaseConfig, progress: Progress) -> Result<Self, StoreError> {
        let connector = match &config.server {
            Server::Outside(target) => Connector::new(Target::clone(target)),
            #[cfg(feature = "built-in-db")]
            Server::BuiltIn(local) => Connector::built_in(local, progress)?,
        };
        #[cfg(not(feature = "built-in-db"))]
        let _ = progress;
        Ok(Self::pool(connector, config.pool_size))
    }

    /// The streaming replica that searches should read, if one is configured.
    pub fn replica(config: &DatabaseConfig) -> Option<Self> {
        config.replica.clone().map(|target| Self::pool(Connector::new(target), config.pool_size))
    }

    /// Another pool on the same server, whose connections each run `setup` first, such as `SET …`.
    pub fn with_session(&self, setup: &str) -> Self {
        let mut connector = self.0.manager().clone();
        connector.session = format!("{}{setup};", connector.session).into();
        Self::pool(connector, self.0.status().max_size)
    }

    /// A connection from the pool. Hold it only while querying.
    pub async fn conn(&self) -> Result<PooledConn, StoreError> {
        match tokio::time::timeout(WAIT_FOR_CONNECTION, self.0.get()).await {
            Ok(Ok(conn)) => Ok(PooledConn(Some(conn))),
            Ok(Err(PoolError::Backend(error))) => Err(error),
            Ok(Err(_)) | Err(_) => {
                Err(StoreError::Unavailable("the database has no free connection".to_owned()))
            }
        }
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
    /// A cancelled task can leave a transaction open. Closing the connection now releases its locks.
    fn drop(&mut self) {
        if let Some(conn) = self.0.take_if(|conn| conn.inner.is_broken()) {
            drop(Object::take(conn));
        }
    }
}

#[derive(Clone)]
struct Connector {
    target: Target,
    session: Arc<str>,
    #[cfg(feature = "built-in-db")]
    built_in: Option<Arc<wuzzy_localdb::LocalDb>>,
}

impl Connector {
    fn new(target: Target) -> Self {
        Self {
            target,
            session: "SET jit = off; SET client_min_messages = warning;".into(),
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
        let mut conn = self.target.connect().await?;
        conn.batch_execute(&self.session).await?;
        Ok(conn)
    }

    async fn recycle(&self, conn: &mut Conn, _: &Metrics) -> RecycleResult<StoreError> {
        if conn.inner.is_broken() { Err(RecycleError::message("the connection was lost")) } else { Ok(()) }
    }
}
