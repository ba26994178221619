//! What Wuzzy's AO processes share: messages, roles, export and import, and the module ABI.
//!
//! A process is a plain state machine that implements [`Process`]. A [`Runtime`] wraps it with the checks
//! and actions that every process has, and [`export_module!`] hands that to the AO loader. Nothing here
//! reads a clock or a random number, so the same messages always give the same state.

#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub mod abi;
mod acl;
mod context;
mod message;
mod outgoing;
pub mod paging;
pub mod protocol;
mod refusal;
mod runtime;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;

pub use acl::Roles;
pub use context::{Context, PERMISSION_DENIED};
pub use message::{Account, Message};
pub use outgoing::{Outgoing, clip};
pub use refusal::{Handled, Refusal};
pub use runtime::{Process, Runtime};

/// Makes a [`Process`] the crate's AO module when it is built for wasm. On other targets it does nothing.
#[macro_export]
macro_rules! export_module {
    ($process:ty) => {
        #[cfg(target_family = "wasm")]
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn handle(message: *const u8, env: *const u8) -> *const u8 {
            thread_local!(static RUNTIME: std::cell::RefCell<$crate::Runtime<$process>> = Default::default());
            // SAFETY: the loader passes two NUL-terminated strings.
            RUNTIME.with_borrow_mut(|runtime| unsafe { $crate::abi::handle(runtime, message, env) })
        }
    };
}
