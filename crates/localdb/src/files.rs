//! The files of one built-in database. Locks carry all its shared state, since the system releases
//! them however a process ends.

use std::{
    fs::{self, DirBuilder, File},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
};

use crate::{LocalDbError, fingerprint, lock_file};

pub(crate) const SOCKET: &str = ".s.PGSQL.5432";
/// The shortest limit among the supported systems.
const MAX_SOCKET_PATH: usize = 103;
const MAX_LOG_BYTES: u64 = 10 << 20;

#[derive(Debug)]
pub(crate) struct Files {
    root: PathBuf,
}

impl Files {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.root)
    }

    /// The cluster, which also holds the socket.
    pub fn data(&self) -> PathBuf {
        self.root.join("data")
    }

    /// An empty folder to build a cluster in. Its name is new, as an interrupted `initdb` may still be writing.
    pub fn fresh_draft(&self) -> io::Result<PathBuf> {
        let drafts = self.root.join("drafts");
        let _ = fs::remove_dir_all(&drafts);
        let draft = drafts.join(std::process::id().to_string());
        DirBuilder::new().recursive(true).mode(0o700).create(&draft)?;
        Ok(draft)
    }

    /// Shared by every process that uses the server.
    pub fn users_lock(&self) -> io::Result<File> {
        lock_file(&self.root.join("users.lock"))
    }

    /// Held by the one process that is installing or starting it.
    pub fn setup_lock(&self) -> io::Result<File> {
        lock_file(&self.root.join("setup.lock"))
    }

    /// Held by the supervisor.
    pub fn supervisor_lock(&self) -> io::Result<File> {
        lock_file(&self.root.join("supervisor.lock"))
    }

    /// Inherited by every Postgres process, so it is free only when all have gone.
    pub fn server_lock(&self) -> io::Result<File> {
        lock_file(&self.root.join("server.lock"))
    }

    pub fn log(&self) -> io::Result<File> {
        File::options().create(true).append(true).open(self.log_path())
    }

    /// Keeps the log bounded: the present one and one before it.
    pub fn rotate_log(&self) -> io::Result<()> {
        let log = self.log()?;
        if log.metadata()?.len() > MAX_LOG_BYTES {
            fs::copy(self.log_path(), self.root.join("server.log.old"))?;
            log.set_len(0)?;
        }
        Ok(())
    }

    /// A path to the data folder that is short enough to connect through.
    pub fn socket_folder(&self) -> io::Result<PathBuf> {
        let data = self.data();
        if data.join(SOCKET).as_os_str().len() <= MAX_SOCKET_PATH {
            return Ok(data);
        }
        let link = PathBuf::from(format!("/tmp/wuzzy-{}", fingerprint(data.as_os_str().as_encoded_bytes())));
        let made = std::os::unix::fs::symlink(&data, &link);
        let is_ours = fs::symlink_metadata(&link)?.uid() == rustix::process::geteuid().as_raw();
        if is_ours && fs::read_link(&link)? == data { Ok(link) } else { made.map(|()| link) }
    }

    pub fn fault(&self, cause: io::Error) -> LocalDbError {
        LocalDbError::Folder { path: self.root.clone(), cause }
    }

    pub fn start_error(&self, cause: String) -> LocalDbError {
        LocalDbError::Start { cause, log: self.log_path() }
    }

    /// A failure to start, explained by the last complaint in the log.
    pub fn start_failure(&self) -> LocalDbError {
        let log = fs::read(self.log_path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let complaint = log.lines().rev().find_map(|line| {
            ["FATAL:", "PANIC:", "error:"].iter().find_map(|mark| Some(line.split_once(mark)?.1.trim()))
        });
        self.start_error(complaint.unwrap_or("it gave no reason").to_owned())
    }

    fn log_path(&self) -> PathBuf {
        self.root.join("server.log")
    }
}
