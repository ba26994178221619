//! The end of a run: what is left in a host's queue, and which stored pages needed no request.

use std::sync::Arc;

use url::Url;
use wuzzy_crawl::{Host, Miss};
use wuzzy_store::{StoreError, documents, frontier, work};

use super::{
    discover::Run,
    session::{ask, stored_url},
};

/// Counts the host's remaining and fresh URLs. With `has_robots`, a stored page that robots.txt now
/// forbids leaves search at once, however fresh it is.
pub(super) async fn take(run: &Run, host: &Host, has_robots: bool) -> Result<(), StoreError> {
    for origin in [format!("http://{host}"), format!("https://{host}")] {
        let mut after = String::new();
        loop {
            let standings = ask!(run.session, |conn| frontier::standings_after(conn, &origin, &after).await)?;
            let Some(last) = standings.last() else { break };
            after.clone_from(&last.url);
            let mut unasked = Vec::new();
            for standing in standings {
                let url = stored_url(&standing.url)?;
                let is_wanted = run.plan.paths.wants(&url);
                run.report().remaining += u64::from(is_wanted && standing.is_queued);
                // A page that another process checked meanwhile is as fresh as one checked before.
                let was_spared = |at| at < run.began || !run.downloaded.contains(url.as_str());
                if standing.is_stored && (standing.is_queued || standing.checked_at.is_some_and(was_spared)) {
                    unasked.push((url, is_wanted && !standing.is_queued));
                }
            }
            let fetcher = Arc::clone(&run.fetcher);
            let is_forbidden = move |(url, _): &(Url, bool)| has_robots && fetcher.allows(url) == Ok(false);
            let (forbidden, allowed): (Vec<_>, Vec<_>) =
                run.session.request(move || unasked.into_iter().partition(is_forbidden)).await;
            run.report().fresh += allowed.iter().filter(|(_, is_fresh)| *is_fresh).count() as u64;
            for (url, _) in &forbidden {
                ask!(run.session, |conn| documents::withdraw(conn, url).await)?;
                let mut report = run.report();
                report.withdrawn += 1;
                report.count_miss(url, &Miss::Forbidden);
            }
            if !forbidden.is_empty() {
                ask!(run.session, |conn| work::announce(conn).await)?;
            }
        }
    }
    Ok(())
}
