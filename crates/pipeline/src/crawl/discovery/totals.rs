//! The end of a run: what is left in a host's queue, and which stored pages needed no request.

use wuzzy_crawl::{Host, Miss};
use wuzzy_store::{
    StoreError, frontier,
    outcomes::{self, Outcome},
};

use super::{allowance::Limit, run::Run, scope::Scope};
use crate::crawl::{
    database::{query, stored_url},
    outcomes::missed,
};

/// How a host's crawl ended.
#[derive(Default)]
pub(in crate::crawl) struct Ending {
    /// Why the host was left early.
    pub halt: Option<Miss>,
    pub limit: Option<Limit>,
    /// Wanted URLs that are still queued.
    pub remaining: u64,
    /// URLs that failed for a cause that may pass.
    pub passing_failures: u64,
}

impl Ending {
    /// Why work is left, if any is.
    pub fn in_words(&self) -> Option<String> {
        let queued = || (self.remaining > 0).then(|| format!("{} URL(s) are still queued", self.remaining));
        self.halt.as_ref().map(Miss::to_string).or_else(queued)
    }
}

/// The outcome of a URL that was not asked for, because of what became of its host.
pub(super) fn halted(url: &str, halt: &Miss) -> Outcome {
    let reason = match halt.is_transient() && halt.is_failure() {
        true => format!("the site is not answering: {halt}"),
        false => halt.to_string(),
    };
    Outcome { reason: Some(reason), ..missed(url, halt) }
}

/// Adds the host's remaining and fresh URLs to the report, and returns how many remain. If the host was left early, that
/// is their outcome.
pub(super) async fn count_unasked(
    run: &Run,
    host: &Host,
    scope: &Scope,
    halt: Option<&Miss>,
) -> Result<u64, StoreError> {
    let mut remaining = 0;
    for origin in host.origins() {
        let mut after = String::new();
        loop {
            let statuses = query!(run.session.db, |conn| frontier::statuses_after(
                conn,
                run.index_number,
                &origin,
                &after
            )
            .await)?;
            let Some(last) = statuses.last() else { break };
            after.clone_from(&last.url);
            let (mut fresh, mut unreached) = (0, Vec::new());
            for status in statuses {
                if !scope.wants(&stored_url(&status.url)?) || (scope.source.is_inferred && !status.is_held) {
                    continue;
                }
                // A page that another process checked meanwhile is as fresh as one checked before.
                let was_spared = |at| at < run.began || !run.downloaded.contains(status.url.as_str());
                if status.is_queued {
                    remaining += 1;
                    unreached.extend(halt.map(|miss| halted(&status.url, miss)));
                } else if status.is_stored && status.checked_at.is_some_and(was_spared) {
                    fresh += 1;
                }
            }
            run.report().fresh += fresh;
            query!(run.session.db, |conn| outcomes::record(conn, &unreached).await)?;
        }
    }
    run.report().remaining += remaining;
    Ok(remaining)
}
