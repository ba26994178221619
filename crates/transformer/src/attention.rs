//! Multi-head self-attention, in floats.

use std::ops::Range;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::Softmax;

use crate::WIDTH;

pub(crate) const HEAD_WIDTH: usize = 32;
/// Tokens attend this many at a time, so that their scores stay in the processor's cache.
const BLOCK: usize = 128;

/// What each of the first `wanted` tokens gathers from the tokens at most `reach` places from it.
///
/// A row of `projected` is a token's query, key and value, side by side.
pub(crate) fn attend(projected: &[f32], wanted: usize, reach: Option<usize>) -> Vec<f32> {
    let tokens = projected.len() / (3 * WIDTH);
    let projected = NdTensorView::from_data([tokens, 3 * WIDTH], projected);
    let reach = reach.unwrap_or(tokens);
    let in_reach = |of: Range<usize>| of.start.saturating_sub(reach)..tokens.min(of.end + reach);

    let mut output = vec![0.0; wanted * WIDTH];
    let (mut scores, mut gathered) = (Vec::new(), Vec::new());
    for head in (0..WIDTH).step_by(HEAD_WIDTH) {
        let part = |number: usize, rows: &Range<usize>| {
            let start = number * WIDTH + head;
            projected.slice((rows.clone(), start..start + HEAD_WIDTH))
        };
        for first in (0..wanted).step_by(BLOCK) {
            let block = first..wanted.min(first + BLOCK);
            let seen = in_reach(block.clone());
            let (queries, keys, values) = (part(0, &block), part(1, &seen), part(2, &seen));

            multiply(queries, keys.transposed(), (HEAD_WIDTH as f32).sqrt().recip(), &mut scores);
            for (token, scores) in block.clone().zip(scores.chunks_exact_mut(seen.len())) {
                let near = in_reach(token..token + 1);
                let (start, end) = (near.start - seen.start, near.end - seen.start);
                scores[..start].fill(0.0);
                Softmax::new_mut(&mut scores[start..end]).dispatch();
                scores[end..].fill(0.0);
            }
            let shares = NdTensorView::from_data([block.len(), seen.len()], scores.as_slice());
            multiply(shares, values, 1.0, &mut gathered);
            for (token, gathered) in block.zip(gathered.chunks_exact(HEAD_WIDTH)) {
                output[token * WIDTH + head..][..HEAD_WIDTH].copy_from_slice(gathered);
            }
        }
    }
    output
}

fn multiply(left: Matrix, right: Matrix, factor: f32, product: &mut Vec<f32>) {
    product.resize(left.size(0) * right.size(1), 0.0);
    let options = GemmOptions { alpha: factor, ..Default::default() };
    GemmExecutor::<f32>::new()
        .gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .expect("the shapes agree");
}
