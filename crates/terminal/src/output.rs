use std::io::{self, Write};

use serde::Serialize;

/// Where a command's result goes: stdout, as text for people or as one JSON value.
#[derive(Debug, Clone, Copy)]
pub struct Output {
    /// Whether `--json` was given.
    pub json: bool,
}

impl Output {
    /// Prints `value` under `--json`, and otherwise `text`, made [`plain`](crate::plain).
    pub fn report(self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        if self.json {
            writeln!(stdout, "{}", serde_json::to_string(value)?)
        } else {
            writeln!(stdout, "{}", crate::plain(text().trim_end()))
        }
    }
}
