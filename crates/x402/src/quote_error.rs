use crate::{Malformed, Network};

/// Why a 402 cannot be answered.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuoteError {
    #[error("the 402 is not an x402 quote: {0}")]
    Malformed(#[from] Malformed),
    #[error("the service does not take exact USDC payments on {0}; check which network it is on")]
    NoOffer(Network),
    #[error("the service does not offer sign-in for this request")]
    NoSignIn,
    #[error("the service asks for a sign-in to another address than the one called; use its public URL")]
    ForeignSignIn,
}
