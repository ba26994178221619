//! The Postgres programs, and running them as a user whom they accept.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use wuzzy_net::Progress;

use crate::{
    conda::{self, InstallError},
    is_root,
};

/// The major version is part of the data format.
const PACKAGES: &[&str] = &["postgresql 18.6", "pgvector 0.8.1"];
/// Postgres refuses to run as root, so root runs it as `nobody`.
const NOBODY: u32 = if cfg!(target_os = "macos") { u32::MAX - 1 } else { 65534 };
const SYSTEM_CACHE: &str = "/var/cache/wuzzy";
const OTHERS_MAY_ENTER: u32 = 0o001;

pub(crate) struct Programs {
    bin: PathBuf,
}

impl Programs {
    pub fn install(cache: &Path, progress: Progress) -> Result<Self, InstallError> {
        let cache = if is_root() { cache_open_to_nobody(cache) } else { cache };
        Ok(Self::at(conda::install(cache, "Postgres", PACKAGES, progress)?.join("bin")))
    }

    pub fn at(bin: PathBuf) -> Self {
        Self { bin }
    }

    pub fn bin(&self) -> &Path {
        &self.bin
    }

    /// `program`, set to work on the cluster in `data`. On Linux it is told to stop if this thread dies.
    pub fn command(&self, program: &str, data: &Path, log: File) -> io::Result<Command> {
        let mut command = Command::new(self.bin.join(program));
        command.env_clear().stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        if is_root() {
            std::os::unix::fs::chown(data, Some(NOBODY), Some(NOBODY))?;
            command.uid(NOBODY).gid(NOBODY);
        }
        // `nobody` cannot walk through root's private folders, but can stay in one that it starts in.
        let through_cwd = is_root() && cfg!(target_os = "linux");
        command.arg("-D").arg(if through_cwd { Path::new("/proc/self/cwd") } else { data });
        let folder = File::open(data)?;
        let prepare = move || {
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::INT))?;
            Ok(rustix::process::fchdir(&folder)?)
        };
        // SAFETY: `prepare` makes only system calls, which is safe between fork and exec.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(prepare)
        };
        Ok(command)
    }
}

/// `cache`, opened to other users; or the system's cache, if a folder above it shuts them out.
fn cache_open_to_nobody(cache: &Path) -> &Path {
    let mode = |folder: &Path| fs::metadata(folder).map(|found| found.mode());
    let is_shut = |folder| mode(folder).is_ok_and(|mode| mode & OTHERS_MAY_ENTER == 0);
    if cache.ancestors().skip(1).any(is_shut) {
        return Path::new(SYSTEM_CACHE);
    }
    if let Ok(mode) = mode(cache) {
        // If this fails, starting Postgres reports it.
        let _ = fs::set_permissions(cache, Permissions::from_mode(mode | OTHERS_MAY_ENTER));
    }
    cache
}
