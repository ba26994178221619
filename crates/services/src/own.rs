//! `includeOwn`: a request that also covers the payer's indexes, without naming them.

use wuzzy_store::indexes::{Index, own};

use crate::{
    ErrorKind, ServiceError, Services,
    contents::{self, Located, Wanted},
    gate::Buyer,
};

/// With the global index, as many as one search may name.
const MOST_OWN: i64 = 9;

impl Services {
    /// The buyer's newest indexes, if they are `included`. Never one that is only shared with it, since anyone can
    /// share an index with any wallet, and so would put pages into its answers.
    pub(crate) async fn own_indexes(
        &self,
        included: Option<bool>,
        buyer: &Buyer,
    ) -> Result<Vec<Index>, ServiceError> {
        if included != Some(true) {
            return Ok(Vec::new());
        }
        let owner = buyer.wallet().map(|wallet| wallet.to_string());
        Ok(own::newest(&mut *self.db.conn().await?, owner.as_deref(), MOST_OWN).await?)
    }

    /// The wanted pages of `index`, given as its halves, or else of the first of `others` that holds any.
    pub(crate) async fn locate(
        &self,
        index: &[Index],
        others: &[Index],
        wanted: &Wanted,
    ) -> Result<Located, ServiceError> {
        // The primary, since a replica might still show a page that its site has withdrawn.
        let conn = &mut *self.db.conn().await?;
        let mut located = contents::locate(conn, index, wanted).await;
        for other in others {
            if matches!(located, Err(ServiceError { kind: ErrorKind::NotFound, .. })) {
                located = contents::locate(conn, std::slice::from_ref(other), wanted).await;
            }
        }
        located
    }
}
