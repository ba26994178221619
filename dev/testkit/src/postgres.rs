use std::{
    fs::{self, Permissions},
    net::TcpStream,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    panic::{self, AssertUnwindSafe},
    path::Path,
    process::{Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{NOBODY, Running, TestDb, free_port, is_root, run, wait_until};

const PASSWORD: &str = "open@sesame";
const PGBOUNCER: &str = "/usr/sbin/pgbouncer";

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
        fs::write(postgres.folder.path().join("password"), PASSWORD).expect("the folder is writable");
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
            server.signal(Signal::QUIT);
        }
    }

    /// Freezes every process of it until `meanwhile` returns. Its sockets stay open, as those of a hung server do.
    pub fn while_frozen<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        let postmaster = fs::read_to_string(self.folder.path().join("data/postmaster.pid")).expect("it runs");
        let others = self.execute("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
        let processes = postmaster.lines().take(1).chain(others.lines());
        let processes: Vec<Pid> = processes.filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect();
        // One may have ended since it was listed.
        let signal_all = |signal| processes.iter().for_each(|id| _ = kill_process(*id, signal));
        signal_all(Signal::STOP);
        let outcome = panic::catch_unwind(AssertUnwindSafe(meanwhile));
        signal_all(Signal::CONT);
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    /// Stands in for a full disk: the database's files can be read and overwritten, and no new one can be made.
    pub fn set_disk_full(&self, is_full: bool) {
        let database = self.execute("SELECT oid FROM pg_database WHERE datname = current_database()");
        let mode = Permissions::from_mode(if is_full { 0o500 } else { 0o700 });
        fs::set_permissions(self.folder.path().join("data/base").join(database), mode).expect("its folder");
    }

    /// Starts PgBouncer in front of it, with `mode` as the `pool_mode`. Returns that process and its URL.
    pub fn pooler(&self, mode: &str) -> (Running, String) {
        let (port, server_port) = (free_port(), self.port);
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={server_port} user=app password={PASSWORD}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = {mode}\n"
        );
        let file = self.folder.path().join(format!("pgbouncer-{port}.ini"));
        fs::write(&file, settings).expect("the folder is writable");
        assert!(Path::new(PGBOUNCER).exists(), "install Debian's pgbouncer package");
        let mut pooler = Running::start(self.program(PGBOUNCER).arg(file));
        wait_until("PgBouncer to start", || {
            assert!(pooler.is_running(), "{}", pooler.stderr());
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        (pooler, format!("postgres://app@127.0.0.1:{port}/postgres"))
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
