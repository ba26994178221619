//! A linear layer in 8-bit integers, where a pass spends most of its time.
//!
//! Each output's weights, and each token's inputs, are rounded on a scale of their own. Their products are summed
//! exactly, by the processor's dot-product instructions where it has them, and scaled back to floats.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use crate::LoadError;
use crate::simd::{extend, fill};
use crate::weights::Weights;

thread_local! {
    /// Choosing the kernel asks the processor what it can do, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub(crate) struct Linear {
    weights: PackedBMatrix<i8>,
    /// For each output, what 1 in its rounded weights stands for.
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Loads one layer, or several that read the same input, whose outputs then lie side by side.
    pub fn load(layers: &[Weights]) -> Result<Self, LoadError> {
        // x86 processors without VNNI add pairs of products in 16 bits, which only 7-bit weights cannot overflow.
        let largest = if GEMM.with(GemmExecutor::may_saturate) { 63.0 } else { 127.0 };
        let (mut rounded, mut steps, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for layer in layers {
            let (weights, inputs) = layer.matrix("weight")?;
            for output in weights.chunks_exact(inputs) {
                let (least, most) = MinMax::new(output).dispatch();
                let step = (most.max(-least) / largest).max(f32::MIN_POSITIVE);
                round(output, step, 128, &mut rounded);
                steps.push(step);
            }
            if layer.has("bias") {
                bias.extend(layer.vector("bias")?);
            }
            bias.resize(steps.len(), 0.0);
        }
        let signed: Vec<i8> =
            rounded.into_iter().map(|weight| weight.wrapping_sub(128).cast_signed()).collect();
        let matrix = NdTensorView::from_data([steps.len(), signed.len() / steps.len()], signed.as_slice());
        Ok(Self { weights: GEMM.with(|gemm| gemm.prepack_b(matrix.transposed())), steps, bias })
    }

    pub fn outputs(&self) -> usize {
        self.steps.len()
    }

    /// Takes a row of inputs for each token, and gives a row of outputs for each.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = Vec::with_capacity(input.len() / self.weights.rows() * self.outputs());
        self.for_each_row(input, |row| output.extend_from_slice(row));
        output
    }

    /// The same, handing over each row of outputs while it is still in the processor's cache.
    pub fn for_each_row(&self, input: &[f32], mut take: impl FnMut(&mut [f32])) {
        let inputs = self.weights.rows();
        let tokens = input.len() / inputs;
        let mut rounded = Vec::with_capacity(input.len());
        let (mut token_steps, mut zeros) = (Vec::with_capacity(tokens), Vec::with_capacity(tokens));
        for token in input.chunks_exact(inputs) {
            let (least, most) = MinMax::new(token).dispatch();
            let step = ((most.max(0.0) - least.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (-least / step).round() as u8;
            round(token, step, zero, &mut rounded);
            token_steps.push(step);
            zeros.push(zero);
        }

        let size = tokens * self.outputs();
        let mut room = Vec::with_capacity(size);
        let room = &mut room.spare_capacity_mut()[..size];
        let rounded = GemmInputA::Unpacked(NdTensorView::from_data([tokens, inputs], rounded.as_slice()));
        let options =
            GemmUninitOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..Default::default() };
        let sums =
            GEMM.with(|gemm| gemm.gemm_uninit(room, rounded, GemmInputB::Packed(&self.weights), options));
        let sums = sums.expect("the shapes agree");

        let mut row = vec![0.0; self.outputs()];
        for (sums, token_step) in sums.chunks_exact(self.outputs()).zip(token_steps) {
            let each = sums.iter().zip(&self.steps).zip(&self.bias);
            fill(&mut row, each.map(move |((&sum, step), bias)| sum as f32 * token_step * step + bias));
            take(&mut row);
        }
    }
}

/// Appends `round(value / step) + zero` for each value.
fn round(values: &[f32], step: f32, zero: u8, rounded: &mut Vec<u8>) {
    // Floats from 2^23 up are whole numbers, so this sum rounds the value and leaves it in the lowest byte.
    // Unlike `round` and `as u8`, it compiles to vector instructions.
    const WHOLE: f32 = (1 << 23) as f32;
    let (scale, zero) = (step.recip(), f32::from(zero));
    extend(
        rounded,
        values.iter().map(move |value| ((value * scale + zero).clamp(0.0, 255.0) + WHOLE).to_bits() as u8),
    );
}
