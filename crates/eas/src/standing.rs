//! What became of a nonce that several signed transactions compete for.

use ethers_core::types::{Address, H256};

use crate::{
    Rpc, RpcError,
    rpc::{Block, TransactionReceipt},
};

/// Where one nonce stands on the node's current chain. `depth` counts the blocks after the one that used it.
#[derive(Debug)]
pub enum Standing {
    /// Not used yet.
    Open,
    /// Used by one of our transactions.
    Mined { receipt: TransactionReceipt, depth: u64 },
    /// Used by a transaction that is not ours, so none of ours can ever run.
    Lost { depth: u64 },
    /// The node's answers do not fit together, as in a reorg or behind a load balancer. Ask again.
    Unclear,
}

impl Standing {
    /// Looks for `hashes`, which are all the transactions that `sender` signed with `nonce`.
    pub fn read(rpc: &Rpc, sender: Address, nonce: u64, hashes: &[H256]) -> Result<Self, RpcError> {
        let Block { number: head, hash: head_hash, .. } = rpc.latest_block()?;
        if rpc.nonce(sender, head)? <= nonce {
            return Ok(Self::Open);
        }
        for &hash in hashes {
            let Some(receipt) = rpc.receipt(hash)? else { continue };
            // A UID depends on its block, so a receipt from a block that has been replaced holds wrong ones.
            let current =
                rpc.block(receipt.block_number)?.is_some_and(|block| block.hash == receipt.block_hash);
            if let (true, Some(depth)) = (current, head.checked_sub(receipt.block_number)) {
                return Ok(Self::Mined { receipt, depth });
            }
        }
        // A missing receipt proves nothing: the node may only be slow to index it. The block itself does.
        let used_in = first_block(head, |block| Ok(rpc.nonce(sender, block)? > nonce))?;
        let without_ours = |block: Block| !hashes.iter().any(|hash| block.transactions.contains(hash));
        let lost = rpc.block(used_in)?.is_some_and(without_ours);
        let no_reorg_meanwhile = rpc.block(head)?.is_some_and(|block| block.hash == head_hash);
        Ok(if lost && no_reorg_meanwhile { Self::Lost { depth: head - used_in } } else { Self::Unclear })
    }
}

/// The first block for which `reached` holds, given that it does at `head`. The search starts from the head,
/// because many nodes keep only recent state.
fn first_block(head: u64, reached: impl Fn(u64) -> Result<bool, RpcError>) -> Result<u64, RpcError> {
    let (mut first, mut step) = (head, 1);
    while step <= first && reached(first - step)? {
        first -= step;
        step *= 2;
    }
    while step > 1 {
        step /= 2;
        if step <= first && reached(first - step)? {
            first -= step;
        }
    }
    Ok(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_block_is_found_wherever_it_is() {
        for head in 0..70 {
            for first in 0..=head {
                assert_eq!(first_block(head, |block| Ok(block >= first)).unwrap(), first);
            }
        }
    }
}
