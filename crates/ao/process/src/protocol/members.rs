//! Who belongs: a registry's nests, and a queue's crawlers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Account, Handled, Message, Outgoing, Roles, refuse};

/// The most crawlers that a queue lists.
pub const MAX_CRAWLERS: usize = 100;
/// The most nests that a registry lists, and so that a queue serves.
pub const MAX_NESTS: usize = 10_000;

/// The body of `Register-Nest` and `Update-Registration`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registration {
    /// Who the nest says owns it.
    pub owner: Account,
    /// Its granted roles.
    pub acl: Roles,
}

impl Registration {
    /// The registration that a message carries. Anybody can send one, and JSON takes many times its size to parse.
    pub fn read(message: &Message) -> Handled<Self> {
        const MAX_BYTES: usize = 64 * 1024;
        if message.data.len() > MAX_BYTES {
            refuse!("A registration takes at most {MAX_BYTES} bytes");
        }
        message.json()
    }
}

/// The crawlers that a queue vouches for. Messages can overtake one another, so each list has a version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crawlers {
    /// Rises with every change.
    pub version: u64,
    /// Their process ids.
    pub ids: BTreeSet<Account>,
}

impl Crawlers {
    /// A message with this action that carries the list.
    pub fn announce(&self, action: &str) -> Outgoing {
        Outgoing::new(action).tag("Crawlers-Version", self.version).json(&self.ids)
    }

    /// The list that a message carries.
    pub fn read(message: &Message) -> Handled<Self> {
        let crawlers =
            Self { version: message.optional("Crawlers-Version")?.unwrap_or(0), ids: message.json()? };
        if crawlers.ids.len() > MAX_CRAWLERS {
            refuse!("A queue lists at most {MAX_CRAWLERS} crawlers");
        }
        Ok(crawlers)
    }
}
