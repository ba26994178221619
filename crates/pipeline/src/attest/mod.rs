//! The attest stage: puts every snapshot onchain exactly once, whenever the process dies.
//!
//! A public page gets an attestation of its own. Any other goes under a Merkle root, because URLs that appear
//! together onchain would publish a private index. One more root commits to the text of all, and so proves their
//! passages. Every future here may be dropped at any point.

mod attester;
mod error;
mod node;
mod plan;
mod queue;
mod revoke;
mod sender;
mod texts;
mod watch;

pub use attester::{Attester, Options};
pub use error::AttestError;
pub use plan::{Plan, plan};
pub use revoke::{Revocation, RevokeError, revoke};
use serde::Serialize;
use wuzzy_eas::{H256, checksummed, gas, merkle::Leaf};
use wuzzy_net::Progress;
use wuzzy_store::{
    Db,
    attestations::{self, Unattested},
    batches::{Member, Purpose},
};

use self::{
    queue::{Queue, Way},
    sender::Sender,
};

/// What a run confirmed, including what an interrupted run had sent.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Snapshots attested.
    pub documents: usize,
    /// Snapshots whose text was put under a root, earlier ones included.
    pub texts: usize,
    /// Transactions that did either.
    pub batches: usize,
    /// Schemas registered.
    pub registered: usize,
    pub gas_used: u64,
    /// Decimal ether.
    pub cost_eth: String,
    pub chain_id: u64,
    pub attester: String,
}

/// Finishes what is pending, then attests until nothing is queued.
pub async fn run(
    db: &Db,
    attester: &Attester,
    options: Options,
    progress: Progress<'_>,
) -> Result<Report, AttestError> {
    let mut sender = Sender::start(db, attester, options.wait_for_lock, progress).await?;
    sender.finish_pending().await?;
    if options.register {
        register(&mut sender).await?;
    }
    // A batch that loses its nonce, or a crawl running beside us, leaves more queued behind a pass.
    loop {
        let sent = pass(&mut sender, options.merkle).await;
        if sent.is_ok() || sent.as_ref().is_err_and(AttestError::declined_to_spend) {
            sender.finish_pending().await?;
        }
        if !sent? {
            break;
        }
    }
    let tally = sender.tally;
    Ok(Report {
        documents: tally.pages,
        texts: tally.texts,
        batches: tally.batches,
        registered: tally.schemas,
        gas_used: tally.gas,
        cost_eth: gas::ether(tally.cost),
        chain_id: attester.config.chain.chain_id(),
        attester: checksummed(attester.key.address()),
    })
}

async fn register(sender: &mut Sender<'_>) -> Result<(), AttestError> {
    for schema in Way::ALL.map(Way::schema) {
        if !sender.node.ask(move |eas| eas.is_registered(schema)).await? {
            let call = sender.node.ask(move |eas| eas.register(schema)).await?;
            sender.complete(Purpose::Schema, call).await?;
        }
    }
    Ok(())
}

/// Sends all that is queued now, and returns whether there was any.
async fn pass(sender: &mut Sender<'_>, merkle: bool) -> Result<bool, AttestError> {
    let (chain, mut queues) = (sender.attester.config.chain, Vec::new());
    for way in Way::ALL {
        let (queue, schema) = (Queue::new(chain, way, merkle), way.schema());
        if queue.is_empty(&mut sender.conn).await? {
            continue;
        }
        if !sender.node.ask(move |eas| eas.is_registered(schema)).await? {
            return Err(AttestError::SchemaMissing { schema, chain });
        }
        queues.push(queue);
    }
    // Counting reads every snapshot, which an idle worker must not do for a progress bar.
    if !queues.is_empty() {
        let unattested = attestations::counts(&mut sender.conn).await?.unattested;
        sender.expected = sender.tally.pages as u64 + unattested.cast_unsigned();
    }
    // The text goes first, so that a page has proofs from the moment that it has a receipt.
    let sent_texts = texts::send(sender).await?;
    for queue in &mut queues {
        // Each batch is chosen just before it is signed, so that "public" is as fresh as it can be.
        while let pages @ [_, ..] = &queue.next(&mut sender.conn, sender.gas_cap).await?[..] {
            match queue.way {
                Way::UnderRoot => send_root(sender, pages).await?,
                Way::OneByOne => send_pages(sender, pages).await?,
            }
            sender.wait_for_room().await?;
        }
    }
    Ok(sent_texts || !queues.is_empty())
}

async fn send_root(sender: &mut Sender<'_>, pages: &[Unattested]) -> Result<(), AttestError> {
    let leaf = |page: &Unattested| {
        let salt = (!page.public).then(|| H256(rand::random()));
        (page.snapshot_id, Leaf { hash: page.claim.leaf(), salt })
    };
    sender.submit_root(Purpose::Root, pages.iter().map(leaf).collect()).await
}

/// Sends as many of the pages as the node accepts in one transaction. The next pass takes the rest.
async fn send_pages(sender: &mut Sender<'_>, pages: &[Unattested]) -> Result<(), AttestError> {
    let claims: Vec<_> = pages.iter().map(|page| page.claim.clone()).collect();
    let (call, gas_limit, fitting) = sender.fit(&claims).await?;
    let member = |page: &Unattested| Member { snapshot_id: page.snapshot_id, merkle_proof: None };
    sender
        .submit(Purpose::Pages, call, gas_limit, &pages[..fitting].iter().map(member).collect::<Vec<_>>())
        .await
}
