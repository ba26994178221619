//! `POST /changes`: the pages that an index has gained, changed and lost since a time.

use std::collections::HashMap;

use chrono::{DateTime, SecondsFormat, Utc};
use wuzzy_api_types::{ChangeKind, ChangesRequest, ChangesResponse, PageChange, PageReceipt};
use wuzzy_store::{
    Db, blocking,
    history::{self, Receipt, Touched},
    indexes::Index,
};

use crate::{
    Call, Reply, ServiceError, Services,
    gate::{Gate, Offer},
    indexes,
    time::parse_time,
};

const MOST_PAGES: usize = 500;
/// Of markdown compared for one answer. One page is compared whatever its size.
const MOST_COMPARED_BYTES: usize = 8 << 20;
/// Of one page's diff.
const MOST_DIFF_BYTES: usize = 50_000;

impl Services {
    /// Sells what has changed in an index.
    pub async fn changes(&self, call: Call) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                gate.quote_if_probe(Offer::Changes)?;
                let request: ChangesRequest = gate.json()?;
                let since = parse_time("since", &request.since, Utc::now())?;
                let halves = self.halves(&self.db, request.index.as_deref(), gate.audience()).await?;
                let buyer = gate.charge(Offer::Changes).await?;
                halves.iter().try_for_each(|index| indexes::check_reader(index, buyer.wallet()))?;
                let found = changes(&self.db, gate, &halves, since, request.offset.unwrap_or(0)).await?;
                Ok(buyer.concerning(&halves).sell(&found))
            })
            .await
    }
}

async fn changes(
    db: &Db,
    gate: &Gate<'_>,
    halves: &[Index],
    since: DateTime<Utc>,
    offset: u32,
) -> Result<ChangesResponse, ServiceError> {
    let mut conn = db.conn().await?;
    let next_since = history::complete_until(&mut conn).await?;
    let numbers = Vec::from_iter(halves.iter().map(|index| index.number));
    let mut touched =
        history::touched_since(&mut conn, &numbers, since, offset.into(), MOST_PAGES as i64 + 1).await?;
    drop(conn);
    let (fitting, bytes) = fitting(&touched);
    let next_offset = (fitting < touched.len()).then(|| offset.saturating_add(fitting as u32));
    touched.truncate(fitting);
    touched.retain(|page| page.before != page.after);

    gate.make_room(bytes).await?;
    let receipts = history::receipts(&mut *db.conn().await?, &touched).await?;
    let changes =
        blocking::queued(move || touched.into_iter().map(|page| change(page, &receipts)).collect()).await;
    let exact = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Micros, true);
    Ok(ChangesResponse {
        index: halves[0].slug.clone(),
        since: exact(since),
        next_since: exact(next_since),
        changes,
        next_offset,
    })
}

/// How many of the pages one answer takes, and the size of the texts to compare for them.
fn fitting(touched: &[Touched]) -> (usize, usize) {
    let (mut count, mut bytes) = (0, 0);
    for page in touched.iter().take(MOST_PAGES) {
        if bytes > 0 && bytes + page.bytes as usize > MOST_COMPARED_BYTES {
            break;
        }
        (count, bytes) = (count + 1, bytes + page.bytes as usize);
    }
    (count, bytes)
}

fn change(
    Touched { url, before, after, changed_at, .. }: Touched,
    receipts: &HashMap<i64, Receipt>,
) -> PageChange {
    let [before, after] = [before, after].map(|id| id.map(|id| &receipts[&id]));
    let (change, mut diff) = match (before, after) {
        (None, _) => (ChangeKind::Added, None),
        (_, None) => (ChangeKind::Removed, None),
        (Some(before), Some(after)) => {
            let texts = before.markdown.as_ref().zip(after.markdown.as_ref());
            (ChangeKind::Changed, texts.map(|(before, after)| wuzzy_text::diff(before, after)))
        }
    };
    let receipt = |of: &Receipt| PageReceipt { url: url.clone(), provenance: of.provenance.clone() };
    PageChange {
        change,
        title: after.and_then(|after| after.title.clone()),
        changed_at: wuzzy_eas::timestamp(changed_at),
        before: before.map(receipt),
        after: after.map(receipt),
        diff_truncated: diff.as_mut().is_some_and(cut_short),
        diff,
        url,
    }
}

/// Cuts a long diff at the end of a line, and tells whether it did.
fn cut_short(diff: &mut String) -> bool {
    let is_long = diff.len() > MOST_DIFF_BYTES;
    if is_long {
        let kept = &diff[..diff.floor_char_boundary(MOST_DIFF_BYTES)];
        diff.truncate(kept.rfind('\n').map_or(0, |end| end + 1));
    }
    is_long
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_diff_ends_with_a_whole_line() {
        let mut diff = "+é\n".repeat(MOST_DIFF_BYTES);
        assert!(cut_short(&mut diff) && diff.ends_with("é\n") && diff.len() <= MOST_DIFF_BYTES);
        assert!(!cut_short(&mut diff));
    }
}
