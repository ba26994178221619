//! Installs and supervises Postgres with pgvector for users who have none.
//!
//! All processes with one home share one server. It belongs to a detached supervisor rather than to
//! any of them, and stops once none has used it for a while. A program that calls
//! [`LocalDb::attach`] must call [`supervise_if_asked`] first thing, because the supervisor is that
//! same program started again.

pub mod conda;
mod files;
mod micromamba;
mod programs;
mod supervisor;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use files::Files;
use programs::Programs;
pub use supervisor::supervise_if_asked;
use wuzzy_net::Progress;
use wuzzy_settings::{Folders, SettingError, Vars};

/// Crash recovery of a large store can take this long.
const START_TIMEOUT: Duration = Duration::from_secs(300);

/// Why the built-in database is not available.
#[derive(Debug, thiserror::Error)]
pub enum LocalDbError {
    /// Its programs could not be installed.
    #[error(transparent)]
    Install(#[from] conda::InstallError),
    /// Its folder could not be used.
    #[error("cannot use {}: {cause}; set WUZZY_HOME to a writable folder", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    /// Postgres refused to start.
    #[error("the built-in Postgres did not start: {cause}; see {}, or set DATABASE_URL to use another", log.display())]
    Start { cause: String, log: PathBuf },
}

/// Where the built-in database lives, and how long it lingers.
#[derive(Debug, Clone)]
pub struct LocalDbConfig {
    /// Data goes in the home, programs in the cache.
    pub folders: Folders,
    /// The server stops after this long without a user.
    pub idle: Duration,
}

impl LocalDbConfig {
    /// Reads `WUZZY_HOME`, `WUZZY_CACHE` and `WUZZY_DB_IDLE_SECONDS`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let idle = Duration::from_secs(vars.number("WUZZY_DB_IDLE_SECONDS", 180, 1..=86_400)?);
        Ok(Self { folders: Folders::from_vars(vars)?, idle })
    }
}

/// A claim on the running server, which stays up at least until this is dropped.
#[derive(Debug)]
pub struct LocalDb {
    config: LocalDbConfig,
    files: Files,
    socket_folder: PathBuf,
    _claim: File,
}

impl LocalDb {
    /// Joins the server of this home, installing, creating and starting it as needed. Blocks.
    pub fn attach(config: &LocalDbConfig, progress: Progress) -> Result<Self, LocalDbError> {
        let files = Files::at(config.folders.home.join("postgres"));
        let claim = files.create().and_then(|()| files.users_lock()).map_err(|cause| files.fault(cause))?;
        // Waits while an idle server is being stopped.
        claim.lock_shared().map_err(|cause| files.fault(cause))?;
        let socket_folder = files.socket_folder().map_err(|cause| files.fault(cause))?;
        let db = Self { config: config.clone(), files, socket_folder, _claim: claim };
        db.ensure_running(progress)?;
        Ok(db)
    }

    /// Returns once the server accepts connections, starting it again if it has gone. Blocks.
    pub fn ensure_running(&self, progress: Progress) -> Result<(), LocalDbError> {
        if self.is_ready() {
            return Ok(());
        }
        let fault = |cause| self.files.fault(cause);
        let lock = self.files.setup_lock().map_err(fault)?;
        lock.lock().map_err(fault)?;
        let programs = Programs::install(&self.config.folders.cache, progress)?;
        if !self.files.data().exists() {
            progress("Creating the database", 0, 0);
            self.create_cluster(&programs)?;
        }
        self.start(&programs)
    }

    /// The connection URL of `database`. The server listens on a private socket only.
    pub fn url(&self, database: &str) -> String {
        let host = self.socket_folder.as_os_str().as_encoded_bytes();
        let host = percent_encoding::percent_encode(host, percent_encoding::NON_ALPHANUMERIC);
        format!("postgres://postgres@{host}/{database}")
    }

    fn is_ready(&self) -> bool {
        const STATUS_LINE: usize = 7;
        let lock_file = fs::read_to_string(self.files.data().join("postmaster.pid")).unwrap_or_default();
        lock_file.lines().nth(STATUS_LINE).is_some_and(|status| status.trim() == "ready")
            && std::os::unix::net::UnixStream::connect(self.socket_folder.join(files::SOCKET)).is_ok()
    }

    /// Builds the cluster beside its place and renames it, so an interrupted start leaves no half of one.
    fn create_cluster(&self, programs: &Programs) -> Result<(), LocalDbError> {
        let fault = |cause| self.files.fault(cause);
        let draft = self.files.fresh_draft().map_err(fault)?;
        let mut initdb =
            programs.command("initdb", &draft, self.files.log().map_err(fault)?).map_err(fault)?;
        initdb.args(["-U", "postgres", "-E", "UTF8", "--locale=C", "--locale-provider=builtin"]);
        initdb.args(["--builtin-locale=C.UTF-8", "--auth-local=trust", "--auth-host=reject"]);
        match initdb.status() {
            Ok(status) if status.success() => fs::rename(&draft, self.files.data()).map_err(fault),
            Ok(_) => Err(self.files.start_failure()),
            Err(error) => Err(self.files.start_error(format!("initdb: {error}"))),
        }
    }

    fn start(&self, programs: &Programs) -> Result<(), LocalDbError> {
        let fault = |cause| self.files.fault(cause);
        let began = Instant::now();
        let mut ours: Option<std::thread::JoinHandle<()>> = None;
        while !self.is_ready() {
            if began.elapsed() > START_TIMEOUT || ours.as_ref().is_some_and(|watch| watch.is_finished()) {
                return Err(self.files.start_failure());
            }
            if ours.is_none() && self.files.supervisor_lock().map_err(fault)?.try_lock().is_ok() {
                ours = Some(supervisor::spawn(&self.files, programs, self.config.idle).map_err(fault)?);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

/// The folder of `psql`, `pg_dump` and the other Postgres programs, installed if need be. Blocks.
pub fn postgres_programs(cache: &Path, progress: Progress) -> Result<PathBuf, conda::InstallError> {
    Ok(Programs::install(cache, progress)?.bin().to_owned())
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// A short stable name for a path or a package list.
fn fingerprint(bytes: &[u8]) -> String {
    hex::encode(&ring::digest::digest(&ring::digest::SHA256, bytes).as_ref()[..6])
}

fn lock_file(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}
