//! Compares a host's stored pages with its robots.txt, so that a ban takes effect with no request for the pages.

use std::sync::Arc;

use url::Url;
use wuzzy_crawl::{Fetcher, Host, Miss};
use wuzzy_store::{
    AsyncConnection, Conn, StoreError,
    documents::{self, Withdrawal},
    outcomes, paid_urls,
    robots_checks::{self, Subject},
    work,
};

use super::{
    database::{query, stored_url},
    outcomes::missed,
    session::Session,
};

/// Withdraws the host's pages that are forbidden, and returns their URLs. Paid pages that are allowed again are
/// queued at no charge. A robots.txt that cannot be read changes nothing.
pub(super) async fn enforce(
    session: &Session,
    fetcher: &Arc<Fetcher>,
    host: &Host,
) -> Result<Vec<Url>, StoreError> {
    let (mut withdrawn, mut is_complete) = (Vec::new(), true);
    for origin in host.origins() {
        let mut after = String::new();
        loop {
            let pages =
                query!(session.db, |conn| robots_checks::subjects_after(conn, &origin, &after).await)?;
            let Some(last) = pages.last() else { break };
            after.clone_from(&last.url);
            let urls = pages.iter().map(|page| stored_url(&page.url)).collect::<Result<Vec<_>, _>>()?;
            let fetcher = Arc::clone(fetcher);
            let judge = move || urls.into_iter().map(|url| Ok((fetcher.allows(&url)?, url))).collect();
            let Ok::<Vec<_>, Miss>(verdicts) = session.request(judge).await else {
                is_complete = false;
                break;
            };
            let (mut banned, mut allowed) = (Vec::new(), Vec::new());
            for (Subject { id, is_forbidden, .. }, (is_allowed, url)) in pages.into_iter().zip(verdicts) {
                match (is_forbidden, is_allowed) {
                    (false, false) => banned.push(url),
                    (true, true) => allowed.push(id),
                    _ => {}
                }
            }
            if !banned.is_empty() || !allowed.is_empty() {
                query!(session.db, |conn| conn
                    .transaction(async |conn| apply(conn, &banned, &allowed).await)
                    .await)?;
                withdrawn.extend(banned);
            }
        }
    }
    if is_complete {
        query!(session.db, |conn| robots_checks::note_checked(conn, host.as_str()).await)?;
    }
    Ok(withdrawn)
}

async fn apply(conn: &mut Conn, banned: &[Url], allowed: &[i64]) -> Result<(), StoreError> {
    for url in banned {
        documents::withdraw(conn, url, Withdrawal::Forbidden).await?;
    }
    let forbidden: Vec<_> = banned.iter().map(|url| missed(url.as_str(), &Miss::Forbidden)).collect();
    outcomes::record(conn, &forbidden).await?;
    documents::lift_ban(conn, allowed).await?;
    paid_urls::fetch_again(conn, allowed).await?;
    work::announce(conn).await
}
