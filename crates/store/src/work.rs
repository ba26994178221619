//! Waking workers. They find their work by a query; a notification only spares them the wait for the next one.

use std::time::Duration;

use diesel_async::SimpleAsyncConnection;
use futures_util::{FutureExt, StreamExt};

use crate::{Conn, Db, StoreError};

/// Tells workers that there is new work, once the caller's transaction commits.
pub async fn announce(conn: &mut Conn) -> Result<(), StoreError> {
    Ok(conn.batch_execute("NOTIFY wuzzy_work").await?)
}

/// Hears [`announce`].
pub struct Listener(Conn);

impl Listener {
    /// Starts listening. Do so before looking for work, so that nothing falls between the two.
    pub async fn start(db: &Db) -> Result<Self, StoreError> {
        let mut conn = db.dedicated().await?;
        conn.batch_execute("LISTEN wuzzy_work").await?;
        Ok(Self(conn))
    }

    /// Returns at the next announcement, or after `patience`. After an error, start another listener.
    pub async fn wait(&mut self, patience: Duration) -> Result<(), StoreError> {
        let mut heard = std::pin::pin!(self.0.inner.notifications_stream().fuse());
        match tokio::time::timeout(patience, heard.next()).await {
            Err(_) => Ok(()),
            Ok(None) => Err(StoreError::Unavailable("the database closed the connection".to_owned())),
            Ok(Some(first)) => {
                // One query for work serves all the announcements that are waiting.
                while let Some(Some(Ok(_))) = heard.next().now_or_never() {}
                Ok(first.map(drop)?)
            }
        }
    }
}
