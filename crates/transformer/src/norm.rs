use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::weights::Weights;
use crate::{LoadError, WIDTH};

/// Layer normalisation: gives each token's state mean 0 and variance 1, then a learnt scale and bias.
pub(crate) struct Norm {
    scale: Vec<f32>,
    bias: Option<Vec<f32>>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, epsilon: f32) -> Result<Self, LoadError> {
        let bias = weights.has("bias").then(|| weights.vector("bias")).transpose()?;
        Ok(Self { scale: weights.vector("weight")?, bias, epsilon })
    }

    pub fn apply(&self, mut states: Vec<f32>) -> Vec<f32> {
        for state in states.chunks_exact_mut(WIDTH) {
            let mean = Sum::new(state).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: self.bias.as_deref(),
            };
            Normalize::new_mut(state, options).dispatch();
        }
        states
    }
}
