use ring::digest::{Digest, SHA256, digest};
use wuzzy_settings::{SettingError, Vars};

use super::address::Address;

/// What the admin routes ask of a caller.
#[derive(Clone)]
pub(crate) enum AdminGate {
    /// They answer 404.
    Off,
    /// To be on this machine.
    Loopback,
    /// The token with this digest. Comparing digests hides the token's length too.
    Token(Digest),
}

impl AdminGate {
    pub fn from_vars(vars: &Vars, address: &Address) -> Result<Self, SettingError> {
        if !vars.flag("ADMIN_ENABLED", false)? {
            return Ok(Self::Off);
        }
        match vars.text("ADMIN_TOKEN") {
            Some(token) if token.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                Ok(Self::Token(digest(&SHA256, token.as_bytes())))
            }
            Some(_) => Err(SettingError::new("ADMIN_TOKEN", "is sent in a header; write it in plain ASCII")),
            None if address.is_loopback() => Ok(Self::Loopback),
            None => Err(SettingError::new(
                "ADMIN_TOKEN",
                format!(
                    "is unset, so anyone who reaches {} could read the admin routes; \
                     set it to the output of `openssl rand -hex 32`, or set ADMIN_ENABLED=false",
                    address.host
                ),
            )),
        }
    }
}
