//! Searching bytes by a test that `memchr` cannot express.

/// The offset of the first byte that passes `test`, which must be a few comparisons: whole blocks are
/// tested without branching, so that the compiler uses vector instructions.
#[inline]
pub fn position(bytes: &[u8], test: impl Fn(u8) -> bool) -> Option<usize> {
    let (blocks, _) = bytes.as_chunks::<16>();
    let clean = |block: &&[u8; 16]| block.iter().fold(0, |found, &byte| found | u8::from(test(byte))) == 0;
    let skipped = 16 * blocks.iter().take_while(clean).count();
    bytes[skipped..].iter().position(|&byte| test(byte)).map(|at| skipped + at)
}
