//! `includeOwn`: a request that also covers the payer's indexes, without naming them.

use wuzzy_store::indexes::{
    Index,
    own::{self, Owner},
};
use wuzzy_x402::Wallet;

use crate::{Audience, ServiceError, Services};

/// With the global index, as many as one search may name.
pub(crate) const MOST_OWN_SEARCHED: usize = 9;

impl Services {
    /// Whose indexes count as a caller's own.
    pub(crate) fn owner(&self, proven: Option<Wallet>, audience: Audience) -> Owner {
        match proven {
            Some(wallet) => Owner::Wallet(wallet.to_string()),
            None if self.meter.is_none() && audience == Audience::Operator => Owner::Operator,
            None => Owner::Anyone,
        }
    }

    /// The owner's indexes, newest first, if they are `included`. Never one that is only shared with it, since anyone
    /// can share an index with any wallet, and so would put pages into its answers.
    pub(crate) async fn own_indexes(
        &self,
        included: Option<bool>,
        owner: &Owner,
    ) -> Result<Vec<Index>, ServiceError> {
        if included != Some(true) {
            return Ok(Vec::new());
        }
        Ok(own::all(&mut *self.db.conn().await?, owner).await?)
    }
}
