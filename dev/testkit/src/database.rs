use std::{
    path::PathBuf,
    process::Command,
    sync::LazyLock,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde_json::Value;
use wuzzy_localdb::{LocalDb, LocalDbConfig};
use wuzzy_settings::Folders;

use crate::{run, tools};

/// A database this old was left by a test run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// The built-in Postgres that all tests share, apart from any user's.
static SERVER: LazyLock<TestServer> = LazyLock::new(TestServer::attach);

struct TestServer {
    local: LocalDb,
}

impl TestServer {
    fn attach() -> Self {
        let folders = Folders { home: tools::cache().join("tests/home"), cache: tools::cache() };
        let config = LocalDbConfig { folders, idle: Duration::from_secs(60) };
        let local = LocalDb::attach(&config, &|_, _, _| {}).unwrap_or_else(|error| panic!("{error}"));
        let server = Self { local };
        // Test data need not survive a power cut.
        server.admin("ALTER SYSTEM SET fsync = off");
        server.admin("SELECT pg_reload_conf()");
        let cutoff = seconds(SystemTime::now() - ABANDONED_AFTER);
        let abandoned =
            format!("SELECT datname FROM pg_database WHERE datname BETWEEN 'test_' AND 'test_{cutoff}'");
        for name in server.admin(&abandoned).lines() {
            server.admin(&format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)"));
        }
        server
    }

    fn admin(&self, statement: &str) -> String {
        psql(&self.local.url("postgres"), statement)
    }
}

pub(crate) fn psql(url: &str, statements: &str) -> String {
    let mut psql = Command::new(TestDb::programs().join("psql"));
    run(psql.args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-d", url, "-c", statements])).succeeds().stdout
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).expect("the clock is past 1970").as_secs()
}

/// An empty database of one test's own, dropped with this value.
#[derive(Debug)]
pub struct TestDb {
    name: String,
    url: String,
}

impl TestDb {
    /// Creates it. `Db::open(&DatabaseConfig::at(db.url())?, …)` migrates it.
    #[allow(clippy::new_without_default, reason = "it starts a server")]
    pub fn new() -> Self {
        let name = format!("test_{}_{}", seconds(SystemTime::now()), uuid::Uuid::new_v4().simple());
        SERVER.admin(&format!("CREATE DATABASE {name}"));
        Self { url: SERVER.local.url(&name), name }
    }

    /// Its connection URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Runs statements, and returns what they select as trimmed text.
    pub fn execute(&self, statements: &str) -> String {
        psql(&self.url, statements).trim().to_owned()
    }

    /// The rows of a query, as JSON objects.
    pub fn rows(&self, query: &str) -> Vec<Value> {
        let text = self.execute(&format!("SELECT coalesce(json_agg(found), '[]') FROM ({query}) found"));
        serde_json::from_str(&text).expect("Postgres writes JSON")
    }

    /// `count(*)` of `from`: a table, with any `WHERE`.
    pub fn count(&self, from: &str) -> u64 {
        self.execute(&format!("SELECT count(*) FROM {from}")).parse().expect("a count")
    }

    /// Cuts every connection to it, as a restart would, and refuses new ones until `meanwhile` returns.
    pub fn while_unreachable(&self, meanwhile: impl FnOnce()) {
        let name = &self.name;
        SERVER.admin(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"));
        SERVER.admin(&format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        ));
        meanwhile();
        SERVER.admin(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true"));
    }

    /// The folder of `psql`, `pg_dump` and the other Postgres programs.
    pub fn programs() -> PathBuf {
        wuzzy_localdb::postgres_programs(&tools::cache(), &|_, _, _| {})
            .unwrap_or_else(|error| panic!("{error}"))
    }
}

impl Drop for TestDb {
    fn drop(&mut self) {
        let statement = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        let mut psql = Command::new(Self::programs().join("psql"));
        // A failure here must not hide the test's own; a later run clears what is left.
        let _ = psql.args(["-Xq", "-d", &SERVER.local.url("postgres"), "-c", &statement]).output();
    }
}
