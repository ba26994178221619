use std::{net::IpAddr, sync::Arc, time::Duration};

use url::Url;
use wuzzy_settings::{SettingError, Vars};

use crate::limiter::Limiter;

const HOPS: &str = "WEB_SEARCH_PROXY_HOPS";

/// The settings of `POST /web-search`, and the limiter that all its workers share.
#[derive(Clone)]
pub(crate) struct WebSearch {
    /// Other sites whose pages may call it.
    pub origins: Vec<String>,
    proxy_hops: Option<usize>,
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
            proxy_hops: vars.text(HOPS).map(|_| vars.number(HOPS, 1, 0..=16)).transpose()?,
            cache_seconds: vars.number("WEB_SEARCH_CACHE_SECONDS", 60, 0..=86_400)?,
            limiter: Arc::new(Limiter::new(limit, Duration::from_millis(window))),
        }))
    }

    /// How many proxies a request from `peer` has come through. Unless the operator says otherwise, a peer on the
    /// internet is the client itself, and what it says of its address counts for nothing.
    pub fn hops_from(&self, peer: Option<IpAddr>) -> usize {
        self.proxy_hops.unwrap_or_else(|| usize::from(!peer.is_some_and(wuzzy_net::is_public)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_peer_is_a_proxy_only_if_the_operator_says_so() {
        for (setting, peer, hops) in [
            ("", "11.0.0.1", 0),
            ("", "::ffff:11.0.0.1", 0),
            ("", "127.0.0.1", 1),
            ("", "172.18.0.2", 1),
            ("1", "11.0.0.1", 1),
            ("0", "127.0.0.1", 0),
        ] {
            let vars = Vars::from_iter([("WEB_SEARCH_ENABLED", "true"), (HOPS, setting)]);
            let config = WebSearch::from_vars(&vars).unwrap().unwrap();
            assert_eq!(config.hops_from(peer.parse().ok()), hops, "{setting:?} from {peer}");
        }
    }
}
