//! Who may read or change an index. The caller is a proven wallet, or `None` when the meter is off.

use wuzzy_store::{
    Conn,
    indexes::{self, Index, ReadPolicy},
};
use wuzzy_x402::Wallet;

use super::IndexError;

const METER_OFF: &str = "this index was paid for, and with the meter off no wallet can be checked; \
                         use a service with X402_ENABLED=true";

/// How much of an index's status a caller is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Counts,
    Urls,
    /// The allowlist too.
    Everything,
}

impl Detail {
    /// For a caller who has not signed in to a metered service.
    pub fn anonymous(index: &Index) -> Self {
        if index.read_policy == ReadPolicy::Open { Self::Urls } else { Self::Counts }
    }

    /// For a proven wallet, or for anyone when the meter is off.
    pub fn of(index: &Index, caller: Option<Wallet>) -> Self {
        match (check_owner(index, caller), check_reader(index, caller)) {
            (Ok(()), _) => Self::Everything,
            (_, Ok(())) => Self::Urls,
            _ => Self::Counts,
        }
    }
}

/// The index with this id or slug, or the global one if none is named.
pub async fn resolve(conn: &mut Conn, reference: Option<&str>) -> Result<Index, IndexError> {
    match reference {
        None => Ok(indexes::global(conn).await?),
        Some(reference) => indexes::find(conn, reference).await?.ok_or(IndexError::NotFound),
    }
}

/// Refuses a caller who may not search the index or see its URLs.
pub fn check_reader(index: &Index, caller: Option<Wallet>) -> Result<(), IndexError> {
    let listed = caller.is_some_and(|wallet| index.allowlist.contains(&wallet.to_string()));
    if index.read_policy == ReadPolicy::Open || listed {
        return Ok(());
    }
    check(index, caller, "this wallet may not read this index; ask its owner to allow it")
}

/// Refuses a caller who may not change the index.
pub fn check_owner(index: &Index, caller: Option<Wallet>) -> Result<(), IndexError> {
    check(index, caller, "only the owner of this index may change it; sign with the owner's wallet")
}

fn check(index: &Index, caller: Option<Wallet>, refusal: &'static str) -> Result<(), IndexError> {
    match caller {
        Some(wallet) if wallet.to_string() != index.owner => Err(IndexError::Forbidden(refusal)),
        None if index.paid => Err(IndexError::Forbidden(METER_OFF)),
        _ => Ok(()),
    }
}
