//! What attesting costs in gas, and how many pages fit in a transaction.
//!
//! These figures were measured on EAS 1.4.0. They fill batches and price dry runs; what is signed is sized by the node.

use ethers_core::types::U256;

use crate::Claim;

/// The most gas that Base lets one transaction use (EIP-7825).
pub const TRANSACTION_CAP: u64 = 1 << 24;
/// Attesting one Merkle root.
pub const ROOT: u64 = 183_000;
/// Registering a schema, at most.
pub const REGISTRATION: u64 = 200_000;

const EMPTY_BATCH: u64 = 46_000;
const PAGE: u64 = 120_300;
const WORD_OF_DATA: u64 = 22_800;

/// Attesting these claims one by one in a single transaction.
pub fn batch<'a>(claims: impl IntoIterator<Item = &'a Claim>) -> u64 {
    EMPTY_BATCH + claims.into_iter().map(page).sum::<u64>()
}

fn page(claim: &Claim) -> u64 {
    // Six head words, and a length word for each of the two strings.
    let words = 8 + claim.url.len().div_ceil(32) + claim.protocol.len().div_ceil(32);
    PAGE + WORD_OF_DATA * words as u64
}

/// The gas limit to sign for an estimate: a little more, since the state may move before the call is mined.
pub fn limit_for(estimate: u64) -> u64 {
    estimate.saturating_add(estimate / 20)
}

/// The cap that these claims just fit under.
pub fn room_for<'a>(claims: impl IntoIterator<Item = &'a Claim>) -> u64 {
    room(batch(claims))
}

/// How many of the first claims fit under `cap` in one transaction. One claim always does.
pub fn fitting<'a>(claims: impl Iterator<Item = &'a Claim>, cap: u64) -> usize {
    let mut gas = EMPTY_BATCH;
    let fitting = claims.take_while(|claim| {
        gas += page(claim);
        room(gas) <= cap
    });
    fitting.count().max(1)
}

/// Nodes estimate a few percent high, so the margin is left twice.
fn room(gas: u64) -> u64 {
    limit_for(limit_for(gas))
}

/// Wei as a decimal number of ether.
pub fn ether(wei: U256) -> String {
    decimal(wei, 18)
}

/// Wei as a decimal number of gwei.
pub fn gwei(wei: u64) -> String {
    decimal(wei.into(), 9)
}

fn decimal(amount: U256, places: u32) -> String {
    let text = ethers_core::utils::format_units(amount, places).expect("fewer places than a U256 has digits");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_urls_make_smaller_batches() {
        let fit =
            |url_bytes| fitting(vec![Claim::example(&"u".repeat(url_bytes)); 100].iter(), TRANSACTION_CAP);
        assert_eq!([fit(60), fit(1000)], [40, 14]);
        assert_eq!(fitting([Claim::example("u")].iter(), 1), 1);
    }

    #[test]
    fn amounts_are_shown_without_trailing_zeroes() {
        assert_eq!([gwei(6_000_000), gwei(10_000_000_000), ether(0.into())], ["0.006", "10", "0"]);
    }
}
