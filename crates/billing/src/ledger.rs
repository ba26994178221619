//! Every write to the `payments` table. Each change of state names the states it may come from.
//!
//! A paid search waits for the disk once, in [`settlements::mark_settling`], since money moves only after that.

pub mod answers;
pub mod claims;
pub mod settlements;
mod shared;
pub mod sign_ins;
