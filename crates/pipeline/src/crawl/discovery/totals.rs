//! The end of a run: what is left in a host's queue, and which stored pages needed no request.

use wuzzy_crawl::Host;
use wuzzy_store::{StoreError, frontier};

use super::run::Run;
use crate::crawl::database::{query, stored_url};

/// Adds the host's remaining and fresh URLs to the report.
pub(super) async fn count_unasked(run: &Run, host: &Host) -> Result<(), StoreError> {
    for origin in host.origins() {
        let mut after = String::new();
        loop {
            let statuses =
                query!(run.session.db, |conn| frontier::statuses_after(conn, &origin, &after).await)?;
            let Some(last) = statuses.last() else { break };
            after.clone_from(&last.url);
            let mut report = run.report();
            for status in statuses {
                if !run.plan.paths.wants(&stored_url(&status.url)?) {
                    continue;
                }
                // A page that another process checked meanwhile is as fresh as one checked before.
                let was_spared = |at| at < run.began || !run.downloaded.contains(status.url.as_str());
                if status.is_queued {
                    report.remaining += 1;
                } else if status.is_stored && status.checked_at.is_some_and(was_spared) {
                    report.fresh += 1;
                }
            }
        }
    }
    Ok(())
}
