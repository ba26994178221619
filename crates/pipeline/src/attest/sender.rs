//! Signs transactions and writes them to the journal. [`super::watch`] sends them from there, so a transaction that
//! a node has seen is always one that the next run knows of.

use std::time::{Duration, Instant};

use wuzzy_eas::{
    Call, Claim, Eas, H256, Market, RpcError, Schema, SignedTransaction, Transaction, U256, gas,
    merkle::{Leaf, Tree},
    rpc::BlockNumber,
};
use wuzzy_net::Progress;
use wuzzy_store::{
    AsyncConnection, Conn, Db,
    batches::{self, Member, Purpose},
};

use super::{attester::Attester, error::AttestError, node::Node};

const LOOK_AT_LOCK_EVERY: Duration = Duration::from_millis(250);

/// What has been confirmed so far.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub pages: usize,
    pub texts: usize,
    pub batches: usize,
    pub schemas: usize,
    pub last_transaction: Option<H256>,
    pub gas: u64,
    pub cost: U256,
}

/// The one attester of a store, for as long as it lives.
pub(super) struct Sender<'a> {
    /// Holds the attester's lock. All writes use it, so none is made once the lock is lost.
    pub conn: Conn,
    pub node: Node,
    pub attester: &'a Attester,
    pub progress: Progress<'a>,
    /// How many snapshots the progress bar counts up to.
    pub expected: u64,
    /// Base's cap, or less once this node has refused a batch.
    pub gas_cap: u64,
    pub last_sent: Option<(H256, Instant)>,
    pub tally: Tally,
}

impl<'a> Sender<'a> {
    pub async fn start(
        db: &Db,
        attester: &'a Attester,
        wait_for_lock: bool,
        progress: Progress<'a>,
    ) -> Result<Self, AttestError> {
        let node = Node::connect(&attester.config).await?;
        let mut conn = db.dedicated().await?;
        while !batches::try_lock(&mut conn).await? {
            if !wait_for_lock {
                return Err(AttestError::Busy);
            }
            progress("Waiting for another attester to finish", 0, 0);
            tokio::time::sleep(LOOK_AT_LOCK_EVERY).await;
        }
        let (gas_cap, tally) = (gas::TRANSACTION_CAP, Tally::default());
        Ok(Self { conn, node, attester, progress, expected: 0, gas_cap, last_sent: None, tally })
    }

    /// The gas limit for a call, by the node's estimate.
    pub async fn gas_limit(&mut self, call: &Call) -> Result<u64, AttestError> {
        let (from, call) = (self.attester.key.address(), call.clone());
        let estimate = self.node.ask(move |eas| eas.rpc.estimate_gas(from, call.to, &call.data)).await?;
        let limit = gas::limit_for(estimate);
        if limit <= gas::TRANSACTION_CAP { Ok(limit) } else { Err(AttestError::OverGasCap(estimate)) }
    }

    /// The call and gas limit for the first claims, and their number, which is halved while the node refuses them.
    pub async fn fit(&mut self, mut claims: &[Claim]) -> Result<(Call, u64, usize), AttestError> {
        loop {
            let call = self.node.eas.attest(Schema::PAGE, claims.iter().map(Claim::encode));
            match self.gas_limit(&call).await {
                Err(AttestError::OverGasCap(_) | AttestError::Rpc(RpcError::Refused { .. }))
                    if claims.len() > 1 =>
                {
                    claims = self.halve(claims);
                }
                outcome => return Ok((call, outcome?, claims.len())),
            }
        }
    }

    /// The first half of a refused batch. Later batches are kept as small.
    pub fn halve<'c>(&mut self, claims: &'c [Claim]) -> &'c [Claim] {
        let half = &claims[..claims.len() / 2];
        self.gas_cap = self.gas_cap.min(gas::room_for(half));
        half
    }

    /// Submits the root of these leaves, each with the id of its snapshot.
    pub async fn submit_root(
        &mut self,
        purpose: Purpose,
        leaves: Vec<(i64, Leaf)>,
    ) -> Result<(), AttestError> {
        let (snapshot_ids, leaves): (Vec<_>, Vec<_>) = leaves.into_iter().unzip();
        let Some(tree) = Tree::new(&leaves) else { return Ok(()) };
        let member = |(snapshot_id, proof)| Member { snapshot_id, merkle_proof: Some(proof) };
        let members = Vec::from_iter(snapshot_ids.into_iter().zip(tree.proofs()).map(member));
        let call = self.node.eas.attest(Schema::ROOT, [tree.root().0.to_vec()]);
        let gas_limit = self.gas_limit(&call).await?;
        self.submit(purpose, call, gas_limit, &members).await
    }

    /// Signs a call with the next nonce and journals it, if the fee and the balance allow.
    pub async fn submit(
        &mut self,
        purpose: Purpose,
        call: Call,
        gas_limit: u64,
        members: &[Member],
    ) -> Result<(), AttestError> {
        let Attester { config, key } = self.attester;
        let (wallet, chain_id, ceiling) = (key.address(), config.chain.chain_id(), config.fee_ceiling);
        let market = self.node.ask(|eas| Market::read(&eas.rpc)).await?;
        let fees = market.offer(ceiling).ok_or(AttestError::FeeTooHigh { price: market.price(), ceiling })?;
        // A node may lag behind our own transactions, and only the node knows of any that were sent from elsewhere.
        // Base has no pending state to ask for.
        let by_node = self.node.ask(move |eas| eas.rpc.nonce(wallet, BlockNumber::Latest)).await?;
        let nonce = by_node.max(batches::next_nonce(&mut self.conn, chain_id, wallet).await?);
        let signed = self.sign(Transaction { chain_id, nonce, call, gas_limit, fees }).await?;
        let journal = async |conn: &mut Conn| batches::open(conn, purpose, wallet, &signed, members).await;
        Ok(self.conn.transaction(journal).await?)
    }

    /// Signs a transaction that the wallet can pay for.
    pub async fn sign(&mut self, transaction: Transaction) -> Result<SignedTransaction, AttestError> {
        let (wallet, priced) = (self.attester.key.address(), transaction.clone());
        let funds = move |eas: &Eas| Ok((eas.rpc.balance(wallet)?, priced.highest_cost(&eas.rpc)?));
        match self.node.ask(funds).await? {
            (balance, needed) if balance < needed => {
                Err(AttestError::BalanceTooLow { wallet, balance, needed })
            }
            _ => Ok(self.attester.key.sign(transaction)),
        }
    }
}
