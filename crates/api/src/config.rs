mod address;
mod admin;
mod operator;
mod web_search;

use std::{sync::Arc, time::Duration};

pub use address::{Address, ListenError};
pub(crate) use admin::AdminGate;
pub(crate) use operator::Operator;
use url::Url;
pub(crate) use web_search::WebSearch;
use wuzzy_client::Verifier;
use wuzzy_crawl::BotKey;
use wuzzy_eas::EasConfig;
use wuzzy_services::ServicesConfig;
use wuzzy_settings::{SettingError, Vars};

/// Every setting of the API. Reading it touches no database and no network.
#[derive(Clone)]
pub struct ApiConfig {
    /// Where to listen.
    pub address: Address,
    /// Requests beyond this many at once are refused, not queued.
    pub max_in_flight: i64,
    /// How long a client may stall while it sends a body or reads a large answer.
    pub stall_limit: Duration,
    /// Where the operator keeps documentation and source code, for `/llms.txt`.
    pub docs_url: Option<Url>,
    pub source_url: Option<Url>,
    /// The URL that buyers see, if it is not the address that is listened on.
    pub public_url: Option<Url>,
    pub services: ServicesConfig,
    /// Whether requests from this machine are shown private pages. Only `up` on loopback sets this.
    pub shows_private: bool,
    pub(crate) admin: AdminGate,
    /// `None` when free search is off.
    pub(crate) web_search: Option<WebSearch>,
    pub(crate) operator: Operator,
    pub(crate) bot_key: Option<BotKey>,
    /// Whose attestations `/llms.txt` tells buyers to expect.
    pub(crate) eas: EasConfig,
    /// For the MCP tool `verify`. `None` unless a node and an attester are named.
    pub(crate) verifier: Option<Arc<Verifier>>,
}

impl ApiConfig {
    /// Reads and checks the settings.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let address = Address::from_vars(vars, "PORT", 3000)?;
        Ok(Self {
            admin: AdminGate::from_vars(vars, &address)?,
            web_search: WebSearch::from_vars(vars)?,
            operator: Operator::from_vars(vars)?,
            bot_key: BotKey::if_set(vars)?,
            address,
            eas: EasConfig::from_vars(vars)?,
            verifier: Verifier::from_vars(vars).ok().map(Arc::new),
            max_in_flight: vars.number("API_MAX_IN_FLIGHT", 256, 1..=100_000)?,
            stall_limit: Duration::from_secs(vars.number("API_STALL_SECONDS", 10, 1..=3600)?),
            docs_url: vars.url("DOCS_ORIGIN")?,
            source_url: vars.url("WUZZY_REPO_URL")?,
            public_url: public_url(vars)?,
            services: ServicesConfig::from_vars(vars)?,
            shows_private: false,
        })
    }
}

fn public_url(vars: &Vars) -> Result<Option<Url>, SettingError> {
    const NAME: &str = "WUZZY_PUBLIC_URL";
    match vars.url(NAME)? {
        Some(url)
            if url.query().or(url.fragment()).or(url.password()).is_some() || !url.username().is_empty() =>
        {
            Err(SettingError::new(
                NAME,
                "give only the scheme, host and path, such as https://example.com/api",
            ))
        }
        url => Ok(url),
    }
}
