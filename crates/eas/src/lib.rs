//! What Wuzzy puts onchain through the Ethereum Attestation Service, and whether a receipt holds.
//!
//! A [`Claim`] says what one fetch of a page hashed to. It is attested by itself or as a leaf of a
//! [`merkle::Tree`]. A search result repeats it as a [`Receipt`], which a [`Checker`] compares with the chain:
//!
//! ```no_run
//! use wuzzy_eas::{Checker, Receipt, Rpc, parse_address};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rpc = Rpc::new("http://127.0.0.1:8545".parse()?);
//! let checker = Checker::new(rpc, parse_address("0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC")?);
//! for receipt in Receipt::all_in(&std::fs::read_to_string("results.json")?)? {
//!     println!("{}: {}", receipt.url, checker.check(&receipt)?);
//! }
//! # Ok(()) }
//! ```
//!
//! A passage's [`TextProof`] ties it to a [`text_tree`] that the attester committed to: see [`Reading::quotation`].
//!
//! The crate knows no index, owner or payer, and has no database. Its calls block.

mod base64_text;
mod blocks;
mod check;
mod claim;
mod config;
mod contract;
pub mod gas;
mod key;
pub mod merkle;
mod nonce;
mod quotation;
mod receipt;
pub mod rpc;
mod schema;
pub mod text_tree;
mod transaction;

pub use blocks::{Block, Depth, first_block};
pub use check::{CheckError, Checker, Mismatch, Reading, Verdict};
pub use claim::Claim;
pub use config::EasConfig;
pub use contract::{Attestation, Call, EAS_ADDRESS, Eas};
pub use ethers_core::types::{Address, H256, U256};
pub use key::AttesterKey;
pub use nonce::NonceStatus;
pub use quotation::{Quotation, TextProof};
pub use receipt::{Anchor, Provenance, Receipt, ReceiptError, timestamp};
pub use rpc::{Rpc, RpcError};
pub use schema::Schema;
pub use transaction::{Delivery, Fees, Market, SignedTransaction, Transaction};
pub use wuzzy_evm::{Network, checksummed, parse_address};
