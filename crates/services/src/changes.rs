//! `POST /changes`: the pages that an index has gained, changed and lost since a time.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, TimeDelta, Utc};
use wuzzy_api_types::{ChangeKind, ChangesRequest, ChangesResponse, PageChange, PageReceipt};
use wuzzy_canonicalize::content_hash;
use wuzzy_store::{
    Db, blocking,
    contents::{self, Snapshot},
    history::{self, Touched},
    indexes::Index,
};

use crate::{
    Call, Reply, ServiceError, Services,
    gate::{Gate, Offer},
    indexes,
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
                let index = self.to_read(self.index(request.index.as_deref()).await?).await?;
                let buyer = gate.charge(Offer::Changes).await?;
                indexes::check_reader(&index, buyer.wallet())?;
                Ok(buyer.sell(&changes(&self.db, gate, &index, since, request.offset.unwrap_or(0)).await?))
            })
            .await
    }
}

/// The time in a request's `field`.
pub(crate) fn parse_time(field: &str, text: &str, now: DateTime<Utc>) -> Result<DateTime<Utc>, ServiceError> {
    let text = text.trim();
    let day = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc());
    let ago =
        || now.checked_sub_signed(TimeDelta::from_std(wuzzy_settings::parse_interval(text).ok()?).ok()?);
    let problem = |what| ServiceError::invalid(format!("{field}: {:?} {what}", wuzzy_net::quote(text)));
    match text.parse().ok().or_else(day).or_else(ago) {
        None => {
            Err(problem("is not a time such as 2027-01-31T12:00:00Z, a date, or how long ago, such as 7d"))
        }
        Some(since) if since > now + TimeDelta::days(1) => Err(problem("is in the future")),
        Some(since) if since.year() < 1970 => Ok(DateTime::UNIX_EPOCH),
        Some(since) => Ok(since),
    }
}

async fn changes(
    db: &Db,
    gate: &Gate<'_>,
    index: &Index,
    since: DateTime<Utc>,
    offset: u32,
) -> Result<ChangesResponse, ServiceError> {
    let mut conn = db.conn().await?;
    let next_since = history::complete_until(&mut conn).await?;
    let mut touched =
        history::touched_since(&mut conn, index.number, since, offset.into(), MOST_PAGES as i64 + 1).await?;
    drop(conn);
    let (fitting, bytes) = fitting(&touched);
    let next_offset = (fitting < touched.len()).then(|| offset.saturating_add(fitting as u32));
    touched.truncate(fitting);
    touched.retain(|page| page.before != page.after);

    gate.make_room(bytes).await?;
    let mut conn = db.conn().await?;
    let ids = Vec::from_iter(touched.iter().flat_map(|page| [page.before, page.after]).flatten());
    let receipts = history::receipts(&mut conn, &ids).await?;
    let pairs = touched.iter().filter_map(|page| Some([page.before?, page.after?]));
    let texts = contents::load(&mut conn, &Vec::from_iter(pairs.flatten())).await?;
    drop(conn);
    let diffs = blocking::queued(move || Vec::from_iter(texts.as_chunks().0.iter().map(diff))).await;

    let mut diffs = diffs.into_iter();
    let change = |Touched { url, before, after, changed_at, .. }| {
        let (change, mut diff) = match (before, after) {
            (None, _) => (ChangeKind::Added, None),
            (_, None) => (ChangeKind::Removed, None),
            _ => (ChangeKind::Changed, diffs.next().flatten()),
        };
        let receipt =
            |id: i64| PageReceipt { url: url.clone(), provenance: receipts[&id].provenance.clone() };
        PageChange {
            change,
            title: after.and_then(|id| receipts[&id].title.clone()),
            changed_at: changed_at.to_rfc3339_opts(SecondsFormat::Millis, true),
            before: before.map(receipt),
            after: after.map(receipt),
            diff_truncated: diff.as_mut().is_some_and(cut_short),
            diff,
            url,
        }
    };
    let exact = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Micros, true);
    Ok(ChangesResponse {
        index: index.slug.clone(),
        since: exact(since),
        next_since: exact(next_since),
        changes: touched.into_iter().map(change).collect(),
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

/// None if the earlier text has been erased.
fn diff([before, after]: &[Snapshot; 2]) -> Option<String> {
    let is_intact = content_hash(&before.markdown).0 == before.provenance.content_hash;
    is_intact.then(|| wuzzy_text::diff(&before.markdown, &after.markdown))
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
    fn since_is_a_time_a_date_or_an_age() {
        let now = "2027-01-10T12:00:00Z".parse().unwrap();
        let since = |text| {
            parse_time("since", text, now).map(|time| time.to_rfc3339()).map_err(|error| error.message)
        };
        assert_eq!(since("2027-01-03T14:00:00+02:00").unwrap(), "2027-01-03T12:00:00+00:00");
        assert_eq!(since(" 2027-01-03 ").unwrap(), "2027-01-03T00:00:00+00:00");
        assert_eq!(since("7d").unwrap(), "2027-01-03T12:00:00+00:00");
        assert_eq!(since("0001-01-01").unwrap(), "1970-01-01T00:00:00+00:00");
        assert!(since("last week").unwrap_err().contains("such as 7d"));
        assert!(since("2072-01-03").unwrap_err().contains("future"));
    }

    #[test]
    fn a_long_diff_ends_with_a_whole_line() {
        let mut diff = "+é\n".repeat(MOST_DIFF_BYTES);
        assert!(cut_short(&mut diff) && diff.ends_with("é\n") && diff.len() <= MOST_DIFF_BYTES);
        assert!(!cut_short(&mut diff));
    }
}
