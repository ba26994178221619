use std::fmt;
use std::path::PathBuf;

use url::Url;
use wuzzy_settings::{Folders, SettingError, Vars};

use crate::local;

/// The most that pgvector stores.
const WIDEST: usize = 16_000;

/// What makes two vectors comparable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub name: String,
    /// The number of dimensions.
    pub width: usize,
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({} dimensions)", self.name, self.width)
    }
}

/// Which model to use, and where it runs. It has no `Debug`, because it may hold a key.
#[derive(Clone)]
pub struct EmbedConfig {
    pub(crate) model: Model,
    pub(crate) provider: Provider,
}

#[derive(Clone)]
pub(crate) enum Provider {
    Local { cache: PathBuf },
    Service { endpoint: Url, api_key: Option<String> },
}

impl EmbedConfig {
    /// The service at `EMBEDDING_BASE_URL`, or without one the local model.
    pub fn from_vars(vars: &Vars, folders: &Folders) -> Result<Self, SettingError> {
        let Some(mut endpoint) = vars.url("EMBEDDING_BASE_URL")? else {
            let model = Model { name: local::NAME.to_owned(), width: local::WIDTH };
            return Ok(Self { model, provider: Provider::Local { cache: folders.cache.clone() } });
        };
        let base = endpoint.path().trim_end_matches('/').trim_end_matches("/embeddings");
        endpoint.set_path(&format!("{base}/embeddings"));
        let api_key = vars.text("EMBEDDING_API_KEY").map(str::to_owned);
        if api_key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(SettingError::new(
                "EMBEDDING_API_KEY",
                "it holds a space or an odd character; paste the key alone",
            ));
        }
        let model = Model {
            name: vars.text("EMBEDDING_MODEL").unwrap_or("text-embedding-3-small").to_owned(),
            width: vars.number("EMBEDDING_DIMENSIONS", 1536, 1..=WIDEST)?,
        };
        Ok(Self { model, provider: Provider::Service { endpoint, api_key } })
    }
}
