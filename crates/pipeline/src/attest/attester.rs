//! Who attests, and how a run is to go.

use wuzzy_eas::{AttesterKey, EasConfig, checksummed};
use wuzzy_settings::{SettingError, Vars};

/// The wallet that attests, with its settings. Only the commands that spend build one.
#[derive(Debug, Clone)]
pub struct Attester {
    pub(super) config: EasConfig,
    pub(super) key: AttesterKey,
}

impl Attester {
    /// Reads the settings and the key, which must be that of `EAS_ATTESTER` if that is set.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let (config, key) = (EasConfig::from_vars(vars)?, AttesterKey::from_vars(vars)?);
        if config.attester.is_some_and(|trusted| trusted != key.address()) {
            let problem = format!(
                "ATTESTER_PRIVATE_KEY belongs to {}, whose attestations verifiers would refuse; correct one of them",
                checksummed(key.address())
            );
            return Err(SettingError::new("EAS_ATTESTER", problem));
        }
        Ok(Self { config, key })
    }
}

/// How to run. The default suits a worker.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Put public pages under a root as well.
    pub merkle: bool,
    /// Register missing schemas first.
    pub register: bool,
    /// Wait for another attester to finish, instead of returning [`AttestError::Busy`](super::AttestError::Busy).
    pub wait_for_lock: bool,
}
