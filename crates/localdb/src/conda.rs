//! Installs programs from conda-forge into a cache folder, with no package manager on the machine.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use wuzzy_net::Progress;

use crate::{fingerprint, lock_file, micromamba};

/// Why programs could not be installed.
#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    /// The cache could not be written.
    #[error("cannot install into {}: {cause}; set WUZZY_CACHE to a writable folder", cache.display())]
    Cache { cache: PathBuf, cause: io::Error },
    /// The packages could not be found, downloaded or unpacked.
    #[error(
        "could not download {name} from conda-forge: {cause}; check the network connection and run this again"
    )]
    Packages { name: String, cause: String },
    /// No release of micromamba is pinned for this platform, and the machine has none.
    #[error(
        "cannot install {0} without micromamba; put it on the PATH, or set DATABASE_URL to a Postgres of your own"
    )]
    NoMicromamba(String),
}

/// Makes sure that the packages `specs` are installed, and returns their prefix. Blocks.
///
/// One process installs at a time, and an interrupted installation starts over.
pub fn install(
    cache: &Path,
    name: &str,
    specs: &[&str],
    progress: Progress,
) -> Result<PathBuf, InstallError> {
    let folder = format!("{}-{}", name.to_lowercase(), fingerprint(specs.join(",").as_bytes()));
    let prefix = cache.join("programs").join(folder);
    let done = prefix.join(".installed");
    if done.exists() {
        return Ok(prefix);
    }
    let disk = |cause| InstallError::Cache { cache: cache.to_owned(), cause };
    fs::create_dir_all(cache.join("programs")).map_err(disk)?;
    let lock = lock_file(&prefix.with_added_extension("lock")).map_err(disk)?;
    lock.lock().map_err(disk)?;
    if done.exists() {
        return Ok(prefix);
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix).map_err(disk)?;
    }

    let failed = |cause| InstallError::Packages { name: name.to_owned(), cause };
    let micromamba = micromamba::program(cache, progress).map_err(failed)?;
    let micromamba = micromamba.ok_or_else(|| InstallError::NoMicromamba(name.to_owned()))?;
    progress(&format!("Installing {name}"), 0, 0);
    create_environment(&micromamba, &cache.join("packages"), &prefix, specs).map_err(failed)?;
    fs::write(&done, specs.join("\n")).map_err(disk)?;
    Ok(prefix)
}

/// The user's own conda settings are ignored, and their list of environments is left as it is.
fn create_environment(micromamba: &Path, root: &Path, prefix: &Path, specs: &[&str]) -> Result<(), String> {
    let mut create = Command::new(micromamba);
    create.args(["create", "--yes", "--quiet", "--no-rc", "--override-channels", "--channel", "conda-forge"]);
    create.arg("--root-prefix").arg(root).arg("--prefix").arg(prefix).args(specs);
    create.env("HOME", root).env("XDG_CACHE_HOME", root).env("CONDA_PKGS_DIRS", root.join("pkgs"));
    let output = create.output().map_err(|error| format!("micromamba: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(wuzzy_net::quote(&said.split_whitespace().collect::<Vec<_>>().join(" ")))
}
