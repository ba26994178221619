//! The little markdown that the procedures here write.

use std::borrow::Cow;

/// With each run of white space and control characters made one space, and none at either end.
pub fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

pub fn code_span(code: &str) -> String {
    let marks = backticks_around(code, 1);
    let padding = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    format!("{marks}{padding}{code}{padding}{marks}")
}

pub fn fenced(language: &str, code: &str) -> String {
    let fence = backticks_around(code, 3);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn backticks_around(code: &str, least: usize) -> String {
    let longest = code.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}

/// Keeps a line of prose from being read as a heading, a quote, a fence or an underline.
pub fn escape_start(line: &str) -> Cow<'_, str> {
    let is_rule = !line.is_empty() && line.bytes().all(|byte| b"-=".contains(&byte));
    let is_fence =
        line.starts_with("~~~") || line.starts_with("```") && !line.trim_start_matches('`').contains('`');
    if is_rule || is_fence || line.starts_with(['#', '>']) { format!("\\{line}").into() } else { line.into() }
}
