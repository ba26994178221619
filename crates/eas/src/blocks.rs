//! Blocks, how deep they lie, and finding the block in which something began.

use ethers_core::types::{H256, U64};
use serde::{Deserialize, Deserializer};

/// A block's header.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    #[serde(deserialize_with = "quantity")]
    pub number: u64,
    pub hash: H256,
    /// Unix seconds.
    #[serde(deserialize_with = "quantity")]
    pub timestamp: u64,
    /// Wei.
    #[serde(default, deserialize_with = "quantity")]
    pub base_fee_per_gas: u64,
}

/// Reads a JSON-RPC number, which is hex in a string.
pub(crate) fn quantity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(Option::<U64>::deserialize(deserializer)?.unwrap_or_default().as_u64())
}

/// How far the chain has moved on since a block. The deeper it lies, the less likely a reorg is to replace it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Depth {
    pub blocks: u64,
    /// By the chain's own clock, which stands still when the chain does.
    pub seconds: u64,
}

impl Depth {
    /// The depth of `block` below `head`. `None` if it is the newer of the two.
    pub fn of(block: &Block, head: &Block) -> Option<Self> {
        let blocks = head.number.checked_sub(block.number)?;
        Some(Self { blocks, seconds: head.timestamp.saturating_sub(block.timestamp) })
    }

    /// Whether this is at least `required`, in blocks and in time.
    pub fn reaches(self, required: Self) -> bool {
        self.blocks >= required.blocks && self.seconds >= required.seconds
    }
}

/// The first block for which `reached` holds, given that it does at `head`. The search starts from the head,
/// because many nodes keep only recent state.
pub fn first_block<E>(head: u64, reached: impl Fn(u64) -> Result<bool, E>) -> Result<u64, E> {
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
                assert_eq!(first_block(head, |block| Ok::<_, ()>(block >= first)), Ok(first));
            }
        }
    }
}
