use std::{path::PathBuf, time::Duration};

use url::Url;
use wuzzy_settings::{Folders, SettingError, Vars};
use wuzzy_x402::{Key, Micros, Network};

use crate::wallet;

/// Where `wuzzy-cli up` listens.
const LOCAL_SERVICE: &str = "http://127.0.0.1:3000";

/// Which service to call, and how it may be paid.
#[derive(Debug, Clone)]
pub struct ClientConfig {
    /// `WUZZY_URL`, with any path that the API lies under.
    pub url: Url,
    /// `X402_NETWORK`: the only network that is signed for.
    pub network: Network,
    /// `WUZZY_WALLET_KEY`, or else the key file. Without one, only free calls succeed.
    pub key: Option<Key>,
    /// The most to pay for one call.
    pub max_price: Micros,
    /// The most to pay in the client's life.
    pub budget: Micros,
    /// `WUZZY_RETRY_SECONDS`: how long one call keeps resending a payment whose outcome is unknown.
    pub patience: Duration,
    /// The folder that holds such payments.
    pub journal: PathBuf,
}

impl ClientConfig {
    /// The default of [`Self::max_price`].
    pub const MAX_PRICE: Micros = Micros(100_000);
    /// The default of [`Self::budget`].
    pub const BUDGET: Micros = Micros(1_000_000);

    /// Reads the settings and the key file. The caps are not settings, so that a stray `.env` cannot lift them.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let home = Folders::from_vars(vars)?.home;
        Ok(Self {
            url: vars.url("WUZZY_URL")?.unwrap_or_else(|| LOCAL_SERVICE.parse().expect("a constant URL")),
            network: vars.parse("X402_NETWORK")?.unwrap_or(Network::Base),
            key: match vars.parse("WUZZY_WALLET_KEY")? {
                Some(key) => Some(key),
                None => wallet::load(&wallet::path(&home))?,
            },
            max_price: Self::MAX_PRICE,
            budget: Self::BUDGET,
            patience: Duration::from_secs(vars.number("WUZZY_RETRY_SECONDS", 45, 0..=3600)?),
            journal: home.join("pending-payments"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_the_service_is_local_and_spending_is_capped() {
        let home = tempfile::tempdir().unwrap();
        let config =
            ClientConfig::from_vars(&Vars::from_iter([("WUZZY_HOME", home.path().to_str().unwrap())]));
        let ClientConfig { url, network, key, max_price, budget, .. } = config.unwrap();
        assert_eq!(
            format!("{url} {network} {key:?} {max_price} {budget}"),
            "http://127.0.0.1:3000/ base None $0.10 $1.00"
        );
    }
}
