//! The messages that pass between Wuzzy's processes, each typed once for its sender and its receiver.

mod members;
mod tasks;
mod views;

pub use members::*;
pub use tasks::*;
pub use views::*;
