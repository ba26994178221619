//! Sees the journal's transactions through: sends them, outbids stuck ones, and publishes UIDs once they are deep.
//!
//! Each look starts from the journal and the chain, so a fresh run, a restart and a reorg are one case.

use std::time::{Duration, Instant};

use wuzzy_eas::{
    Call, Delivery, Depth, H256, Market, NonceStatus, Schema, Transaction,
    rpc::{BlockNumber, TransactionReceipt},
};
use wuzzy_store::{
    AsyncConnection, Conn, attestations,
    batches::{self, Batch, Purpose},
};

use super::{error::AttestError, sender::Sender};

const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// Mined batches may await their confirmations while the next is sent. Only one is ever unmined.
const MOST_PENDING: usize = 16;
/// A stuck transaction is outbid this many times within the timeout.
const BIDS_PER_TIMEOUT: u32 = 6;

/// What stands between the journal and the chain. A change in it is progress.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Backlog {
    Clear,
    /// The node does not have the block of a batch that was confirmed earlier.
    NodeBehind {
        block: u64,
    },
    /// A batch is not mined. If the chain's `next` nonce is below its own, it is queued behind a stranger.
    Unmined {
        nonce: u64,
        next: u64,
    },
    /// All are mined. `depth` is that of the oldest, unless the node is unsure of it.
    Shallow {
        batches: usize,
        depth: Option<Depth>,
    },
}

impl Backlog {
    fn describe(self) -> String {
        match self {
            Self::Clear => "nothing is pending".to_owned(),
            Self::NodeBehind { block } => {
                format!("the node lacks block {block}, which holds earlier attestations")
            }
            Self::Unmined { nonce, next } if next < nonce => {
                format!(
                    "the wallet's transaction with nonce {next}, which is not Wuzzy's, must be mined first"
                )
            }
            Self::Unmined { nonce, .. } => {
                format!(
                    "the transaction with nonce {nonce} is still pending, at fees within EAS_MAX_FEE_GWEI"
                )
            }
            Self::Shallow { depth: Some(_), .. } => {
                "the chain made no blocks to confirm a mined transaction".to_owned()
            }
            Self::Shallow { depth: None, .. } => "the node has no receipt for a mined transaction".to_owned(),
        }
    }
}

impl Sender<'_> {
    /// Returns once nothing is pending.
    pub async fn finish_pending(&mut self) -> Result<(), AttestError> {
        self.watch(0).await
    }

    /// Returns once another batch may be signed.
    pub async fn wait_for_room(&mut self) -> Result<(), AttestError> {
        self.watch(MOST_PENDING - 1).await
    }

    /// Sends a call that attests nothing, again if it loses its nonce, and returns its confirmed transaction.
    pub async fn complete(&mut self, purpose: Purpose, call: Call) -> Result<H256, AttestError> {
        self.tally.last_transaction = None;
        loop {
            let gas_limit = self.gas_limit(&call).await?;
            self.submit(purpose, call.clone(), gas_limit, &[]).await?;
            self.finish_pending().await?;
            if let Some(hash) = self.tally.last_transaction {
                return Ok(hash);
            }
        }
    }

    async fn watch(&mut self, most_pending: usize) -> Result<(), AttestError> {
        let timeout = self.attester.config.timeout;
        let (mut last, mut since, mut pause) = (Backlog::Clear, Instant::now(), SHORTEST_PAUSE);
        loop {
            let backlog = match self.look().await? {
                Backlog::Clear => return Ok(()),
                Backlog::Shallow { batches, .. } if batches <= most_pending => return Ok(()),
                backlog => backlog,
            };
            if backlog != last {
                (last, since) = (backlog, Instant::now());
            } else if since.elapsed() >= timeout {
                return Err(AttestError::TimedOut {
                    seconds: timeout.as_secs_f32(),
                    waiting_for: backlog.describe(),
                });
            }
            let done = self.tally.pages as u64;
            match self.expected {
                0 => (self.progress)("Waiting for the chain", 0, 0),
                expected => (self.progress)("Attesting", done, expected.max(done)),
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Takes every step that the chain allows now.
    async fn look(&mut self) -> Result<Backlog, AttestError> {
        if let Some(block) = self.undo_reorgs().await? {
            return Ok(Backlog::NodeBehind { block });
        }
        let pending = batches::pending(&mut self.conn).await?;
        let config = &self.attester.config;
        for (finished, batch) in pending.iter().enumerate() {
            let Transaction { chain_id, nonce, .. } = batch.newest.signed.transaction;
            if chain_id != config.chain.chain_id() {
                return Err(AttestError::PendingElsewhere(chain_id));
            }
            let (wallet, hashes) =
                (batch.attester, Vec::from_iter(batch.attempts().map(|one| one.signed.hash)));
            let depth = match self
                .node
                .ask(move |eas| NonceStatus::read(&eas.rpc, wallet, nonce, &hashes))
                .await?
            {
                NonceStatus::Mined { receipt, depth } if depth.reaches(config.depth) => {
                    self.publish(batch, &receipt).await?;
                    continue;
                }
                NonceStatus::Lost { depth } if depth.reaches(config.depth) => {
                    tracing::warn!(nonce, "another transaction took nonce {nonce}; signing its batch again");
                    batches::abandon(&mut self.conn, batch.id).await?;
                    continue;
                }
                NonceStatus::Mined { depth, .. } | NonceStatus::Lost { depth } => Some(depth),
                NonceStatus::Unused | NonceStatus::Unclear => None,
            };
            let waiting = &pending[finished..];
            let next = self.node.ask(move |eas| eas.rpc.nonce(wallet, BlockNumber::Latest)).await?;
            let unmined = |batch: &&Batch| batch.attester == wallet && batch.nonce() >= next;
            let Some(batch) = waiting.iter().find(unmined) else {
                self.last_sent = None;
                return Ok(Backlog::Shallow { batches: waiting.len(), depth });
            };
            self.push(batch).await?;
            return Ok(Backlog::Unmined { nonce: batch.nonce(), next });
        }
        self.last_sent = None;
        Ok(Backlog::Clear)
    }

    /// Reopens confirmed batches whose blocks have left the chain. Returns a block that the node has yet to reach.
    async fn undo_reorgs(&mut self) -> Result<Option<u64>, AttestError> {
        // Each block vouches for those before it, so the walk stops at the first that still stands.
        while let Some(landing) =
            batches::last_landing(&mut self.conn, self.attester.config.chain.chain_id()).await?
        {
            let number = landing.block_number;
            match self.node.ask(move |eas| eas.rpc.block(number)).await? {
                None => return Ok(Some(number)),
                Some(block) if block.hash == landing.block_hash => break,
                Some(_) => {
                    tracing::warn!(
                        block = number,
                        "block {number} was replaced; its UIDs are taken back until mined again"
                    );
                    batches::reopen(&mut self.conn, landing.batch_id).await?;
                }
            }
        }
        Ok(None)
    }

    /// Gets an unmined batch to the node: its newest bytes if they are due, or a new attempt for the next look.
    async fn push(&mut self, batch: &Batch) -> Result<(), AttestError> {
        let (config, signed) = (&self.attester.config, batch.newest.signed.clone());
        let patience = config.timeout / BIDS_PER_TIMEOUT;
        // Under another key we can still resend the bytes, but not sign new ones.
        let ours = batch.attester == self.attester.key.address();
        if let Some((_, sent_at)) = self.last_sent.filter(|(hash, _)| *hash == signed.hash) {
            if sent_at.elapsed() < patience {
                return Ok(());
            }
            let market = self.node.ask(|eas| Market::read(&eas.rpc)).await?;
            if let Some(fees) = market.outbid(signed.transaction.fees, config.fee_ceiling).filter(|_| ours) {
                return self
                    .retry(batch, Transaction { fees, ..signed.transaction }, batch.newest.pages)
                    .await;
            }
        }
        match self.node.ask(move |eas| signed.send(&eas.rpc)).await? {
            Delivery::Watch => {
                self.last_sent = Some((batch.newest.signed.hash, Instant::now()));
                Ok(())
            }
            Delivery::TooLarge(_) if ours && batch.purpose == Purpose::Pages && batch.newest.pages > 1 => {
                let mut claims = attestations::claims_in(&mut self.conn, batch.id).await?;
                claims.truncate(batch.newest.pages);
                let half = self.halve(&claims);
                let (call, gas_limit, pages) = self.fit(half).await?;
                let smaller = Transaction { call, gas_limit, ..batch.newest.signed.transaction.clone() };
                self.retry(batch, smaller, pages).await
            }
            Delivery::TooLarge(refusal) => Err(refusal.into()),
        }
    }

    async fn retry(
        &mut self,
        batch: &Batch,
        transaction: Transaction,
        pages: usize,
    ) -> Result<(), AttestError> {
        let signed = self.sign(transaction).await?;
        let journal = async |conn: &mut Conn| batches::add_attempt(conn, batch.id, &signed, pages).await;
        Ok(self.conn.transaction(journal).await?)
    }

    async fn publish(&mut self, batch: &Batch, receipt: &TransactionReceipt) -> Result<(), AttestError> {
        let hash = receipt.transaction_hash;
        if !receipt.succeeded() {
            batches::abandon(&mut self.conn, batch.id).await?;
            return Err(AttestError::Reverted(hash));
        }
        let uids = self.uids(batch, receipt)?;
        self.conn.transaction(async |conn| batches::confirm(conn, batch, receipt, &uids).await).await?;
        match batch.purpose {
            Purpose::Texts => self.tally.texts += uids.len(),
            _ => self.tally.pages += uids.len(),
        }
        self.tally.batches += usize::from(!uids.is_empty());
        self.tally.schemas += usize::from(batch.purpose == Purpose::Schema);
        self.tally.last_transaction = Some(hash);
        self.tally.gas += receipt.gas_used;
        self.tally.cost += receipt.cost();
        Ok(())
    }

    /// The UID of each snapshot that the mined attempt covered, from its logs.
    fn uids(&self, batch: &Batch, receipt: &TransactionReceipt) -> Result<Vec<H256>, AttestError> {
        let hash = receipt.transaction_hash;
        let pages = batch.attempts().find(|one| one.signed.hash == hash).unwrap_or(&batch.newest).pages;
        let (schema, expected, pages_each) = match batch.purpose {
            Purpose::Pages => (Schema::PAGE, pages, 1),
            Purpose::Root | Purpose::Texts => (Schema::ROOT, 1, pages),
            Purpose::Revocation(_) | Purpose::Schema => return Ok(Vec::new()),
        };
        let uids = self.node.eas.uids(receipt, batch.attester, schema);
        if uids.len() != expected {
            return Err(AttestError::WrongLogs { hash, found: uids.len(), expected });
        }
        Ok(uids.repeat(pages_each))
    }
}
