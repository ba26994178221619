//! Which vector does a text have?
//!
//! An [`Embedder`] runs all-MiniLM-L6-v2 in this process, or calls any service that speaks OpenAI's
//! `/embeddings`. Its vectors have length 1, so their inner product is their cosine. Every call blocks.

mod config;
mod error;
mod local;
mod service;

use std::sync::Arc;

pub use config::{EmbedConfig, Model};
pub use error::EmbedError;
use wuzzy_net::Progress;

use crate::config::Provider;
use crate::local::Local;
use crate::service::{Patience, Service};

/// Turns text into vectors. Clones share one loaded model.
#[derive(Clone)]
pub struct Embedder {
    model: Model,
    backend: Arc<Backend>,
}

enum Backend {
    Local(Local),
    Service(Service),
}

impl Embedder {
    /// Does no work yet: the local model is downloaded and loaded on first use, or by [`Self::prepare`].
    pub fn new(config: EmbedConfig) -> Self {
        let backend = match config.provider {
            Provider::Local { cache } => Backend::Local(Local::new(&cache)),
            Provider::Service { endpoint, api_key } => {
                Backend::Service(Service::new(endpoint, api_key, config.model.clone()))
            }
        };
        Self { model: config.model, backend: Arc::new(backend) }
    }

    /// The model whose vectors this gives.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Downloads and loads the local model now, so that the first query need not wait.
    pub fn prepare(&self, progress: Progress) -> Result<(), EmbedError> {
        match &*self.backend {
            Backend::Local(local) => local.loaded(progress).map(drop),
            Backend::Service(_) => Ok(()),
        }
    }

    /// The vector of a query. Somebody is waiting, so a service that is in trouble is given up on quickly.
    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>, EmbedError> {
        match &*self.backend {
            Backend::Local(local) => local.loaded(&|_, _, _| {})?.embed_query(query),
            Backend::Service(service) => Ok(service.embed(&[query], Patience::QUERY)?.swap_remove(0)),
        }
        .and_then(unit)
    }

    /// The vectors of `texts`, in order. The local model uses every core; a service's rate limit is waited out.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let vectors = match &*self.backend {
            _ if texts.is_empty() => Vec::new(),
            Backend::Local(local) => local.loaded(&|_, _, _| {})?.embed_all(texts)?,
            Backend::Service(service) => service.embed(texts, Patience::BACKGROUND)?,
        };
        vectors.into_iter().map(unit).collect()
    }

    /// How many texts are worth passing to [`Self::embed`] at once: about a second of work.
    pub fn batch_size(&self) -> usize {
        match &*self.backend {
            Backend::Local(_) => 16 * local::cores(),
            Backend::Service(_) => service::MOST_TEXTS,
        }
    }
}

/// Scales a vector to length 1. A zero vector stays as it is, and is near to nothing.
fn unit(mut vector: Vec<f32>) -> Result<Vec<f32>, EmbedError> {
    let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    if !length.is_finite() {
        return Err(EmbedError::Refused("its vector holds a number out of range".to_owned()));
    }
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
    }
    Ok(vector)
}
