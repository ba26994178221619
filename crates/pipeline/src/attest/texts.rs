//! Puts the text of snapshots under one root, which is what proves their passages.

use std::collections::HashMap;

use wuzzy_eas::{H256, Schema, merkle::Leaf};
use wuzzy_store::{
    batches::Purpose,
    text_trees::{self, Waiting},
};

use super::{error::AttestError, sender::Sender};

/// Under one root. It bounds the memory that their proofs take.
pub(super) const MOST_TEXTS: usize = 1 << 17;
/// How much markdown is hashed and stored in one step.
const BYTES_PER_STEP: usize = 2 << 20;

/// Sends the root of the texts that are waiting, and returns whether there were any.
pub(super) async fn send(sender: &mut Sender<'_>) -> Result<bool, AttestError> {
    let (chain, wallet) = (sender.attester.config.chain, sender.attester.key.address());
    let waiting = text_trees::waiting(&mut sender.conn, chain, wallet, MOST_TEXTS as i64).await?;
    if waiting.is_empty() {
        return Ok(false);
    }
    // An operator who has only ever needed the page schema still gets receipts.
    if !sender.node.ask(|eas| eas.is_registered(Schema::ROOT)).await? {
        tracing::warn!(
            "passages get no proofs: {}",
            AttestError::SchemaMissing { schema: Schema::ROOT, chain }
        );
        return Ok(false);
    }
    let built = build_missing_trees(sender, &waiting).await?;
    // Any page may turn private later, so every leaf is salted.
    let leaf = |page: &Waiting| {
        let root = page.root.or_else(|| built.get(&page.snapshot_id).copied())?;
        let (hash, salt) = (page.claim.text_leaf(page.page_bytes, root), Some(H256(rand::random())));
        Some((page.snapshot_id, Leaf { hash, salt }))
    };
    sender.submit_root(Purpose::Texts, waiting.iter().filter_map(leaf).collect()).await?;
    sender.wait_for_room().await?;
    Ok(true)
}

async fn build_missing_trees(
    sender: &mut Sender<'_>,
    waiting: &[Waiting],
) -> Result<HashMap<i64, H256>, AttestError> {
    let missing = Vec::from_iter(waiting.iter().filter(|page| page.root.is_none()));
    let (mut roots, mut step, mut bytes) = (HashMap::new(), Vec::new(), 0);
    for (done, page) in (1..).zip(&missing) {
        step.push(page.snapshot_id);
        bytes += page.page_bytes as usize;
        if bytes >= BYTES_PER_STEP || done == missing.len() {
            roots.extend(text_trees::build(&mut sender.conn, &step).await?);
            (step, bytes) = (Vec::new(), 0);
            (sender.progress)("Hashing text", done as u64, missing.len() as u64);
        }
    }
    Ok(roots)
}
