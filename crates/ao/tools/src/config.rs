//! The tools' settings. A command reads only those that it needs.

use url::Url;
use wuzzy_arweave::{Endpoint, Gateway, Id, Wallet};
use wuzzy_settings::{SettingError, Vars};

use crate::read_text;

/// Where new processes run.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The address of the scheduler that orders their messages.
    pub scheduler: Id,
    /// The address of the messenger unit that may speak to them for other processes.
    pub authority: Id,
}

impl Placement {
    /// Reads `AO_SCHEDULER` and `AO_AUTHORITY`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let address = |name, what| vars.parse(name)?.ok_or_else(|| unset(name, what));
        Ok(Self {
            scheduler: address("AO_SCHEDULER", "the wallet address of a scheduler unit")?,
            authority: address("AO_AUTHORITY", "the wallet address of the messenger unit")?,
        })
    }
}

/// The wallet in the file that `ARWEAVE_WALLET` names.
pub fn wallet(vars: &Vars) -> Result<Wallet, SettingError> {
    const NAME: &str = "ARWEAVE_WALLET";
    let path = vars.text(NAME).ok_or_else(|| unset(NAME, "the path of a JWK keyfile"))?;
    // The value is not quoted, since people paste the key itself.
    let unreadable = |error| {
        SettingError::new(NAME, format!("must be the path of a JWK keyfile, and cannot be read: {error}"))
    };
    Wallet::from_jwk(&read_text(path.as_ref()).map_err(unreadable)?)
        .map_err(|error| SettingError::new(NAME, format!("the file is {error}")))
}

/// The gateway at `ARWEAVE_GATEWAY_URL`.
pub fn gateway(vars: &Vars) -> Result<Gateway, SettingError> {
    url(vars, "ARWEAVE_GATEWAY_URL", "an Arweave gateway").map(Gateway::new)
}

/// The bundler at `ARWEAVE_UPLOAD_URL`.
pub fn bundler(vars: &Vars) -> Result<Endpoint, SettingError> {
    url(vars, "ARWEAVE_UPLOAD_URL", "a bundler, which makes what it is sent public and permanent")
        .map(Endpoint::new)
}

pub(crate) fn url(vars: &Vars, name: &str, service: &str) -> Result<Url, SettingError> {
    vars.url(name)?.ok_or_else(|| unset(name, &format!("the URL of {service}")))
}

fn unset(name: &str, what: &str) -> SettingError {
    SettingError::new(name, format!("not set; set it to {what}"))
}
