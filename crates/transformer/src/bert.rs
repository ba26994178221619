//! BERT, in the shape of the MiniLM-L6 models.

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use safetensors::SafeTensors;

use crate::attention::attend;
use crate::linear::Linear;
use crate::norm::Norm;
use crate::weights::{Table, Weights};
use crate::{LoadError, WIDTH, add};

const LAYERS: usize = 6;
const EPSILON: f32 = 1e-12;

/// An encoder that reads up to 512 tokens.
pub struct Bert {
    words: Table,
    positions: Table,
    segments: Table,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    /// Loads the bytes of a `model.safetensors`.
    pub fn load(file: &[u8]) -> Result<Self, LoadError> {
        Self::from_weights(&Weights::new(&SafeTensors::deserialize(file)?))
    }

    fn from_weights(weights: &Weights) -> Result<Self, LoadError> {
        let embeddings = weights.under("embeddings");
        let layer = |number| Layer::load(&weights.under(&format!("encoder.layer.{number}")));
        Ok(Self {
            words: embeddings.table("word_embeddings.weight")?,
            positions: embeddings.table("position_embeddings.weight")?,
            segments: embeddings.table("token_type_embeddings.weight")?,
            norm: Norm::load(&embeddings.under("LayerNorm"), EPSILON)?,
            layers: (0..LAYERS).map(layer).collect::<Result<_, _>>()?,
        })
    }

    /// The sum of the tokens' final states, which points the same way as their mean.
    pub fn summed_states(&self, tokens: &[u32]) -> Vec<f32> {
        let mut sum = vec![0.0; WIDTH];
        self.states(&[tokens], tokens.len()).chunks_exact(WIDTH).for_each(|state| add(&mut sum, state));
        sum
    }

    /// The final states of the first `wanted` tokens of one text, or of a pair.
    fn states(&self, segments: &[&[u32]], wanted: usize) -> Vec<f32> {
        let mut states = Vec::new();
        for (number, tokens) in segments.iter().enumerate() {
            let segment = self.segments.row(number);
            for &token in *tokens {
                let mut state = self.words.row(token as usize);
                add(&mut state, &self.positions.row(states.len() / WIDTH));
                add(&mut state, &segment);
                states.extend(state);
            }
        }
        let tokens = states.len() / WIDTH;
        self.layers.iter().zip(1..).fold(self.norm.apply(states), |states, (layer, number)| {
            layer.apply(&states, if number == LAYERS { wanted } else { tokens })
        })
    }
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

impl Layer {
    fn load(weights: &Weights) -> Result<Self, LoadError> {
        let attention = weights.under("attention.self");
        Ok(Self {
            query_key_value: Linear::load(&["query", "key", "value"].map(|name| attention.under(name)))?,
            attention_output: Linear::load(&[weights.under("attention.output.dense")])?,
            attention_norm: Norm::load(&weights.under("attention.output.LayerNorm"), EPSILON)?,
            expand: Linear::load(&[weights.under("intermediate.dense")])?,
            contract: Linear::load(&[weights.under("output.dense")])?,
            output_norm: Norm::load(&weights.under("output.LayerNorm"), EPSILON)?,
        })
    }

    /// The next states of the first `wanted` tokens.
    fn apply(&self, states: &[f32], wanted: usize) -> Vec<f32> {
        let gathered = attend(&self.query_key_value.apply(states), wanted, None);
        let mut attended = self.attention_output.apply(&gathered);
        add(&mut attended, states);
        let attended = self.attention_norm.apply(attended);

        let mut expanded = self.expand.apply(&attended);
        Gelu {}.map_mut(&mut expanded);
        let mut output = self.contract.apply(&expanded);
        add(&mut output, &attended);
        self.output_norm.apply(output)
    }
}

/// A [`Bert`] that gives a pair of texts one score.
pub struct CrossEncoder {
    bert: Bert,
    pooler: Linear,
    classifier: Linear,
}

impl CrossEncoder {
    /// Loads the bytes of a `model.safetensors`.
    pub fn load(file: &[u8]) -> Result<Self, LoadError> {
        let file = SafeTensors::deserialize(file)?;
        let weights = Weights::new(&file);
        Ok(Self {
            bert: Bert::from_weights(&weights.under("bert"))?,
            pooler: Linear::load(&[weights.under("bert.pooler.dense")])?,
            classifier: Linear::load(&[weights.under("classifier")])?,
        })
    }

    /// The logit of a pair of up to 512 tokens in all, separators included.
    pub fn score(&self, first: &[u32], second: &[u32]) -> f32 {
        let mut pooled = self.pooler.apply(&self.bert.states(&[first, second], 1));
        pooled.iter_mut().for_each(|value| *value = value.tanh());
        self.classifier.apply(&pooled)[0]
    }
}
