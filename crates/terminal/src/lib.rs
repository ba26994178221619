//! Progress bars, safe text and exit codes for Wuzzy's programs.

mod bars;
mod output;

use std::{
    borrow::Cow,
    io::{IsTerminal, Write},
    process::ExitCode,
};

pub use bars::Bars;
pub use output::Output;
use tracing_subscriber::EnvFilter;
use wuzzy_settings::{SettingError, Vars};

/// Makes untrusted text safe for a terminal: control and direction-changing characters become `�`.
/// Line feeds and tabs stay.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.contains(acts_on_terminal) {
        text.replace(acts_on_terminal, "\u{fffd}").into()
    } else {
        text.into()
    }
}

fn acts_on_terminal(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// [`plain`] on a single line, for titles and messages.
pub fn one_line(text: &str) -> String {
    plain(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// An error and its causes on one line. A cause that its parent already quotes is not repeated.
pub fn describe(error: &anyhow::Error) -> String {
    let mut line = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    one_line(&line)
}

/// Ends a program: an error is printed on one line and gives the exit code `on_error`.
pub fn finish(outcome: anyhow::Result<ExitCode>, on_error: u8) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        // The reader has gone, as with `| head`.
        let io_kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
        if io_kind == Some(std::io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        tell(&format!("error: {}", describe(&error)));
        ExitCode::from(on_error)
    })
}

/// Prints a [`plain`] line on stderr. Unlike `eprintln!`, it does not panic if nobody reads.
fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", plain(line));
}

/// Sends logs to stderr: those that `RUST_LOG`, or else `default_filter`, lets through.
/// They are text on a terminal and JSON lines elsewhere, unless `WUZZY_LOG_JSON` says otherwise.
pub fn start_logs(vars: &Vars, default_filter: &str) -> Result<(), SettingError> {
    let on_terminal = std::io::stderr().is_terminal();
    let filter = vars.parse("RUST_LOG")?.unwrap_or_else(|| EnvFilter::new(default_filter));
    // The tokenizer warns of harmless repeats in the default model's vocabulary, each time that it is loaded.
    let filter = filter.add_directive("tk_encode=error".parse().expect("this is a directive"));
    // The MCP library would log whole calls, with their payments.
    let filter = filter.add_directive("rmcp=error".parse().expect("this is a directive"));
    // At the trace level this would print every request's bytes, with any login or key in its headers.
    let filter = filter.add_directive("ureq_proto=off".parse().expect("this is a directive"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    if vars.flag("WUZZY_LOG_JSON", !on_terminal)? {
        logs.json().flatten_event(true).with_span_list(false).init();
    } else {
        logs.with_ansi(on_terminal).with_target(false).init();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crawled_text_cannot_drive_the_terminal() {
        assert_eq!(plain("a\u{1b}[2J\r\u{9b}\u{202e}b\n\tc é"), "a�[2J���b\n\tc é");
        assert_eq!(one_line("a\r\n  b\u{7}"), "a b�");
    }

    #[test]
    fn an_error_is_one_line_without_repeats() {
        let error = anyhow::anyhow!("disk\nfull").context("saving failed: disk\nfull").context("crawl");
        assert_eq!(describe(&error), "crawl: saving failed: disk full");
    }
}
