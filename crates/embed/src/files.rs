//! The files of a model that runs in this process: where they come from, and loading them on first use.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, panic, thread};

use tokenizers::{EncodeOptions, Override, Tokenizer};
use wuzzy_net::{Progress, download};
use wuzzy_transformer::LoadError;

use crate::EmbedError;

/// A model as its makers publish it on Hugging Face.
pub(crate) struct Release {
    pub maker: &'static str,
    pub name: &'static str,
    pub revision: &'static str,
    pub weights_sha256: &'static str,
    pub tokenizer_sha256: &'static str,
}

/// A model's place on disk, and the model once it has been needed.
pub(crate) struct LazyModel<Network> {
    release: &'static Release,
    folder: PathBuf,
    load_network: fn(&[u8]) -> Result<Network, LoadError>,
    loading: Mutex<()>,
    loaded: OnceLock<Box<Loaded<Network>>>,
}

pub(crate) struct Loaded<Network> {
    pub network: Network,
    tokenizer: Tokenizer,
}

impl<Network> LazyModel<Network> {
    pub fn new(
        release: &'static Release,
        cache: &Path,
        load_network: fn(&[u8]) -> Result<Network, LoadError>,
    ) -> Self {
        let folder = cache.join("models").join(format!("{}-{}", release.name, &release.revision[..8]));
        Self { release, folder, load_network, loading: Mutex::new(()), loaded: OnceLock::new() }
    }

    /// A failure is not remembered, so the next call tries again.
    pub fn get(&self, progress: Progress) -> Result<&Loaded<Network>, EmbedError> {
        let _one_at_a_time = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        match self.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => self.load(progress).map(|loaded| &**self.loaded.get_or_init(|| Box::new(loaded))),
        }
    }

    fn load(&self, progress: Progress) -> Result<Loaded<Network>, EmbedError> {
        let Release { maker, name, revision, weights_sha256, tokenizer_sha256 } = self.release;
        let fetch = |file: &str, sha256: &str| {
            let path = self.folder.join(file);
            let url = format!("https://huggingface.co/{maker}/{name}/resolve/{revision}/{file}");
            download(&url, sha256, &path, progress).map(|()| path)
        };
        let tokenizer = fetch("tokenizer.json", tokenizer_sha256)?;
        let weights = fetch("model.safetensors", weights_sha256)?;

        let damaged =
            |cause: &dyn ToString| EmbedError::Load { folder: self.folder.clone(), cause: cause.to_string() };
        thread::scope(|scope| {
            let tokenizer = scope.spawn(|| tokenizers::from_file(&tokenizer));
            let weights = fs::read(&weights).map_err(|cause| damaged(&cause))?;
            let network = (self.load_network)(&weights).map_err(|cause| damaged(&cause))?;
            let tokenizer = tokenizer.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
            Ok(Loaded { network, tokenizer: tokenizer.map_err(|cause| damaged(&cause))? })
        })
    }
}

impl<Network> Loaded<Network> {
    /// All of a text's tokens, without the marks for its start and end.
    pub fn tokens(&self, text: &str) -> Result<Vec<u32>, EmbedError> {
        let mut options = EncodeOptions::no_specials();
        // A page about this kind of model may well say `[SEP]`, and means the text.
        options.encode_special_tokens = true;
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let encodings = self.tokenizer.encode(text, &options).wait();
        let encodings = encodings.map_err(|cause| EmbedError::Refused(cause.to_string()))?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).map(|id| id.to_owned()).collect())
    }
}
