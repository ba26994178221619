//! One bash for a whole page, so that its variables, folder and background jobs last from step to step.

use std::{fs, io::Write, os::unix::process::CommandExt, time::Instant};

use anyhow::ensure;
use tempfile::NamedTempFile;
use wuzzy_testkit::{PATIENCE, Running, Wuzzy, wait_until};

use super::transcript::Step;

pub struct Shell {
    bash: Running,
    /// The process id and the output of each background job.
    jobs: Vec<(String, NamedTempFile)>,
}

impl Shell {
    pub fn open(wuzzy: &Wuzzy) -> Self {
        let mut bash = Running::start(wuzzy.command_at("bash").args(["-o", "pipefail"]).process_group(0));
        // Whatever ends the shell ends all that it started, which is its process group.
        writeln!(bash.stdin(), "trap 'trap \"\" TERM; kill 0; wait' EXIT").expect("bash listens");
        Self { bash, jobs: Vec::new() }
    }

    /// Returns what the step printed, if that is what the page shows. A command that ends in `&` has to get that far.
    pub fn run(&mut self, step: &Step) -> anyhow::Result<String> {
        let output = NamedTempFile::new()?;
        let (path, mut printed) = (output.path().to_owned(), String::new());
        if let Some(command) = step.command.strip_suffix('&') {
            let job = self.ask(&format!("{command} < /dev/null &> {path:?} & echo $!"));
            let began = Instant::now();
            wait_until("a job to start", || {
                let has_ended = !self.is_running(&job);
                printed = fs::read_to_string(&path).expect("the output is text");
                has_ended || step.shows(&printed) || began.elapsed() > PATIENCE / 2
            });
            self.jobs.push((job, output));
        } else {
            let typed = format!("(exit $last); {{ {}\n}} < /dev/null &> {path:?}", step.command);
            let code = self.ask(&format!("{typed}; last=$?; echo $last"));
            printed = fs::read_to_string(&path)?;
            ensure!(code == "0" || step.may_fail, "it exited {code}:\n{printed}");
        }
        ensure!(step.shows(&printed), "it printed\n{printed}but the page shows\n{}", step.shown);
        Ok(printed)
    }

    /// Fails if a background job has ended.
    pub fn check_jobs(&mut self) -> anyhow::Result<()> {
        for (job, output) in std::mem::take(&mut self.jobs) {
            ensure!(self.is_running(&job), "a job has ended:\n{}", fs::read_to_string(output)?);
        }
        Ok(())
    }

    fn is_running(&mut self, job: &str) -> bool {
        self.ask(&format!("kill -0 {job}; echo $?")) == "0"
    }

    /// Runs a script that prints one line.
    fn ask(&mut self, script: &str) -> String {
        writeln!(self.bash.stdin(), "{script}").expect("bash listens");
        self.bash.line()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.bash.terminate();
    }
}
