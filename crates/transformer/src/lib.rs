//! What does a transformer make of some tokens?
//!
//! The forward passes of two encoders, [`Bert`] and [`ModernBert`], on rten's matrix and vector kernels. They read
//! their makers' safetensors files, and follow the classes of the same names in Hugging Face's `transformers`.
//!
//! A pass takes one text, with no padding, so its result never depends on other texts. Its states are one flat
//! `f32` matrix with a row for each token. Run passes inside [`on_each_core`].

mod attention;
mod bert;
mod cores;
mod linear;
mod modern_bert;
mod norm;
mod simd;
mod weights;

pub use bert::{Bert, CrossEncoder};
pub use cores::{cores, on_each_core};
pub use modern_bert::ModernBert;
pub use weights::LoadError;

/// The size of a token's state, in every model that Wuzzy runs.
pub const WIDTH: usize = 384;

/// Adds `other` to `sum`, as far as the shorter of them goes.
fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}
