//! What happens off chain: publishing modules, spawning and messaging processes, the oracle, and archiving.
//!
//! Everything here blocks. No service has a default address, because whatever is sent to one is public
//! and permanent.

mod archive;
mod config;
mod deploy;
mod error;
mod file;
mod module;
mod nest;
mod oracle;
mod units;
mod upgrade;

pub use archive::{Archiver, Snapshot};
pub use config::{Placement, bundler, gateway, wallet};
pub use deploy::{Deployer, Deployment, invite};
pub use error::Error;
pub use file::read_text;
pub use module::{Kind, Module};
pub use nest::{Results, request_crawls, search};
pub use oracle::{Event, Oracle};
pub use units::{Client, Reader};
pub use upgrade::copy_state;
pub use wuzzy_ao_process::{Message, Outgoing};
