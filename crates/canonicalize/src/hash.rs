use std::{fmt, str::FromStr};

/// A SHA-256 digest. It prints as lower-case hex without `0x`, and parses with or without it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash(pub [u8; 32]);

/// The `rawHash` of a response body, taken after any gzip or deflate coding is undone.
pub fn raw_hash(body: &[u8]) -> Hash {
    sha256(body)
}

/// The `contentHash` of markdown that is already canonical, its final line feed included.
pub fn content_hash(canonical_markdown: &str) -> Hash {
    sha256(canonical_markdown.as_bytes())
}

#[cfg(not(target_family = "wasm"))]
fn sha256(bytes: &[u8]) -> Hash {
    let mut digest = [0; 32];
    digest.copy_from_slice(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref());
    Hash(digest)
}

#[cfg(target_family = "wasm")]
fn sha256(bytes: &[u8]) -> Hash {
    Hash(<sha2::Sha256 as sha2::Digest>::digest(bytes).into())
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a hash is 64 hex digits, with or without 0x")]
pub struct InvalidHash;

impl FromStr for Hash {
    type Err = InvalidHash;

    fn from_str(text: &str) -> Result<Self, InvalidHash> {
        let mut digest = [0; 32];
        hex::decode_to_slice(text.strip_prefix("0x").unwrap_or(text), &mut digest)
            .map_err(|_| InvalidHash)?;
        Ok(Self(digest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn prints_and_parses_hex() {
        assert_eq!(raw_hash(b"abc").to_string(), ABC);
        assert_eq!(ABC.parse(), Ok(content_hash("abc")));
        assert_eq!(format!("0x{}", ABC.to_uppercase()).parse(), Ok(content_hash("abc")));
        assert_eq!(ABC[2..].parse::<Hash>(), Err(InvalidHash));
    }
}
