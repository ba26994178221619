//! Refuses an order for what the operator has removed, before anything is charged.

use wuzzy_net::quote;
use wuzzy_store::{Db, removals};

use crate::ServiceError;

const MOST_LISTED: usize = 100;

/// `urls` are the pages and the site that an order names.
pub async fn refuse_removed(db: &Db, urls: &[&str]) -> Result<(), ServiceError> {
    let mut removed = removals::among(&mut *db.conn().await?, urls).await?;
    let Some(first) = removed.first() else { return Ok(()) };
    let problem = format!("{:?} was removed by this service's operator; order without it", quote(first));
    removed.truncate(MOST_LISTED);
    Err(ServiceError::invalid(problem).with("removed", removed))
}
