use std::{
    io::{self, IsTerminal, Write},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::tell;

/// How often progress is written out when stderr is not a terminal.
const LOG_EVERY: Duration = Duration::from_secs(5);

/// Progress on stderr, one stage at a time: a bar on a terminal, an occasional line elsewhere.
#[derive(Default)]
pub struct Bars(Mutex<Option<Stage>>);

struct Stage {
    label: String,
    bar: ProgressBar,
    logged_at: Option<Instant>,
}

impl Bars {
    /// Shows `done` of `total` (0 if unknown). A new `label` replaces the bar before it.
    /// Stages labelled "Downloading …" count bytes.
    pub fn update(&self, label: &str, done: u64, total: u64) {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|stage| stage.label != label);
        let stage = current.get_or_insert_with(|| Stage::start(label, total));
        stage.bar.set_length(total);
        stage.bar.set_position(done);
        if stage.bar.is_hidden() && stage.logged_at.is_none_or(|at| at.elapsed() >= LOG_EVERY) {
            stage.logged_at = Some(Instant::now());
            tell(&match (done, total) {
                (0, 0) => label.to_owned(),
                (_, 0) => format!("{label}: {done}"),
                _ => format!("{label}: {done}/{total}"),
            });
        }
    }

    /// [`Bars::update`] in the shape that libraries take: pass `&bars.progress()`.
    pub fn progress(&self) -> impl Fn(&str, u64, u64) + Sync + '_ {
        |label, done, total| self.update(label, done, total)
    }

    /// Prints a line above the bar.
    pub fn note(&self, line: &str) {
        let print = || tell(line);
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(stage) => stage.bar.suspend(print),
            None => print(),
        }
    }

    /// Asks on stderr. Anything but a yes on stdin is a no.
    pub fn agrees(&self, question: &str) -> bool {
        self.clear();
        let mut answer = String::new();
        let read = write!(io::stderr(), "{} [y/N] ", crate::plain(question))
            .and_then(|()| io::stdin().read_line(&mut answer));
        if !io::stdin().is_terminal() || !answer.ends_with('\n') {
            self.note("");
        }
        read.is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }

    /// Removes the bar. Call it before printing a result.
    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Stage {
    fn start(label: &str, total: u64) -> Self {
        let template = match (total, label.starts_with("Downloading ")) {
            (0, _) => "{spinner} {msg} {elapsed}",
            (_, true) => "{msg} [{bar:30}] {bytes}/{total_bytes}, {eta} left",
            (_, false) => "{msg} [{bar:30}] {human_pos}/{human_len}, {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        let bar = ProgressBar::new(total).with_style(style.progress_chars("=> "));
        bar.set_message(crate::one_line(label));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { label: label.to_owned(), bar, logged_at: None }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
