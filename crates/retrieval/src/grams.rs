//! A Bloom filter of a page's wording, which rules out most pages that lack a phrase without their being read.
//!
//! Stored filters depend on the length and the hash of a gram.

/// Long enough to span the gap between two common words. A shorter phrase rules out no page.
const GRAM_BYTES: usize = 6;
/// Leaves about a third of the bits set.
const BITS_PER_BYTE: usize = 2;

/// A hash of every gram of `text`. None is negative.
pub(crate) fn hashes(text: &str) -> impl Iterator<Item = i32> {
    text.as_bytes().windows(GRAM_BYTES).map(|gram| {
        let number = gram.iter().fold(0, |number: u64, &byte| number << 8 | u64::from(byte));
        (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as i32
    })
}

/// The filter, with its bits numbered as Postgres's `get_bit` does.
pub(crate) fn filter(wording: &str) -> Vec<u8> {
    let mut bytes = vec![0; wording.len() * BITS_PER_BYTE / 8 + 1];
    for hash in hashes(wording) {
        let bit = hash as usize % (8 * bytes.len());
        bytes[bit / 8] |= 1 << (bit % 8);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_filters_stay_readable() {
        assert_eq!(hashes("a race").collect::<Vec<_>>(), [1_579_208_769]);
        assert_eq!(hashes("race").count(), 0);
    }
}
