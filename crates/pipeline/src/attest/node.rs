//! The blocking chain client, for the async attester.

use std::time::{Duration, Instant};

use wuzzy_eas::{Eas, EasConfig, RpcError};

use super::error::AttestError;
use crate::blocking::blocking;

const PAUSE_IN_OUTAGE: Duration = Duration::from_secs(1);

pub(super) struct Node {
    pub eas: Eas,
    /// How long an outage is waited out.
    timeout: Duration,
}

impl Node {
    /// Checks that the node serves `EAS_CHAIN`. One that has never answered is not waited for, since its address
    /// may be wrong.
    pub async fn connect(config: &EasConfig) -> Result<Self, AttestError> {
        let (eas, expected) = (config.eas(), config.chain);
        let rpc = eas.rpc.clone();
        match blocking(move || rpc.chain_id()).await? {
            node if node == expected.chain_id() => Ok(Self { eas, timeout: config.timeout }),
            node => Err(AttestError::WrongChain { expected, node }),
        }
    }

    /// Asks a question of one or more calls. The client retries each for some seconds; if the node is out for
    /// longer, the whole question is asked again.
    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Eas) -> Result<T, RpcError> + Clone + Send + 'static,
    ) -> Result<T, AttestError> {
        let began = Instant::now();
        loop {
            let (eas, question) = (self.eas.clone(), question.clone());
            let outage = match blocking(move || question(&eas)).await {
                Err(outage @ RpcError::Unavailable { .. }) => outage.to_string(),
                outcome => return Ok(outcome?),
            };
            if began.elapsed() >= self.timeout {
                return Err(AttestError::TimedOut {
                    seconds: self.timeout.as_secs_f32(),
                    waiting_for: outage,
                });
            }
            tracing::warn!("attesting waits for the node: {outage}");
            tokio::time::sleep(PAUSE_IN_OUTAGE).await;
        }
    }
}
