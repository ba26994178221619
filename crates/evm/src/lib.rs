//! Which networks are there, and how are addresses and keys written?
//!
//! Payments and attestations share these and nothing else. `wuzzy-x402` and `wuzzy-eas` export what their users need.

mod key;
mod network;
mod wallet;

pub use key::{InvalidKey, Key};
pub use network::{Naming, Network, UnknownNetwork};
pub use wallet::{InvalidWallet, Wallet, checksummed, parse_address};
