use std::path::{Path, PathBuf};

use directories::BaseDirs;

use crate::{SettingError, Vars};

/// Where Wuzzy keeps its files. Neither folder is created here.
#[derive(Debug, Clone)]
pub struct Folders {
    /// Data, which must be kept: `WUZZY_HOME`.
    pub home: PathBuf,
    /// Downloaded programs and models, which may be deleted: `WUZZY_CACHE`.
    pub cache: PathBuf,
}

impl Folders {
    /// The configured folders, or the platform's usual ones.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self {
            home: folder(vars, "WUZZY_HOME", BaseDirs::data_local_dir)?,
            cache: folder(vars, "WUZZY_CACHE", BaseDirs::cache_dir)?,
        })
    }
}

fn folder(vars: &Vars, name: &str, usual: fn(&BaseDirs) -> &Path) -> Result<PathBuf, SettingError> {
    let user =
        || BaseDirs::new().ok_or_else(|| SettingError::new(name, "this user has no home; set a full path"));
    let Some(written) = vars.text(name).map(Path::new) else { return Ok(usual(&user()?).join("wuzzy")) };
    // No shell has expanded a `~` that came from `.env`.
    match written.strip_prefix("~") {
        Ok(below_home) => Ok(user()?.home_dir().join(below_home)),
        Err(_) => std::path::absolute(written)
            .map_err(|error| SettingError::new(name, format!("{error}; set a full path"))),
    }
}
