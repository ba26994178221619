//! Why a message was turned down.

use std::fmt::Display;

/// What a handler returns.
pub type Handled<T = ()> = Result<T, Refusal>;

/// A message that changed nothing. The sender gets `<Action>-Error` with the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The process has no such action.
    UnknownAction,
    /// One line that gives the cause and, where there is one, the cure.
    Because(String),
}

impl Refusal {
    /// A refusal for this reason.
    pub fn because(reason: impl Display) -> Self {
        Self::Because(reason.to_string())
    }

    /// The reason, as the sender reads it.
    pub fn reason(&self) -> &str {
        match self {
            Self::UnknownAction => "This process has no such Action",
            Self::Because(reason) => reason,
        }
    }
}

/// Returns a [`Refusal`] with a formatted reason.
#[macro_export]
macro_rules! refuse {
    ($($reason:tt)+) => {
        return Err($crate::Refusal::Because(format!($($reason)+)))
    };
}
