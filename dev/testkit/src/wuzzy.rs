use std::{
    collections::BTreeMap,
    ffi::OsStr,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Answer, Chain, NOBODY, Run, Running, TestDb, repository, request, run, tools};

/// What the programs may see of the real environment: how to find programs and reach package hosts.
const INHERITED: [&str; 7] =
    ["PATH", "HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY"];
/// A loopback port where nothing listens, in place of any default that names a public service.
const NOWHERE: &str = "http://127.0.0.1:9";

/// The path of one of the workspace's programs, built with the same profile as the caller.
pub fn program(name: &str) -> PathBuf {
    let target = repository(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let path = target.join(if cfg!(debug_assertions) { "debug" } else { "release" }).join(name);
    assert!(path.exists(), "{} is missing; run `cargo build --workspace` first", path.display());
    path
}

/// One installation of Wuzzy: a working folder, a database and settings for its real programs.
#[derive(Debug)]
pub struct Wuzzy {
    settings: BTreeMap<String, String>,
    programs: Option<PathBuf>,
    user: Option<u32>,
    db: Option<TestDb>,
    folder: TempDir,
}

impl Wuzzy {
    /// On a [`TestDb`], with the meter off, lexical search and no host spacing.
    #[allow(clippy::new_without_default, reason = "it starts a server")]
    pub fn new() -> Self {
        let (mut wuzzy, db) = (Self::as_installed(), TestDb::new());
        wuzzy.set("DATABASE_URL", db.url()).set("DB_MIGRATIONS_RUN", "true").set("X402_ENABLED", "false");
        wuzzy.set("SEARCH_MODE", "lexical").set("CRAWL_MIN_HOST_INTERVAL_MS", "0");
        wuzzy.db = Some(db);
        wuzzy
    }

    /// As a user first has it: default settings and a built-in database of its own, but on a free port.
    pub fn as_installed() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let home = folder.path().join("home");
        let mut wuzzy = Self { settings: BTreeMap::new(), programs: None, user: None, db: None, folder };
        wuzzy.set("WUZZY_HOME", home.to_string_lossy()).set("WUZZY_CACHE", tools::cache().to_string_lossy());
        wuzzy.set("PORT", "0").set("X402_FACILITATOR_URL", NOWHERE);
        wuzzy
    }

    /// Sets a setting for programs started from now on. An empty value unsets it.
    pub fn set(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        self.settings.insert(name.to_owned(), value.into());
        self
    }

    /// Points every chain setting at `chain`, and gives it the attester's key. The meter stays as it was.
    pub fn use_chain(&mut self, chain: &Chain) -> &mut Self {
        self.set("X402_NETWORK", "base-sepolia").set("X402_FACILITATOR_URL", &chain.facilitator_url);
        self.set("X402_PAY_TO", &chain.account("payTo").address);
        self.set("EAS_CHAIN", "base-sepolia").set("BASE_RPC_URL", &chain.rpc_url);
        self.set("EAS_ATTESTER", &chain.account("attester").address).set("EAS_CONFIRMATIONS", "1");
        self.set("ATTESTER_PRIVATE_KEY", &chain.account("attester").key)
    }

    /// Runs the programs in `bin` in place of the workspace's.
    pub fn use_programs_in(&mut self, bin: &Path) -> &mut Self {
        self.programs = Some(bin.to_owned());
        self
    }

    /// Runs programs as the user `nobody`, at home in the working folder and with the default folders. Needs root.
    pub fn hand_to_nobody(&mut self) -> &mut Self {
        run(Command::new("chown").args(["-Rh", &format!("{NOBODY}:{NOBODY}")]).arg(self.folder())).succeeds();
        self.user = Some(NOBODY);
        let home = self.folder().display().to_string();
        self.set("HOME", home).set("WUZZY_HOME", "").set("WUZZY_CACHE", "")
    }

    /// Its database.
    pub fn db(&self) -> &TestDb {
        self.db.as_ref().expect("this installation has a built-in database, not a TestDb")
    }

    /// The folder that its programs work in.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// One of its programs, with these settings and no others.
    pub fn command(&self, name: &str) -> Command {
        self.command_at(self.programs.as_ref().map_or_else(|| program(name), |bin| bin.join(name)))
    }

    /// Any program, in its folder and with its settings.
    pub fn command_at(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let settings = self.settings.iter().filter(|(_, value)| !value.is_empty());
        let mut command = Command::new(program);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command.env_clear().envs(inherited).envs(settings).current_dir(self.folder());
        command
    }

    /// Runs `wuzzy-cli` to its end.
    pub fn cli(&self, arguments: &[&str]) -> Run {
        run(self.command("wuzzy-cli").args(arguments))
    }

    /// Starts `wuzzy-cli` in the background.
    pub fn spawn(&self, arguments: &[&str]) -> Running {
        Running::start(self.command("wuzzy-cli").args(arguments))
    }

    /// Starts `wuzzy-api`, and waits until it listens.
    pub fn api(&self) -> Server {
        Server::announced_by(Running::start(&mut self.command("wuzzy-api")))
    }
}

/// A running Wuzzy server.
#[derive(Debug)]
pub struct Server {
    /// Such as `http://127.0.0.1:3000`.
    pub origin: String,
    pub process: Running,
}

impl Server {
    /// Waits for `process` to print the URL that it serves.
    pub fn announced_by(process: Running) -> Self {
        loop {
            if let Some(url) = process.line().split_whitespace().find(|word| word.starts_with("http://")) {
                return Self { origin: url.trim_end_matches('/').to_owned(), process };
            }
        }
    }

    /// The URL of `path`.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Sends a request, which must get an answer.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Option<&str>) -> Answer {
        match request(method, &self.url(path), headers, body) {
            Ok(answer) => answer,
            Err(error) => panic!("{method} {path}: {error}\n{}", self.process.stderr()),
        }
    }

    /// A GET.
    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], None)
    }

    /// A POST of JSON.
    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.send("POST", path, &[], Some(&body.to_string()))
    }
}
