//! What became of a nonce that several signed transactions compete for.

use ethers_core::types::{Address, H256};

use crate::{
    blocks::{Depth, first_block},
    rpc::{Rpc, RpcError, TransactionReceipt},
};

/// The status of one nonce on the node's current chain. `depth` is that of the block that used it.
#[derive(Debug)]
pub enum NonceStatus {
    Unused,
    /// Used by one of our transactions.
    Mined {
        receipt: TransactionReceipt,
        depth: Depth,
    },
    /// Used by a transaction that is not ours, so none of ours can ever run.
    Lost {
        depth: Depth,
    },
    /// The node's answers do not fit together, as in a reorg or behind a load balancer. Ask again.
    Unclear,
}

impl NonceStatus {
    /// Looks for `hashes`, which are all the transactions that `sender` signed with `nonce`.
    pub fn read(rpc: &Rpc, sender: Address, nonce: u64, hashes: &[H256]) -> Result<Self, RpcError> {
        let head = rpc.latest_block()?;
        let is_used = |block: u64| rpc.nonce(sender, block).map(|count| count > nonce);
        if !is_used(head.number)? {
            return Ok(Self::Unused);
        }
        for &hash in hashes {
            let Some(receipt) = rpc.receipt(hash)? else { continue };
            if let Some(depth) = receipt.depth(rpc, &head)? {
                return Ok(Self::Mined { receipt, depth });
            }
        }
        // That ours cannot be found proves nothing: a node may count a transaction before it shows its block or its
        // receipt. Signing again would then attest twice, so only the sight of the other transaction will do.
        let used_in = first_block(head.number, is_used)?;
        if rpc.transaction_in(used_in, sender, nonce)?.is_none_or(|hash| hashes.contains(&hash)) {
            return Ok(Self::Unclear);
        }
        let depth = rpc.block(used_in)?.and_then(|block| Depth::of(&block, &head));
        Ok(depth.map_or(Self::Unclear, |depth| Self::Lost { depth }))
    }
}
