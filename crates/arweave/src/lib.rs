//! Arweave addresses, manifests, signed data items and gateways.
//!
//! [`Id`], [`Address`], [`Manifest`] and [`Tag`] do no I/O and build for wasm, so AO processes share them.
//! Wallets, items and the gateway client exist on native targets only.

mod address;
#[cfg(not(target_family = "wasm"))]
mod client;
mod id;
mod manifest;
mod tag;

pub use address::{Address, AddressError, Root};
#[cfg(not(target_family = "wasm"))]
pub use client::*;
pub use id::Id;
pub use manifest::{Manifest, ManifestError};
pub use tag::Tag;
