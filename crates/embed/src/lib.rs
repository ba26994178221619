//! Which vector does a text have?
//!
//! An [`Embedder`] runs a built-in model in this process, or calls any service that speaks OpenAI's
//! `/embeddings`. Its vectors have length 1, so their inner product is their cosine. A [`Reranker`] scores
//! passages for a query. Every call blocks.

mod config;
mod error;
mod files;
mod local;
mod model;
mod reranker;
mod service;

use std::sync::Arc;

pub use config::EmbedConfig;
pub use error::EmbedError;
pub use model::Model;
pub use reranker::Reranker;
use wuzzy_net::Progress;

use crate::local::{BUILT_IN, Local};
use crate::service::Service;

/// Turns text into the vectors of one model. Clones share whatever has been loaded.
#[derive(Clone)]
pub struct Embedder {
    model: Model,
    backend: Backend,
    /// Everything that the settings allow, for [`Self::for_model`].
    backends: Arc<Backends>,
}

#[derive(Clone)]
enum Backend {
    Local(Arc<Local>),
    Service(Arc<Service>),
}

struct Backends {
    built_in: Vec<Arc<Local>>,
    previous_service: Option<Arc<Service>>,
    reranker: Reranker,
}

impl Backends {
    fn for_model(&self, model: &Model) -> Option<Backend> {
        let local = self.built_in.iter().find(|local| local.model() == *model);
        local.cloned().map(Backend::Local).or_else(|| self.previous_service.clone().map(Backend::Service))
    }
}

impl Embedder {
    /// Does no work yet: a built-in model is downloaded and loaded on first use, or by [`Self::prepare`].
    pub fn new(config: EmbedConfig) -> Self {
        let connect = |endpoint| Arc::new(Service::new(endpoint));
        let backends = Arc::new(Backends {
            built_in: BUILT_IN.iter().map(|kind| Arc::new(Local::new(kind, &config.cache))).collect(),
            previous_service: config.previous_service.map(connect),
            reranker: Reranker::new(&config.cache),
        });
        let backend = match config.service {
            Some(endpoint) => Backend::Service(connect(endpoint)),
            None => backends.for_model(&config.model).expect("without a service the model is a built-in one"),
        };
        Self { model: config.model, backend, backends }
    }

    /// The model whose vectors this gives.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// An embedder for a model that a store has vectors of: this one, a built-in one, or the previous service.
    pub fn for_model(&self, model: &Model) -> Option<Self> {
        let backend =
            if *model == self.model { self.backend.clone() } else { self.backends.for_model(model)? };
        Some(Self { model: model.clone(), backend, backends: Arc::clone(&self.backends) })
    }

    /// The reranker, which shares this embedder's cache folder and costs nothing until it is used.
    pub fn reranker(&self) -> &Reranker {
        &self.backends.reranker
    }

    /// Downloads and loads a built-in model now, so that the first query need not wait.
    pub fn prepare(&self, progress: Progress) -> Result<(), EmbedError> {
        match &self.backend {
            Backend::Local(local) => local.prepare(progress),
            Backend::Service(_) => Ok(()),
        }
    }

    /// The vector of a query. Somebody is waiting, so a service that is in trouble is given up on quickly.
    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>, EmbedError> {
        unit(match &self.backend {
            Backend::Local(local) => local.embed_query(query)?,
            Backend::Service(service) => service.embed_query(&self.model, query)?,
        })
    }

    /// The vectors of `texts`, in order. A built-in model uses every core; a service's rate limit is waited out.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let vectors = match &self.backend {
            _ if texts.is_empty() => Vec::new(),
            Backend::Local(local) => local.embed(texts)?,
            Backend::Service(service) => service.embed(&self.model, texts)?,
        };
        vectors.into_iter().map(unit).collect()
    }

    /// How many texts are worth passing to [`Self::embed`] at once: about a second of work.
    pub fn batch_size(&self) -> usize {
        match &self.backend {
            Backend::Local(_) => 32 * wuzzy_transformer::cores(),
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
