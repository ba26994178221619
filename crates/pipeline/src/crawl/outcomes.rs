//! Puts what became of URLs into the words that `status URL` tells.

use wuzzy_crawl::{Miss, Visit};
use wuzzy_store::{
    Conn, StoreError,
    outcomes::{self, Kind, Outcome},
};

use super::{parsers::Fetched, record::Recorded};

/// The outcome of a URL that gave no page.
pub(super) fn missed(url: &str, miss: &Miss) -> Outcome {
    let kind = if miss.is_failure() { Kind::Failed } else { Kind::Skipped };
    Outcome::new(url, kind, Some(miss.to_string()))
}

/// Why a run must be repeated, if some URLs failed for a cause that may pass.
pub(super) fn of_passing_failures(count: u64) -> Option<String> {
    (count > 0).then(|| format!("{count} URL(s) failed for a cause that may pass"))
}

/// Records what became of each URL that was asked for, and of each that a redirect led to.
pub(super) async fn record(
    conn: &mut Conn,
    visits: &[&Visit<Fetched>],
    recorded: &[Recorded],
) -> Result<(), StoreError> {
    let (mut decided, mut confirmed) = (Vec::new(), Vec::new());
    for (visit, Recorded { outcome, .. }) in visits.iter().zip(recorded) {
        let (asked, landed) = (visit.asked.as_str(), visit.landed.as_str());
        match (outcome, &visit.result) {
            (Ok(_), Ok(fetched)) => {
                let remark = fetched.page.link_caveat.map(str::to_owned);
                decided.push(Outcome::new(landed, Kind::Stored, remark));
            }
            (Ok(_), Err(_)) => confirmed.push(landed),
            (Err(Miss::Interrupted(_)), _) => continue,
            // Nothing was learnt about where the visit ended.
            (Err(Miss::Known | Miss::OutOfScope(_)), _) => {}
            (Err(miss), _) => decided.push(missed(landed, miss)),
        }
        if asked != landed {
            let redirect = match outcome {
                Err(miss @ Miss::OutOfScope(_)) => Outcome::new(asked, Kind::Moved, Some(miss.to_string())),
                Err(miss) if *miss != Miss::Known => missed(asked, miss),
                _ => {
                    let manner = if visit.moved { "a permanent redirect" } else { "a temporary redirect" };
                    Outcome::new(asked, Kind::Moved, Some(manner.to_owned()))
                }
            };
            decided.push(Outcome { moved_to: Some(landed.to_owned()), ..redirect });
        }
    }
    outcomes::record(conn, &decided).await?;
    outcomes::confirm(conn, &confirmed).await
}
