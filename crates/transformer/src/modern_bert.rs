//! ModernBERT, in the shape of granite-embedding-small-english-r2.

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use safetensors::SafeTensors;

use crate::attention::{HEAD_WIDTH, attend};
use crate::linear::Linear;
use crate::norm::Norm;
use crate::simd::extend;
use crate::weights::{Table, Weights};
use crate::{LoadError, WIDTH, add};

// These are from the model's config.json.
const LAYERS: usize = 12;
const EPSILON: f32 = 1e-5;
/// In every third layer a token attends to the whole text, and in the others to its neighbours.
const GLOBAL_EVERY: usize = 3;
const LOCAL_REACH: usize = 64;
const GLOBAL_THETA: f32 = 80_000.0;
const LOCAL_THETA: f32 = 10_000.0;

/// Tokens pass the MLP this many at a time, so that its wide rows stay in the processor's cache.
const MLP_TOKENS: usize = 64;

/// An encoder that reads up to 8,192 tokens.
pub struct ModernBert {
    words: Table,
    first_norm: Norm,
    layers: Vec<Layer>,
    final_norm: Norm,
}

impl ModernBert {
    /// Loads the bytes of a `model.safetensors`.
    pub fn load(file: &[u8]) -> Result<Self, LoadError> {
        let file = SafeTensors::deserialize(file)?;
        let weights = Weights::new(&file);
        let layer = |number| Layer::load(&weights.under(&format!("layers.{number}")));
        Ok(Self {
            words: weights.table("embeddings.tok_embeddings.weight")?,
            first_norm: Norm::load(&weights.under("embeddings.norm"), EPSILON)?,
            layers: (0..LAYERS).map(layer).collect::<Result<_, _>>()?,
            final_norm: Norm::load(&weights.under("final_norm"), EPSILON)?,
        })
    }

    /// The final state of the first token, which stands for the whole text.
    pub fn first_state(&self, tokens: &[u32]) -> Vec<f32> {
        let global = Span::new(tokens.len(), GLOBAL_THETA, None);
        let local = Span::new(tokens.len(), LOCAL_THETA, Some(LOCAL_REACH));
        let words = tokens.iter().flat_map(|&token| self.words.row(token as usize));
        let mut states = self.first_norm.apply(words.collect());
        let span_of = |number: usize| if number.is_multiple_of(GLOBAL_EVERY) { &global } else { &local };
        for (number, layer) in self.layers.iter().enumerate() {
            // A token matters only while the later layers can still pass its state on to the first.
            let later_reach: usize =
                (number + 1..LAYERS).map(|it| span_of(it).reach.unwrap_or(tokens.len())).sum();
            layer.apply(&mut states, span_of(number), tokens.len().min(1 + later_reach));
        }
        self.final_norm.apply(states)
    }
}

struct Layer {
    /// The first layer has none.
    attention_norm: Option<Norm>,
    query_key_value: Linear,
    attention_output: Linear,
    mlp_norm: Norm,
    expand: Linear,
    contract: Linear,
}

impl Layer {
    fn load(weights: &Weights) -> Result<Self, LoadError> {
        let norm = |name| Norm::load(&weights.under(name), EPSILON);
        let linear = |name| Linear::load(&[weights.under(name)]);
        Ok(Self {
            attention_norm: weights.has("attn_norm.weight").then(|| norm("attn_norm")).transpose()?,
            query_key_value: linear("attn.Wqkv")?,
            attention_output: linear("attn.Wo")?,
            mlp_norm: norm("mlp_norm")?,
            expand: linear("mlp.Wi")?,
            contract: linear("mlp.Wo")?,
        })
    }

    /// Leaves the next states of the first `wanted` tokens.
    fn apply(&self, states: &mut Vec<f32>, span: &Span, wanted: usize) {
        let mut projected = match &self.attention_norm {
            Some(norm) => self.query_key_value.apply(&norm.apply(states.clone())),
            None => self.query_key_value.apply(states),
        };
        span.rotate(&mut projected);
        states.truncate(wanted * WIDTH);
        add(states, &self.attention_output.apply(&attend(&projected, wanted, span.reach)));

        for states in states.chunks_mut(MLP_TOKENS * WIDTH) {
            // GeGLU: the first half of each expanded row, after GELU, is multiplied by the second.
            let mut gated = Vec::with_capacity(MLP_TOKENS * self.expand.outputs() / 2);
            self.expand.for_each_row(&self.mlp_norm.apply(states.to_vec()), |row| {
                let (input, gate) = row.split_at_mut(row.len() / 2);
                Gelu {}.map_mut(input);
                extend(&mut gated, input.iter().zip(gate).map(|(input, gate)| input * *gate));
            });
            add(states, &self.contract.apply(&gated));
        }
    }
}

const HALF_HEAD: usize = HEAD_WIDTH / 2;

/// How far a layer's attention reaches, and its rotary position embedding.
struct Span {
    reach: Option<usize>,
    /// For each position, the sines and the cosines of its angles.
    rotations: Vec<([f32; HALF_HEAD], [f32; HALF_HEAD])>,
}

impl Span {
    fn new(tokens: usize, theta: f32, reach: Option<usize>) -> Self {
        let frequencies: [f32; HALF_HEAD] =
            std::array::from_fn(|pair| theta.powf(-(pair as f32) / HALF_HEAD as f32));
        let rotation = |position: usize| {
            let angles = frequencies.map(|frequency| position as f32 * frequency);
            (angles.map(f32::sin), angles.map(f32::cos))
        };
        Self { reach, rotations: (0..tokens).map(rotation).collect() }
    }

    /// Rotates each head of each token's query and key by the token's position.
    fn rotate(&self, projected: &mut [f32]) {
        for (token, (sines, cosines)) in projected.chunks_exact_mut(3 * WIDTH).zip(&self.rotations) {
            for head in token[..2 * WIDTH].as_chunks_mut::<HEAD_WIDTH>().0 {
                for pair in 0..HALF_HEAD {
                    let (x, y) = (head[pair], head[pair + HALF_HEAD]);
                    head[pair] = x * cosines[pair] - y * sines[pair];
                    head[pair + HALF_HEAD] = y * cosines[pair] + x * sines[pair];
                }
            }
        }
    }
}
