//! A Chromium process, driven by the DevTools protocol over a pipe.

use std::collections::VecDeque;
use std::fs::Permissions;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use wuzzy_net::quote;

use crate::Miss;
use crate::body::MIB;

const PROGRAMS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
/// Chromium reads commands from descriptor 3 and writes to 4.
const WITH_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// Room for the largest DOM, escaped.
const MAX_MESSAGE_BYTES: u64 = 64 * MIB;
const LONGEST_START: Duration = Duration::from_secs(30);
/// Whom root runs Chromium as. No account has this id, whereas `nobody` owns the files of root's built-in database.
const NO_ACCOUNT: u32 = 65533;

/// Every connection, even to loopback, must go through a proxy whose name does not resolve, and no other name does.
/// So what cannot be intercepted, such as a WebSocket or WebRTC, gets nowhere.
const NO_NETWORK: [&str; 5] = [
    "--proxy-server=nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
];
const FLAGS: [&str; 12] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--block-new-web-contents",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-sync",
    "--js-flags=--max-old-space-size=512",
];

/// The first Chromium in the folders of a `PATH`.
pub(crate) fn find_chromium(path: &str) -> Option<PathBuf> {
    let candidates = |name| std::env::split_paths(path).map(move |folder| folder.join(name));
    PROGRAMS.into_iter().flat_map(candidates).find(|program| program.is_absolute() && program.is_file())
}

pub(super) struct Browser {
    process: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    /// Events that came while an answer was awaited.
    pub backlog: VecDeque<Value>,
    last_id: u64,
    /// Outside the profile, where the browser could put a link in its place.
    log: NamedTempFile,
    _profile: TempDir,
}

impl Browser {
    pub fn start(program: &Path, user_agent: &str) -> Result<Self, Miss> {
        let mut browser = Self::spawn(program, user_agent, &[])?;
        // Most containers allow no sandbox. Root's browser can go without, since its user owns nothing.
        if is_root() && browser.lacks_sandbox() {
            return Self::spawn(program, user_agent, &["--no-sandbox"]);
        }
        Ok(browser)
    }

    /// Whether it exits before its first answer, for want of a sandbox.
    fn lacks_sandbox(&mut self) -> bool {
        let answer =
            self.send(None, "Browser.getVersion", json!({})).and_then(|_| self.receive(LONGEST_START));
        let log = self.log().to_ascii_lowercase();
        answer.is_err() && (log.contains("sandbox") || log.contains("namespace"))
    }

    fn spawn(program: &Path, user_agent: &str, more_flags: &[&str]) -> Result<Self, Miss> {
        let start = || -> io::Result<Self> {
            // Root's own temporary folder may be shut to other users.
            let parent = if is_root() { "/tmp".into() } else { tempfile::env::temp_dir() };
            let profile = tempfile::Builder::new()
                .prefix("wuzzy-browser")
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent)?;
            let mut command = Command::new("/bin/sh");
            command.args(["-c", WITH_PIPES]).arg(program).args(FLAGS).args(NO_NETWORK).args(more_flags);
            command.arg(format!("--user-agent={user_agent}"));
            command.arg(format!("--user-data-dir={}", profile.path().display()));
            if is_root() {
                std::os::unix::fs::chown(&profile, Some(NO_ACCOUNT), Some(NO_ACCOUNT))?;
                command.uid(NO_ACCOUNT).gid(NO_ACCOUNT).current_dir(&profile);
            }
            // Our own environment holds keys and passwords.
            command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", profile.path());
            let log = NamedTempFile::new()?;
            let mut process =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen()?).spawn()?;
            let (commands, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
            let (sender, messages) = mpsc::channel();
            std::thread::spawn(move || forward(output, &sender));
            Ok(Self {
                process,
                commands,
                messages,
                backlog: VecDeque::new(),
                last_id: 0,
                log,
                _profile: profile,
            })
        };
        start().map_err(|error| Miss::Unrendered(format!("Chromium did not start ({error})")))
    }

    /// Sends a command to a tab's session, or to the browser itself, and returns the id that its answer will have.
    pub fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> Result<u64, Miss> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).map_err(|_| self.exited())?;
        Ok(self.last_id)
    }

    /// The next answer or event, if one comes in time.
    pub fn receive(&self, wait: Duration) -> Result<Option<Value>, Miss> {
        match self.messages.recv_timeout(wait) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.exited()),
        }
    }

    fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    fn exited(&self) -> Miss {
        let log = self.log();
        let last_words = log.lines().find(|line| line.contains("FATAL")).or(log.lines().last());
        Miss::Unrendered(format!("Chromium exited ({})", quote(last_words.unwrap_or("with no message"))))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Closed in good order, it ends its own processes and removes its temporary files.
        if self.send(None, "Browser.close", json!({})).is_ok() {
            while let Ok(Some(_)) = self.receive(Duration::from_secs(5)) {}
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Passes on each message, which is JSON and a zero byte.
fn forward(output: impl Read, messages: &Sender<Value>) {
    let (mut output, mut message) = (BufReader::new(output), Vec::new());
    while output.by_ref().take(MAX_MESSAGE_BYTES).read_until(0, &mut message).is_ok()
        && message.pop() == Some(0)
    {
        if serde_json::from_slice(&message).is_ok_and(|message| messages.send(message).is_err()) {
            return;
        }
        message.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts a script in Chromium's place, and returns its last words.
    fn last_words_of(script: &str) -> String {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let program = folder.path().join("chromium");
        std::fs::write(&program, format!("#!/bin/sh\n{script}")).unwrap();
        for path in [folder.path(), &program] {
            std::fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        }
        Browser::start(&program, "WuzzyBot").unwrap().receive(LONGEST_START).unwrap_err().to_string()
    }

    #[test]
    fn the_browser_is_never_root_and_keeps_its_sandbox_where_it_can() {
        let user = if is_root() { NO_ACCOUNT } else { rustix::process::geteuid().as_raw() };
        let said =
            last_words_of(r#"case "$*" in *--no-sandbox*) echo bare;; *) echo "user $(id -u)";; esac >&2"#);
        assert!(said.contains(&format!("(user {user})")), "{said}");

        let said = last_words_of(
            r#"case "$*" in *--no-sandbox*) echo "bare $(id -u)";; *) echo "No usable sandbox!";; esac >&2"#,
        );
        let expected = if is_root() { format!("(bare {user})") } else { "No usable sandbox".to_owned() };
        assert!(said.contains(&expected), "{said}");
    }
}
