//! What is a valid payment? The x402 protocol, versions 1 and 2, for exact USDC payments on Base.
//!
//! A seller states [`Terms`], reads a [`Payment`] from the request, and asks a [`Facilitator`] to
//! verify and settle it. A buyer reads a [`Quote`] from the 402, picks an [`Offer`] and signs it
//! with a [`Key`]. [`sign_in`] proves control of a wallet without a payment.
//!
//! ```
//! use wuzzy_x402::{Key, Network, Payment, Quote, Terms};
//!
//! let terms = Terms {
//!     network: Network::BaseSepolia,
//!     pay_to: "0x2222222222222222222222222222222222222222".parse()?,
//!     price: "$0.01".parse()?,
//!     resource: "https://api.example/search".into(),
//!     description: "One query".into(),
//!     extensions: Default::default(),
//! };
//! let challenge = terms.challenge("payment is required");
//!
//! let key = Key::random();
//! let quote = Quote::read(Some(&challenge.header), challenge.body.to_string().as_bytes())?;
//! let header = quote.offer(Network::BaseSepolia)?.sign(&key);
//!
//! let payment = Payment::decode(&header.value)?;
//! assert_eq!(payment.authorization.from, key.wallet());
//! terms.check(&payment, chrono::Utc::now())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod authorization;
mod cdp;
mod facilitator;
mod micros;
mod payment;
mod quote;
mod quote_error;
pub mod sign_in;
mod terms;
mod wire;

pub use authorization::Authorization;
pub use cdp::{CdpKey, InvalidCdpKey};
pub use facilitator::{Facilitator, FacilitatorError, Failure, Settlement, Verdict};
pub use micros::{InvalidPrice, Micros};
pub use payment::{Payment, Receipt};
pub use quote::{Offer, Quote};
pub use quote_error::QuoteError;
pub use terms::{Challenge, MAX_VALIDITY_SECONDS, Mismatch, TIMEOUT_SECONDS, Terms};
pub use wire::{Header, Malformed, PAYMENT_REQUIRED, Version};
pub use wuzzy_evm::{InvalidKey, InvalidWallet, Key, Network, UnknownNetwork, Wallet};
