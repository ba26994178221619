use std::{sync::Arc, time::Duration};

use url::Url;
use wuzzy_settings::{SettingError, Vars};

use crate::limiter::Limiter;

/// The settings of `POST /web-search`, and the limiter that all its workers share.
#[derive(Clone)]
pub(crate) struct WebSearch {
    /// Other sites whose pages may call it.
    pub origins: Vec<String>,
    pub proxy_hops: usize,
    pub cache_seconds: u32,
    pub limiter: Arc<Limiter>,
}

impl WebSearch {
    /// `None` while the route is off.
    pub fn from_vars(vars: &Vars) -> Result<Option<Self>, SettingError> {
        if !vars.flag("WEB_SEARCH_ENABLED", false)? {
            return Ok(None);
        }
        let origins = vars.text("WEB_SEARCH_ORIGINS").unwrap_or_default().split([',', ' ']);
        let limit = vars.number("WEB_SEARCH_RATE_LIMIT", 10, 1..=u32::MAX)?;
        let window = vars.number("WEB_SEARCH_RATE_WINDOW_MS", 60_000, 1..=86_400_000)?;
        Ok(Some(Self {
            origins: origins.filter(|entry| !entry.is_empty()).map(origin).collect::<Result<_, _>>()?,
            proxy_hops: vars.number("WEB_SEARCH_PROXY_HOPS", 1, 0..=16)?,
            cache_seconds: vars.number("WEB_SEARCH_CACHE_SECONDS", 60, 0..=86_400)?,
            limiter: Arc::new(Limiter::new(limit, Duration::from_millis(window))),
        }))
    }
}

/// An entry of `WEB_SEARCH_ORIGINS`, spelt as browsers send it.
fn origin(entry: &str) -> Result<String, SettingError> {
    let url =
        Url::parse(entry).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !entry.contains('*'));
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        let problem = format!("{entry:?} is not an origin; write each in full, as in https://example.com");
        SettingError::new("WEB_SEARCH_ORIGINS", problem)
    })
}
