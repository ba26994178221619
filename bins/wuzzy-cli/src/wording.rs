//! How several commands write the same things.

use chrono::{DateTime, Utc};

/// Patterns as they would be typed, if there are any.
pub fn as_flags(include: &[String], exclude: &[String]) -> Option<String> {
    let include = include.iter().map(|pattern| format!("--include '{pattern}'"));
    let flags: Vec<_> =
        include.chain(exclude.iter().map(|pattern| format!("--exclude '{pattern}'"))).collect();
    (!flags.is_empty()).then(|| flags.join(" "))
}

pub fn time(at: DateTime<Utc>) -> String {
    at.format("%Y-%m-%d %H:%M UTC").to_string()
}
