//! all-MiniLM-L6-v2, run in this process.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

use rten::{ModelOptions, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use tokenizers::{EncodeOptions, Override, Tokenizer};
use wuzzy_net::{Progress, download};

use crate::EmbedError;

pub(crate) const NAME: &str = "all-MiniLM-L6-v2";
pub(crate) const WIDTH: usize = 384;

const SOURCE: &str = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const NETWORK_SHA256: &str = "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e";
const TOKENIZER_SHA256: &str = "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0";

/// The model reads 256 tokens, two of which mark the start and the end.
const WINDOW: usize = 254;
const START_TOKEN: i32 = 101;
const END_TOKEN: i32 = 102;
/// Enough for 4,000 characters of English, and a bound on what one query can cost.
const MOST_QUERY_TOKENS: usize = 4 * WINDOW;

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// The model's place on disk, and the model once it has been needed.
pub(crate) struct Local {
    folder: PathBuf,
    loading: Mutex<()>,
    loaded: OnceLock<Box<Loaded>>,
}

impl Local {
    pub fn new(cache: &Path) -> Self {
        let folder = cache.join("models").join(format!("{NAME}-{}", &REVISION[..8]));
        Self { folder, loading: Mutex::new(()), loaded: OnceLock::new() }
    }

    /// A failure is not remembered, so the next call tries again.
    pub fn loaded(&self, progress: Progress) -> Result<&Loaded, EmbedError> {
        let _one_at_a_time = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        match self.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => self.load(progress).map(|loaded| &**self.loaded.get_or_init(|| Box::new(loaded))),
        }
    }

    fn load(&self, progress: Progress) -> Result<Loaded, EmbedError> {
        let (network, tokenizer) = (self.folder.join("model.onnx"), self.folder.join("tokenizer.json"));
        download(&format!("{SOURCE}/{REVISION}/tokenizer.json"), TOKENIZER_SHA256, &tokenizer, progress)?;
        download(&format!("{SOURCE}/{REVISION}/onnx/model.onnx"), NETWORK_SHA256, &network, progress)?;
        let (network, tokenizer) = thread::scope(|scope| {
            let tokenizer = scope.spawn(|| tokenizers::from_file(&tokenizer));
            let network = ModelOptions::with_all_ops().prepack_weights(true).load_file(&network);
            (network, tokenizer.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let damaged = |cause: String| EmbedError::Load { folder: self.folder.clone(), cause };
        Ok(Loaded {
            network: network.map_err(|cause| damaged(cause.to_string()))?,
            tokenizer: tokenizer.map_err(|cause| damaged(cause.to_string()))?,
            query_threads: Arc::new(ThreadPool::with_num_threads(cores())),
        })
    }
}

pub(crate) struct Loaded {
    network: rten::Model,
    tokenizer: Tokenizer,
    /// Queries have threads of their own, so that they never queue behind a batch of pages.
    query_threads: Arc<ThreadPool>,
}

impl Loaded {
    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>, EmbedError> {
        let tokens = self.tokens(query)?;
        self.embed_tokens(&tokens[..tokens.len().min(MOST_QUERY_TOKENS)], &self.query_threads)
    }

    /// Gives each core whole texts, which is quicker than sharing out the arithmetic of one.
    pub fn embed_all(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let next = AtomicUsize::new(0);
        let vectors: Vec<_> = texts.iter().map(|_| OnceLock::new()).collect();
        thread::scope(|scope| {
            for _ in 0..cores().min(texts.len()) {
                scope.spawn(|| {
                    let own_thread = Arc::new(ThreadPool::with_num_threads(1));
                    loop {
                        let place = next.fetch_add(1, Ordering::Relaxed);
                        let Some(text) = texts.get(place) else { break };
                        vectors[place].get_or_init(|| self.embed_tokens(&self.tokens(text)?, &own_thread));
                    }
                });
            }
        });
        vectors.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn tokens(&self, text: &str) -> Result<Vec<i32>, EmbedError> {
        let mut options = EncodeOptions::no_specials();
        // A page about this kind of model may well say `[SEP]`, and means the text.
        options.encode_special_tokens = true;
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let encodings = self.tokenizer.encode(text, &options).wait().map_err(refused)?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).map(|id| id.cast_signed()).collect())
    }

    /// Sums the state of every token. A text too long for the model is read in equal windows, so none is lost.
    fn embed_tokens(&self, tokens: &[i32], threads: &Arc<ThreadPool>) -> Result<Vec<f32>, EmbedError> {
        let windows = tokens.len().div_ceil(WINDOW).max(1);
        let mut sum = vec![0.0; WIDTH];
        for window in 0..windows {
            let window = &tokens[window * tokens.len() / windows..(window + 1) * tokens.len() / windows];
            for state in self.token_states(window, threads).map_err(refused)?.chunks(WIDTH) {
                sum.iter_mut().zip(state).for_each(|(total, value)| *total += value);
            }
        }
        Ok(sum)
    }

    fn token_states(
        &self,
        window: &[i32],
        threads: &Arc<ThreadPool>,
    ) -> Result<Vec<f32>, Box<dyn std::error::Error>> {
        let ids = [&[START_TOKEN], window, &[END_TOKEN]].concat();
        let shape = [1, ids.len()];
        let inputs = vec![
            (self.network.node_id("input_ids")?, NdTensor::from_data(shape, ids).into()),
            (self.network.node_id("attention_mask")?, NdTensor::full(shape, 1_i32).into()),
            (self.network.node_id("token_type_ids")?, NdTensor::full(shape, 0_i32).into()),
        ];
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(threads)));
        let [states] =
            self.network.run_n(inputs, [self.network.node_id("last_hidden_state")?], Some(options))?;
        Ok(NdTensor::<f32, 3>::try_from(states)?.into_data())
    }
}

fn refused(cause: impl ToString) -> EmbedError {
    EmbedError::Refused(cause.to_string())
}
