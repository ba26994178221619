//! The server on standard input and output.

use std::sync::Arc;

use rmcp::{ServiceExt, service::ServerInitializeError};
use tokio::runtime::{Builder, Handle};

use crate::{Backend, reply, server::Server};

/// Serves until stdin closes. Each call has a thread of its own, so `backend` may block.
///
/// `paying` tells a model how calls are paid for, and `explain` why one failed.
pub fn serve<B: Backend + Send + Sync + 'static>(
    backend: B,
    paying: &str,
    explain: fn(&anyhow::Error) -> String,
) -> anyhow::Result<()> {
    let ((server, mut calls), backend) = (Server::new(B::PLACE, paying), Arc::new(backend));
    let runtime = Builder::new_current_thread().enable_all().build()?;
    runtime.spawn(async move {
        while let Some((call, sender)) = calls.recv().await {
            let backend = Arc::clone(&backend);
            tokio::task::spawn_blocking(move || {
                let result = Handle::current().block_on(call.run(&*backend));
                sender.send(result.unwrap_or_else(|error| reply::failed(explain(&error)))).ok();
            });
        }
    });
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // Nobody is left to hear a call that still runs, and the journal holds any payment that it has sent.
    runtime.shutdown_background();
    served
}
