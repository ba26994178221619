//! The embedding models that run in this process.

use std::path::Path;

use wuzzy_net::Progress;
use wuzzy_transformer::{Bert, LoadError, ModernBert, WIDTH, on_each_core};

use crate::files::{LazyModel, Loaded, Release};
use crate::{EmbedError, Model};

/// A longer query is pasted text. Its middle is left out, since the question or the error stands at one end.
const MOST_QUERY_TOKENS: usize = 254;

/// For a service's model, whose scale is not known.
const USUAL_WEAK_SIMILARITY: f64 = 0.45;

/// The `[CLS]` and `[SEP]` tokens of BERT's vocabulary.
pub(crate) const BERT_MARKS: [u32; 2] = [101, 102];

pub(crate) struct BuiltIn {
    pub release: Release,
    load: fn(&[u8]) -> Result<Network, LoadError>,
    /// The tokens that mark the start and the end of a text.
    marks: [u32; 2],
    /// How many tokens it is given at once, besides the marks.
    window: usize,
    /// See [`Model::weak_similarity`].
    weak_similarity: f64,
}

/// The first is the default.
pub(crate) static BUILT_IN: [BuiltIn; 2] = [
    BuiltIn {
        release: Release {
            maker: "ibm-granite",
            name: "granite-embedding-small-english-r2",
            revision: "2ab6fa8ea2d674564defd37171ae19079b864b33",
            weights_sha256: "dcbfaf2ee50d358763cbc0c08e5b045ecbf6aeb02dc0e86ffb910029bf9ebb5f",
            tokenizer_sha256: "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30",
        },
        load: |file| ModernBert::load(file).map(Network::ModernBert),
        marks: [50281, 50282],
        // It can read 8,192, but the cost of attention grows with the square, and few chunks are longer than this.
        window: 1022,
        weak_similarity: 0.845,
    },
    BuiltIn {
        release: Release {
            maker: "sentence-transformers",
            name: "all-MiniLM-L6-v2",
            revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            weights_sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            tokenizer_sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        },
        load: |file| Bert::load(file).map(Network::Bert),
        marks: BERT_MARKS,
        window: 254,
        weak_similarity: 0.45,
    },
];

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_IN.iter().find(|model| model.release.name == name)
    }

    pub fn model(&self) -> Model {
        Model { name: self.release.name.to_owned(), width: WIDTH, ..Model::default() }
    }
}

impl Model {
    /// Whether it can run in this process.
    pub fn is_built_in(&self) -> bool {
        BUILT_IN.iter().any(|built_in| built_in.model() == *self)
    }

    /// The cosine below which a chunk is seldom about the query. Each model has a scale of its own.
    pub fn weak_similarity(&self) -> f64 {
        BuiltIn::named(&self.name).map_or(USUAL_WEAK_SIMILARITY, |model| model.weak_similarity)
    }
}

enum Network {
    /// Its vector is the mean of all the tokens' states.
    Bert(Bert),
    /// Its vector is the first token's state.
    ModernBert(ModernBert),
}

pub(crate) struct Local {
    kind: &'static BuiltIn,
    files: LazyModel<Network>,
}

impl Local {
    pub fn new(kind: &'static BuiltIn, cache: &Path) -> Self {
        Self { kind, files: LazyModel::new(&kind.release, cache, kind.load) }
    }

    pub fn model(&self) -> Model {
        self.kind.model()
    }

    pub fn prepare(&self, progress: Progress) -> Result<(), EmbedError> {
        self.files.get(progress).map(drop)
    }

    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>, EmbedError> {
        let loaded = self.files.get(&|_, _, _| {})?;
        let mut tokens = loaded.tokens(query)?;
        if tokens.len() > MOST_QUERY_TOKENS {
            tokens.drain(MOST_QUERY_TOKENS / 2..tokens.len() - MOST_QUERY_TOKENS / 2);
        }
        Ok(on_each_core(&[tokens], |tokens| self.embed_tokens(loaded, tokens)).swap_remove(0))
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let loaded = self.files.get(&|_, _, _| {})?;
        on_each_core(texts, |text| Ok(self.embed_tokens(loaded, &loaded.tokens(text)?))).into_iter().collect()
    }

    /// A text that is too long for the model is read in equal windows, whose vectors are summed, so none is lost.
    fn embed_tokens(&self, loaded: &Loaded<Network>, tokens: &[u32]) -> Vec<f32> {
        let [start, end] = self.kind.marks;
        let windows = tokens.len().div_ceil(self.kind.window).max(1);
        let mut sum = vec![0.0; WIDTH];
        for window in 0..windows {
            let window = &tokens[window * tokens.len() / windows..(window + 1) * tokens.len() / windows];
            let marked = [&[start], window, &[end]].concat();
            let vector = match &loaded.network {
                Network::Bert(network) => network.summed_states(&marked),
                Network::ModernBert(network) => network.first_state(&marked),
            };
            sum.iter_mut().zip(vector).for_each(|(total, value)| *total += value);
        }
        sum
    }
}
