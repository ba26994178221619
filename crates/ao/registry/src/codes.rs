//! One-time registration codes.
//!
//! A code travels in public tags, and a nest can name any owner that it likes. So a code that is bound to an
//! owner admits only the nest that this owner has approved, in a message that they signed.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha512};
use wuzzy_ao_process::{Account, Handled, Refusal, refuse};

const MAX_CODES: usize = 1_000;

/// The SHA-512 of a registration code, in lower-case hex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CodeHash(String);

impl CodeHash {
    /// The hash of `code`.
    pub fn of(code: &str) -> Self {
        Self(hex::encode(Sha512::digest(code)))
    }
}

impl FromStr for CodeHash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_hash = text.len() == 128 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash
            .then(|| Self(text.to_ascii_lowercase()))
            .ok_or("expected the code's SHA-512, as 128 hex digits")
    }
}

impl TryFrom<String> for CodeHash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for CodeHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Codes(BTreeMap<CodeHash, Code>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Code {
    /// With none, the code admits whoever shows it first.
    owner: Option<Account>,
    approved_nest: Option<Account>,
}

impl Codes {
    pub(crate) fn add(&mut self, hash: CodeHash, owner: Option<Account>) -> Handled {
        if self.0.contains_key(&hash) {
            refuse!("That code is listed already; remove it first to change its owner");
        }
        self.merge(Self(BTreeMap::from([(hash, Code { owner, approved_nest: None })])))
    }

    pub(crate) fn merge(&mut self, other: Self) -> Handled {
        if self.0.len() + other.0.keys().filter(|hash| !self.0.contains_key(hash)).count() > MAX_CODES {
            refuse!("The registry keeps at most {MAX_CODES} unspent codes; remove some first");
        }
        self.0.extend(other.0);
        Ok(())
    }

    pub(crate) fn remove(&mut self, hash: &CodeHash) -> Handled {
        self.0.remove(hash).map(drop).ok_or_else(unknown)
    }

    pub(crate) fn hashes(&self) -> Vec<&CodeHash> {
        self.0.keys().collect()
    }

    /// Records which nest `signer` wants their code spent on. An unbound code needs no approval.
    pub(crate) fn approve(&mut self, hash: &CodeHash, signer: &Account, nest: Account) -> Handled {
        let code = self.0.get_mut(hash).ok_or_else(unknown)?;
        match &code.owner {
            Some(owner) if owner == signer => code.approved_nest = Some(nest),
            Some(owner) => refuse!("That code is bound to another wallet, {owner}"),
            None => {}
        }
        Ok(())
    }

    /// Burns the code if it admits `nest`, and returns whether `claimed_owner` has signed for that nest.
    pub(crate) fn spend(
        &mut self,
        hash: &CodeHash,
        nest: &Account,
        claimed_owner: &Account,
    ) -> Handled<bool> {
        let code = self.0.get(hash).ok_or_else(unknown)?;
        if let Some(owner) = code.owner.as_ref().filter(|_| code.approved_nest.as_ref() != Some(nest)) {
            refuse!("That code is bound to {owner}, who must send Approve-Nest for this nest first");
        }
        let verified = code.owner.as_ref() == Some(claimed_owner);
        self.0.remove(hash);
        Ok(verified)
    }
}

fn unknown() -> Refusal {
    Refusal::because("Invalid registration code: it is unknown or already spent")
}
