//! The indexes that a caller means by "my own".

use super::{Index, Visibility};
use crate::{Conn, StoreError, manual, prelude::*, schema::indexes};

/// The newest indexes of `owner`. With none, which is when the meter is off, those that are listed and unpaid.
pub async fn newest(conn: &mut Conn, owner: Option<&str>, limit: i64) -> Result<Vec<Index>, StoreError> {
    let others =
        indexes::table.filter(indexes::is_global.eq(false)).filter(indexes::number.ne(manual::INDEX_NUMBER));
    let others = others.filter(indexes::is_private.eq(false));
    let newest = others.order(indexes::number.desc()).limit(limit).select(Index::as_select());
    Ok(match owner {
        Some(owner) => newest.filter(indexes::owner.eq(owner)).load(conn).await?,
        None => {
            let open_to_all = indexes::visibility.eq(Visibility::Listed).and(indexes::paid.eq(false));
            newest.filter(open_to_all).load(conn).await?
        }
    })
}
