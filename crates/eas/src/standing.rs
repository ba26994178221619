//! What became of a nonce that several signed transactions compete for.

use ethers_core::types::{Address, H256};

use crate::{Rpc, RpcError, rpc::TransactionReceipt};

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
        let head = rpc.latest_block()?.number;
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
        // That ours cannot be found proves nothing: a node may count a transaction before it shows its block or its
        // receipt. Signing again would then attest twice, so only the sight of the other transaction will do.
        let used_in = first_block(head, |block| Ok(rpc.nonce(sender, block)? > nonce))?;
        let rival = rpc.transaction_in(used_in, sender, nonce)?.filter(|hash| !hashes.contains(hash));
        Ok(rival.map_or(Self::Unclear, |_| Self::Lost { depth: head - used_in }))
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
