//! The limits past which a page is refused. Below them, time and memory are linear in its size.

/// The largest body that is canonicalized.
pub const MAX_BODY_BYTES: usize = 32 << 20;

/// The deepest nesting of elements. Browsers flatten a page at 512 levels, and the JavaScript
/// procedure overflows its stack before 2,000.
pub const MAX_DEPTH: usize = 4096;

/// The most elements and runs of text in one page.
pub const MAX_NODES: usize = 5_000_000;
