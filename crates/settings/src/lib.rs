//! Typed reading of Wuzzy's settings, with errors that name the cure.
//!
//! A program calls [`Vars::load`] once. Libraries build their configuration from the result and never
//! read the environment themselves.

mod env_file;
mod folders;
mod interval;
mod vars;

pub use folders::Folders;
pub use interval::{IntervalError, format_interval, parse_interval};
pub use vars::Vars;

/// A setting that cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct SettingError {
    name: String,
    problem: String,
}

impl SettingError {
    /// `problem` says what is wrong with the setting `name`, and what to do about it.
    pub fn new(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { name: name.into(), problem: problem.into() }
    }
}
