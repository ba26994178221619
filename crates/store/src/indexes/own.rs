//! The indexes that a caller means by "my own".

use super::{Index, Visibility};
use crate::{Conn, StoreError, manual, prelude::*, schema::indexes};

/// Who is asking.
#[derive(Debug, Clone)]
pub enum Owner {
    /// A proven wallet, in lower case.
    Wallet(String),
    /// The operator of a service whose meter is off, who has all the unpaid indexes.
    Operator,
    /// Someone who has proved no wallet. With the meter off, they have those that are listed and unpaid.
    Anyone,
}

/// The indexes of `owner`, newest first.
pub async fn all(conn: &mut Conn, owner: &Owner) -> Result<Vec<Index>, StoreError> {
    let others =
        indexes::table.filter(indexes::is_global.eq(false)).filter(indexes::number.ne(manual::INDEX_NUMBER));
    let others = others.filter(indexes::is_private.eq(false));
    let newest = others.order(indexes::number.desc()).select(Index::as_select());
    let unpaid = indexes::paid.eq(false);
    Ok(match owner {
        Owner::Wallet(wallet) => newest.filter(indexes::owner.eq(wallet)).load(conn).await?,
        Owner::Operator => newest.filter(unpaid).load(conn).await?,
        Owner::Anyone => {
            newest.filter(unpaid.and(indexes::visibility.eq(Visibility::Listed))).load(conn).await?
        }
    })
}
