//! The wallets that may read an allowlist index.

use std::collections::BTreeSet;

use wuzzy_api_types::AllowlistRequest;
use wuzzy_store::{
    AsyncConnection, Conn,
    indexes::{Index, ReadPolicy, manage},
};
use wuzzy_x402::Wallet;

use super::{IndexError, error::invalid};

const LONGEST_ALLOWLIST: usize = 1000;

/// A valid change to an index's readers.
#[derive(Debug)]
pub struct ReaderChange {
    /// Those who may read it now keep that right, unless they are removed.
    keeps_others: bool,
    add: BTreeSet<String>,
    remove: BTreeSet<String>,
}

impl ReaderChange {
    pub fn of(request: &AllowlistRequest, index: &Index) -> Result<Self, IndexError> {
        if index.read_policy == ReadPolicy::Open {
            return Err(invalid("anyone may read this index; commission one with readPolicy allowlist"));
        }
        let (add, remove) = (wallets("add", &request.add)?, wallets("remove", &request.remove)?);
        if let Some(wallet) = add.intersection(&remove).next() {
            return Err(invalid(format!("{wallet} is in both add and remove; choose one")));
        }
        match (&request.allowlist, add.is_empty() && remove.is_empty()) {
            (Some(all), true) => Ok(Self { keeps_others: false, add: wallets("allowlist", all)?, remove }),
            (None, false) => Ok(Self { keeps_others: true, add, remove }),
            _ => Err(invalid("give either allowlist, which replaces the readers, or add and remove")),
        }
    }

    /// Locks the index, so that concurrent changes each build on the one before.
    pub async fn apply(self, conn: &mut Conn, index_number: i32) -> Result<Index, IndexError> {
        conn.transaction(async move |conn| {
            let index = manage::lock(conn, index_number).await?.ok_or(IndexError::NotFound)?;
            let mut readers = self.add;
            if self.keeps_others {
                readers.extend(index.allowlist.into_iter().filter(|reader| !self.remove.contains(reader)));
            }
            check_length("allowlist", readers.len())?;
            manage::set_allowlist(conn, index_number, &Vec::from_iter(readers))
                .await?
                .ok_or(IndexError::NotFound)
        })
        .await
    }
}

/// The wallets in lower case.
pub(super) fn wallets(field: &str, entries: &[String]) -> Result<BTreeSet<String>, IndexError> {
    check_length(field, entries.len())?;
    let read = |(position, entry): (usize, &String)| {
        wallet(&format!("{field}[{position}]"), entry).map(|wallet| wallet.to_string())
    };
    entries.iter().enumerate().map(read).collect()
}

/// The entry is not repeated, since what is pasted in place of an address is often a private key.
pub(super) fn wallet(field: &str, entry: &str) -> Result<Wallet, IndexError> {
    entry.trim().parse().map_err(|problem| invalid(format!("{field} is {problem}")))
}

fn check_length(field: &str, wallets: usize) -> Result<(), IndexError> {
    if wallets > LONGEST_ALLOWLIST {
        return Err(invalid(format!("{field} is too long; list at most {LONGEST_ALLOWLIST} wallets")));
    }
    Ok(())
}
