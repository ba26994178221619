use wuzzy_settings::{SettingError, Vars};

use crate::Address;

/// Every setting of the API. Reading it touches no database and no network.
#[derive(Clone)]
pub struct ApiConfig {
    /// Where to listen.
    pub address: Address,
}

impl ApiConfig {
    /// Reads and checks the settings.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self { address: Address::from_vars(vars, "PORT", 3000)? })
    }
}
