use std::{
    io::{BufRead, BufReader},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{
        Mutex,
        mpsc::{Receiver, channel},
    },
};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{PATIENCE, wait_for};

/// How a program ended.
#[derive(Debug, Clone, Default)]
pub struct Run {
    /// Its exit code; `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Panics, showing the output, unless it exited 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Its stdout, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self:?}"))
    }
}

/// Runs a program to its end.
pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A program in the background, killed when dropped.
#[derive(Debug)]
pub struct Running {
    child: Child,
    lines: Mutex<Receiver<String>>,
    log: NamedTempFile,
}

impl Running {
    /// Starts it, with a pipe for stdin.
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().expect("a temporary file");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen().expect("the log reopens"));
        let mut child =
            command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines: Mutex::new(lines), log }
    }

    /// The next line of its stdout.
    #[track_caller]
    pub fn line(&self) -> String {
        let line = self.lines.lock().unwrap().recv_timeout(PATIENCE);
        line.unwrap_or_else(|error| panic!("expected a line ({error}); stderr:\n{}", self.stderr()))
    }

    /// Its stdin.
    pub fn stdin(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().expect("stdin is open until the end")
    }

    /// Its stderr so far.
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).expect("the log is readable")).into_owned()
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Whether it has yet to end.
    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().expect("the child can be polled").is_none()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Sends SIGTERM, and waits for it to end.
    pub fn terminate(&mut self) -> Run {
        self.signal(Signal::TERM)
    }

    pub(crate) fn signal(&mut self, signal: Signal) -> Run {
        if self.is_running() {
            rustix::process::kill_process(Pid::from_child(&self.child), signal).expect("the signal is sent");
        }
        self.finish()
    }

    /// Closes its stdin, and waits for it to end. The result has the lines not read yet.
    pub fn finish(&mut self) -> Run {
        self.child.stdin.take();
        let status = wait_for("a program to end", || self.child.try_wait().expect("the child can be polled"));
        let stdout = self.lines.lock().unwrap().iter().map(|line| line + "\n").collect();
        Run { code: status.code(), stdout, stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}
