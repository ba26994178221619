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
    /// A reader that has gone, as with `| head`, is no error, so the command keeps its exit code.
    pub fn report(self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        let result = match self.json {
            true => escaped(&serde_json::to_string(value)?),
            false => crate::plain(text().trim_end()).into_owned(),
        };
        match writeln!(io::stdout(), "{result}") {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }
}

/// The same JSON value. JSON itself escapes only some of the characters that act on a terminal.
fn escaped(json: &str) -> String {
    let (mut safe, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, c) in json.char_indices().filter(|(_, c)| crate::acts_on_terminal(*c)) {
        safe.extend([&json[copied..at], &format!("\\u{:04x}", u32::from(c))]);
        copied = at + c.len_utf8();
    }
    safe + &json[copied..]
}
