//! Refuses an order for what the operator has removed, before anything is charged.

use wuzzy_net::quote;
use wuzzy_store::{Db, indexes::site_orders::SiteOrder, removals};

use crate::ServiceError;

const MOST_LISTED: usize = 100;

/// Fails if a removal covers the site that an order names, or any of its URLs, or where one has led in the
/// index that it is for.
pub async fn refuse_removed(
    db: &Db,
    index_number: Option<i32>,
    urls: &[String],
    sites: Option<&SiteOrder>,
) -> Result<(), ServiceError> {
    let named = match sites {
        // The URLs of such an order are those that the index holds, which the buyer did not choose.
        Some(sites) => Vec::from_iter(sites.site.iter().map(|site| site.as_str())),
        None => Vec::from_iter(urls.iter().map(String::as_str)),
    };
    let mut removed = removals::among_paid(&mut *db.conn().await?, index_number, &named).await?;
    let Some(first) = removed.first() else { return Ok(()) };
    let problem = format!("{:?} was removed by this service's operator; order without it", quote(first));
    removed.truncate(MOST_LISTED);
    Err(ServiceError::invalid(problem).with("removed", removed))
}
