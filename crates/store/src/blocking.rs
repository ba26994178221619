//! The stand-alone crates block, and whatever uses the store is async.

/// Runs a blocking call off the async threads. Its panic is the caller's.
pub async fn blocking<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(call).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Like [`blocking`], for a long computation whose caller may go away. A call that has begun cannot be stopped, so
/// only a few run at once, and the rest wait where dropping them cancels them.
pub async fn queued<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> T {
    static RUNNING: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(32);
    let permit = RUNNING.acquire().await;
    blocking(move || {
        let _permit = permit;
        call()
    })
    .await
}
