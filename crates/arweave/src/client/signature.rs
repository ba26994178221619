//! Checks the kinds of signature that data on Arweave carries.

use crypto_bigint::modular::runtime_mod::{DynResidue, DynResidueParams};
use crypto_bigint::{Encoding, U64, U4096};
use ethers_core::types::{Address, Signature};
use ethers_core::utils::{hex, keccak256};
use ring::signature::{ED25519, UnparsedPublicKey};

use super::sha256;

/// The size of an Arweave key's modulus, and of its signatures.
pub(super) const RSA_BYTES: usize = 512;

/// The signature types of ANS-104 that can be checked here.
#[derive(Clone, Copy)]
pub(super) enum Scheme {
    Arweave = 1,
    Ed25519 = 2,
    Ethereum = 3,
    Solana = 4,
}

impl Scheme {
    /// The schemes whose public keys are this long. Gateways do not report an item's type.
    pub(super) fn for_key(owner: &[u8]) -> &'static [Self] {
        match owner.len() {
            RSA_BYTES => &[Self::Arweave],
            32 => &[Self::Ed25519, Self::Solana],
            65 => &[Self::Ethereum],
            _ => &[],
        }
    }

    pub(super) fn verify(self, owner: &[u8], message: &[u8], signature: &[u8]) -> bool {
        let ed25519 =
            |message: &[u8]| UnparsedPublicKey::new(&ED25519, owner).verify(message, signature).is_ok();
        match self {
            Self::Arweave => verify_pss(owner, message, signature),
            Self::Ed25519 => ed25519(message),
            Self::Solana => ed25519(hex::encode(message).as_bytes()),
            Self::Ethereum => owner.split_first().is_some_and(|(_, point)| {
                let signer = Address::from_slice(&keccak256(point)[12..]);
                Signature::try_from(signature)
                    .is_ok_and(|signature| signature.verify(message, signer).is_ok())
            }),
        }
    }
}

/// RSASSA-PSS with SHA-256 (RFC 8017, 9.1.2) and a salt of any length. ring accepts 32 bytes only,
/// while Arweave's JavaScript libraries sign with the longest salt that fits.
fn verify_pss(modulus: &[u8], message: &[u8], signature: &[u8]) -> bool {
    let Some(encoded) = open(modulus, signature) else { return false };
    let (masked, tail) = encoded.split_at(RSA_BYTES - 33);
    let (hash, trailer) = tail.split_at(32);
    let mask = (0u32..).flat_map(|counter| sha256(&[hash, &counter.to_be_bytes()]));
    let mut block: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
    block[0] &= 0x7f;
    let padding = block.iter().take_while(|&&byte| byte == 0).count();
    let [1, salt @ ..] = &block[padding..] else { return false };
    masked[0] < 0x80 && trailer == [0xbc] && sha256(&[&[0; 8], &sha256(&[message]), salt]) == hash
}

/// Raises `signature` to the power 65537, under an odd modulus of exactly 4,096 bits.
fn open(modulus: &[u8], signature: &[u8]) -> Option<[u8; RSA_BYTES]> {
    let modulus: [u8; RSA_BYTES] = modulus.try_into().ok()?;
    let signature: [u8; RSA_BYTES] = signature.try_into().ok()?;
    if modulus[0] < 0x80 || modulus[RSA_BYTES - 1].is_multiple_of(2) || signature >= modulus {
        return None;
    }
    let params = DynResidueParams::new(&U4096::from_be_bytes(modulus));
    let power =
        DynResidue::new(&U4096::from_be_bytes(signature), params).pow_bounded_exp(&U64::from_u32(65_537), 17);
    Some(power.retrieve().to_be_bytes())
}
