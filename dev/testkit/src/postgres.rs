use std::{
    os::unix::process::CommandExt,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::{NOBODY, Running, TestDb, free_port, is_root, run, wait_until};

const PASSWORD: &str = "open@sesame";

/// A Postgres as an operator would have one: on a TCP port, with a password, and with TLS under a
/// certificate that it signed itself.
pub struct OutsidePostgres {
    port: u16,
    server: Option<Running>,
    folder: TempDir,
}

impl OutsidePostgres {
    /// Creates and starts one.
    pub fn create() -> Self {
        let mut postgres = Self::empty();
        std::fs::write(postgres.folder.path().join("password"), PASSWORD).expect("the folder is writable");
        let mut initdb = postgres.program("initdb");
        run(initdb.args("-D data -U app -E UTF8 --auth=scram-sha-256 --pwfile=password --no-sync".split(' '))).succeeds();
        let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=postgres \
                           -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
                           -keyout data/server.key -out data/server.crt";
        run(postgres.program("openssl").args(certificate.split_whitespace())).succeeds();
        postgres.start();
        postgres
    }

    /// Starts a streaming replica of this one.
    pub fn replicate(&self) -> Self {
        let mut replica = Self::empty();
        let copy =
            ["-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "-d", &self.url()];
        run(replica.program("pg_basebackup").args(copy)).succeeds();
        replica.start();
        replica
    }

    /// Its connection URL.
    pub fn url(&self) -> String {
        format!("postgres://app:{}@127.0.0.1:{}/postgres", PASSWORD.replace('@', "%40"), self.port)
    }

    /// The path of its certificate.
    pub fn certificate(&self) -> String {
        self.folder.path().join("data/server.crt").display().to_string()
    }

    /// Runs statements, and returns what they select as trimmed text.
    pub fn execute(&self, statements: &str) -> String {
        crate::database::psql(&self.url(), statements).trim().to_owned()
    }

    /// Starts it, and waits until it takes connections.
    pub fn start(&mut self) {
        let port = self.port.to_string();
        let settings = "-D data -h 127.0.0.1 -c unix_socket_directories= -c ssl=on -c fsync=off -p";
        let mut server = Running::start(self.program("postgres").args(settings.split(' ')).arg(&port));
        wait_until("Postgres to start", || {
            assert!(server.is_running(), "{}", server.stderr());
            run(self.program("pg_isready").args(["-h", "127.0.0.1", "-p", &port])).code == Some(0)
        });
        self.server = Some(server);
    }

    /// Stops it as a crash would, with every connection cut.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.signal(rustix::process::Signal::QUIT);
        }
    }

    fn empty() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        if is_root() {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY))
                .expect("root owns the folder");
        }
        Self { port: free_port(), server: None, folder }
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(TestDb::programs().join(name));
        command.env_clear().current_dir(self.folder.path()).stdin(Stdio::null());
        if is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for OutsidePostgres {
    fn drop(&mut self) {
        self.crash();
    }
}
