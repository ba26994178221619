//! An Arweave wallet: an RSA-4096 key in a JWK file.

use std::fmt;

use ring::rand::SystemRandom;
use ring::rsa::{KeyPair, KeyPairComponents, PublicKeyComponents};
use ring::signature::RSA_PSS_SHA256;
use serde::Deserialize;

use super::signature::RSA_BYTES;
use super::{Bytes, sha256};
use crate::Id;

/// Why a file is not a wallet. No message quotes the file, which may hold a key.
#[derive(Debug, thiserror::Error)]
pub enum WalletError {
    /// The JSON is broken, or lacks a private part.
    #[error(
        "not a private key in JWK form; export the wallet's keyfile, which has n, e, d, p, q, dp, dq and qi"
    )]
    Malformed,
    /// The key is of another size or exponent, or its parts disagree.
    #[error("not an Arweave key; it must be RSA with 4,096 bits and the exponent 65537")]
    Unsuitable,
}

/// A key that signs data items.
pub struct Wallet {
    key: KeyPair,
    modulus: Vec<u8>,
}

#[derive(Deserialize)]
struct Jwk {
    n: Bytes,
    e: Bytes,
    d: Bytes,
    p: Bytes,
    q: Bytes,
    dp: Bytes,
    dq: Bytes,
    qi: Bytes,
}

impl Wallet {
    /// Reads the text of a keyfile.
    pub fn from_jwk(json: &str) -> Result<Self, WalletError> {
        let jwk: Jwk =
            serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|_| WalletError::Malformed)?;
        let [n, e, d, p, q, dp, dq, qi] = [&jwk.n, &jwk.e, &jwk.d, &jwk.p, &jwk.q, &jwk.dp, &jwk.dq, &jwk.qi]
            // Some wallets pad their numbers to a fixed width, which ring refuses.
            .map(|number| &number.0[number.0.iter().take_while(|&&byte| byte == 0).count()..]);
        if n.len() != RSA_BYTES || e != [1, 0, 1] {
            return Err(WalletError::Unsuitable);
        }
        let public_key = PublicKeyComponents { n, e };
        let key =
            KeyPair::from_components(&KeyPairComponents { public_key, d, p, q, dP: dp, dQ: dq, qInv: qi })
                .map_err(|_| WalletError::Unsuitable)?;
        let wallet = Self { key, modulus: n.to_vec() };
        // ring checks dp and dq only when it signs.
        wallet.try_sign(b"").map(|_| wallet).ok_or(WalletError::Unsuitable)
    }

    /// The wallet's address.
    pub fn address(&self) -> Id {
        Id::from_bytes(&sha256(&[&self.modulus]))
    }

    pub(super) fn owner(&self) -> &[u8] {
        &self.modulus
    }

    pub(super) fn try_sign(&self, message: &[u8]) -> Option<Vec<u8>> {
        let mut signature = vec![0; RSA_BYTES];
        self.key.sign(&RSA_PSS_SHA256, &SystemRandom::new(), message, &mut signature).ok()?;
        Some(signature)
    }
}

impl fmt::Debug for Wallet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wallet({})", self.address())
    }
}
