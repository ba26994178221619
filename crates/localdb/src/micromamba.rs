//! Finds micromamba, the one-file package manager that installs conda-forge's programs.

use std::{
    env::consts::{ARCH, OS},
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use wuzzy_net::Progress;

const RELEASES: &str = "https://github.com/mamba-org/micromamba-releases/releases/download";
const VERSION: &str = "2.9.0-0";

/// The machine's own micromamba, or else the pinned release, which is downloaded into `cache`. `None` if this
/// platform has neither.
pub(crate) fn program(cache: &Path, progress: Progress) -> Result<Option<PathBuf>, String> {
    // It aborts if it cannot read its home, as when another user starts it with root's environment.
    let version = Command::new("micromamba").arg("--version").env("HOME", cache).output();
    if version.is_ok_and(|output| output.status.success()) {
        return Ok(Some("micromamba".into()));
    }
    let (platform, sha256) = match (OS, ARCH) {
        ("linux", "x86_64") => {
            ("linux-64", "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3")
        }
        ("linux", "aarch64") => {
            ("linux-aarch64", "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7")
        }
        _ => return Ok(None),
    };
    let path = cache.join("programs").join(format!("micromamba-{VERSION}"));
    wuzzy_net::download(&format!("{RELEASES}/{VERSION}/micromamba-{platform}"), sha256, &path, progress)
        .map_err(|error| match error {
            wuzzy_net::DownloadError::Network { url, cause } => format!("{url}: {cause}"),
            other => other.to_string(),
        })?;
    fs::set_permissions(&path, Permissions::from_mode(0o755)).map_err(|error| error.to_string())?;
    Ok(Some(path))
}
