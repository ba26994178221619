use std::path::PathBuf;

use url::Url;
use wuzzy_settings::{Folders, SettingError, Vars};

use crate::Model;
use crate::local::{BUILT_IN, BuiltIn};

/// The most that pgvector stores.
const WIDEST: usize = 16_000;

/// Which model to use, and where it runs. It has no `Debug`, because it may hold a key.
#[derive(Clone)]
pub struct EmbedConfig {
    pub(crate) model: Model,
    /// Without one, the model is built in.
    pub(crate) service: Option<Endpoint>,
    /// Runs the model that a store is moving away from.
    pub(crate) previous_service: Option<Endpoint>,
    pub(crate) cache: PathBuf,
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub url: Url,
    /// The setting that the address came from, for messages.
    pub url_setting: &'static str,
    pub api_key: Option<String>,
    pub key_setting: &'static str,
    pub query_prefix: String,
}

impl EmbedConfig {
    /// The service at `EMBEDDING_BASE_URL`, or without one a built-in model.
    pub fn from_vars(vars: &Vars, folders: &Folders) -> Result<Self, SettingError> {
        let service =
            Endpoint::from_vars(vars, ["EMBEDDING_BASE_URL", "EMBEDDING_API_KEY", "EMBEDDING_QUERY_PREFIX"])?;
        let previous_service = Endpoint::from_vars(
            vars,
            ["EMBEDDING_PREVIOUS_BASE_URL", "EMBEDDING_PREVIOUS_API_KEY", "EMBEDDING_PREVIOUS_QUERY_PREFIX"],
        )?;
        let built_in = built_in(vars)?;
        let model = match service {
            None => built_in.model(),
            Some(_) => Model {
                name: vars.text("EMBEDDING_MODEL").unwrap_or("text-embedding-3-small").to_owned(),
                width: vars.number("EMBEDDING_DIMENSIONS", 1536, 1..=WIDEST)?,
                document_prefix: prefix(vars, "EMBEDDING_DOCUMENT_PREFIX"),
            },
        };
        Ok(Self { model, service, previous_service, cache: folders.cache.clone() })
    }
}

fn built_in(vars: &Vars) -> Result<&'static BuiltIn, SettingError> {
    let Some(name) = vars.text("EMBEDDING_LOCAL_MODEL") else { return Ok(&BUILT_IN[0]) };
    BuiltIn::named(name).ok_or_else(|| {
        let names = BUILT_IN.each_ref().map(|model| model.release.name).join(" or ");
        SettingError::new("EMBEDDING_LOCAL_MODEL", format!("it must be {names}"))
    })
}

/// Settings lose the spaces around them, so the one that follows a prefix is added here.
fn prefix(vars: &Vars, name: &str) -> String {
    vars.text(name).map(|prefix| format!("{prefix} ")).unwrap_or_default()
}

impl Endpoint {
    fn from_vars(vars: &Vars, settings: [&'static str; 3]) -> Result<Option<Self>, SettingError> {
        let [url_setting, key_setting, prefix_setting] = settings;
        let Some(mut url) = vars.url(url_setting)? else { return Ok(None) };
        let base = url.path().trim_end_matches('/').trim_end_matches("/embeddings");
        url.set_path(&format!("{base}/embeddings"));
        let api_key = vars.text(key_setting).map(str::to_owned);
        if api_key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(SettingError::new(
                key_setting,
                "it holds a space or an odd character; paste the key alone",
            ));
        }
        Ok(Some(Self { url, url_setting, api_key, key_setting, query_prefix: prefix(vars, prefix_setting) }))
    }
}
