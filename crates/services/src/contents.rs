//! Which snapshots answer a `POST /contents`.

mod captures;
mod parts;
mod request;

use std::collections::HashSet;

pub use request::Wanted;
use url::Url;
use wuzzy_api_types::{ContentsResponse, Snapshot};
use wuzzy_billing::Excerpt;
use wuzzy_client::reading::Selection;
use wuzzy_store::{
    Conn, Db, blocking,
    contents::{self, Found},
    history,
    indexes::Index,
    text_proofs,
};

use crate::{ErrorKind, ServiceError};

const SHORT_PASSAGE_BYTES: usize = 4000;
/// Of markdown and captures in one answer. A single page is served whatever its size.
const MOST_MIB: i64 = 16;

/// An answer, and the snapshot of each of its results.
pub struct Pages {
    pub response: ContentsResponse,
    snapshot_ids: Vec<i64>,
}

impl Pages {
    /// The texts that the ledger keeps by reference. A short passage is cheaper to keep than to cut from its page again.
    pub fn excerpts(&self) -> impl Iterator<Item = Excerpt<'_>> {
        self.response.results.iter().zip(&self.snapshot_ids).flat_map(|(result, &snapshot_id)| {
            let whole = result.markdown.iter().map(|text| (text, 0));
            let parts =
                result.passages.iter().flatten().filter(|passage| passage.text.len() > SHORT_PASSAGE_BYTES);
            let texts = whole.chain(parts.map(|passage| (&passage.text, passage.start)));
            let capture = result.capture.body.iter().map(move |text| Excerpt {
                text,
                snapshot_id,
                start: 0,
                is_capture: true,
            });
            texts
                .map(move |(text, start)| Excerpt { text, snapshot_id, start, is_capture: false })
                .chain(capture)
        })
    }
}

/// The snapshots that answer a request, before any text is loaded.
pub struct Located {
    /// In the order asked for, each with the distinct selections that are wanted of it.
    snapshots: Vec<(i64, Vec<Selection>)>,
    response: ContentsResponse,
    raw: bool,
    /// The size of their markdown, and of the captures that are wanted.
    pub bytes: usize,
}

/// Finds the wanted pages in an index, given as its halves, and in `others`. The caller may read them all.
pub async fn locate(
    conn: &mut Conn,
    halves: &[Index],
    others: &[Index],
    wanted: &Wanted,
) -> Result<Located, ServiceError> {
    let urls = Vec::from_iter(wanted.urls.iter().map(Url::as_str));
    let hashes = Vec::from_iter(wanted.hashes.iter().map(|hash| &hash.0[..]));
    // One more than is wanted shows whether any is left out.
    let each = if wanted.as_of.is_some() { i64::MAX } else { wanted.each + 1 };
    let numbers = Vec::from_iter(halves.iter().chain(others).map(|index| index.number));
    let mut found = contents::find(conn, &numbers, &urls, &hashes, each).await?;
    if let Some(time) = wanted.as_of {
        found = history::shown_at(conn, &numbers, found, time).await?;
    }
    if wanted.raw {
        captures::add_sizes(conn, &mut found).await?;
    }
    let chosen = choose(&found, wanted.each, MOST_MIB << 20)?;
    let truncated = found.iter().any(|one| !chosen.contains(&one.snapshot_id));

    let (mut snapshots, mut bytes) = (Vec::<(i64, Vec<Selection>)>::new(), 0);
    for one in found.iter().filter(|one| chosen.contains(&one.snapshot_id)) {
        let fragment = wanted.fragments.get(one.item as usize - 1).cloned().flatten();
        let selection = Selection { fragment, ..wanted.selection.clone() };
        match snapshots.iter_mut().find(|(id, _)| *id == one.snapshot_id) {
            Some((_, selections)) if selections.contains(&selection) => continue,
            Some((_, selections)) => selections.push(selection),
            None => snapshots.push((one.snapshot_id, vec![selection])),
        }
        bytes += one.bytes as usize;
    }

    // A page counts once for each of its fragments, since they may overlap.
    if bytes > (4 * MOST_MIB as usize) << 20 {
        return Err(ServiceError::invalid(
            "these pages are too large for so many fragments; ask for fewer at a time",
        ));
    }

    let items = urls.iter().map(ToString::to_string).chain(wanted.hashes.iter().map(ToString::to_string));
    let answered: HashSet<_> = found.iter().map(|one| one.item).collect();
    let missing = items.zip(1..).filter(|(_, item)| !answered.contains(item)).map(|(name, _)| name).collect();
    let index = slugs_holding(conn, halves, others, &Vec::from_iter(chosen)).await?;
    let response = ContentsResponse { index, results: Vec::new(), missing, truncated };
    Ok(Located { snapshots, response, raw: wanted.raw, bytes })
}

/// The indexes that the snapshots come from, joined by commas.
async fn slugs_holding(
    conn: &mut Conn,
    halves: &[Index],
    others: &[Index],
    snapshot_ids: &[i64],
) -> Result<String, ServiceError> {
    if others.is_empty() {
        return Ok(halves[0].slug.clone());
    }
    let holders = contents::holders(conn, snapshot_ids).await?;
    let holds = |index: &Index| holders.contains(&index.number);
    let named = halves.iter().any(holds).then_some(&halves[0]);
    let others = others.iter().filter(|index| holds(index) && index.number != halves[0].number);
    Ok(Vec::from_iter(named.into_iter().chain(others).map(|index| index.slug.as_str())).join(","))
}

/// Cutting up a page of very short lines takes many times its size in memory, so large ones go one at a time.
static CUTTING_LARGE_PAGE: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(1);
const LARGE_PAGE_BYTES: usize = 256 << 10;

impl Located {
    /// Loads the pages, and cuts out the parts that are wanted.
    pub async fn read(self, db: &Db) -> Result<Pages, ServiceError> {
        let Self { snapshots, response, raw, .. } = self;
        let (snapshot_ids, selections): (Vec<_>, Vec<_>) = snapshots.into_iter().unzip();
        let stored = contents::load(&mut *db.conn().await?, &snapshot_ids).await?;
        let is_large = stored.iter().any(|page| page.markdown.len() > LARGE_PAGE_BYTES);
        let permit = if is_large { Some(CUTTING_LARGE_PAGE.acquire().await) } else { None };
        let select = move || {
            let _permit = permit;
            parts::select(stored, &selections)
        };
        let mut results = blocking::queued(select).await?;
        text_proofs::fill(&mut *db.conn().await?, proofs_wanted(&mut results, &snapshot_ids)).await?;
        if raw {
            captures::attach(db, &mut results, &snapshot_ids).await?;
        }
        Ok(Pages { response: ContentsResponse { results, ..response }, snapshot_ids })
    }
}

/// Each passage gets a proof, and so does a whole page.
fn proofs_wanted<'a>(results: &'a mut [Snapshot], snapshot_ids: &[i64]) -> Vec<text_proofs::Wanted<'a>> {
    let mut wanted = Vec::new();
    for (Snapshot { markdown, proof, passages, provenance, .. }, &snapshot_id) in
        results.iter_mut().zip(snapshot_ids)
    {
        let provenance = &*provenance;
        let whole = markdown.as_ref().map(|markdown| (0..markdown.len(), proof));
        let parts =
            passages.iter_mut().flatten().map(|passage| (passage.start..passage.end, &mut passage.proof));
        let texts = whole.into_iter().chain(parts);
        wanted.extend(texts.map(|(bytes, proof)| text_proofs::Wanted {
            snapshot_id,
            provenance,
            bytes,
            proof,
        }));
    }
    wanted
}

/// The snapshots to send: each item's newest, which must all fit, then earlier ones while there is room.
fn choose(found: &[Found], each: i64, mut room: i64) -> Result<HashSet<i64>, ServiceError> {
    let mut newest_first = Vec::from_iter(found.iter().filter(|one| one.recency <= each));
    newest_first.sort_by_key(|one| one.recency);
    let mut chosen = HashSet::new();
    for one in newest_first {
        if chosen.contains(&one.snapshot_id) {
            continue;
        }
        room -= i64::from(one.bytes);
        if room >= 0 || chosen.is_empty() {
            chosen.insert(one.snapshot_id);
        } else if one.recency == 1 {
            let problem = format!("these pages hold over {MOST_MIB} MiB; ask for fewer at a time");
            return Err(ServiceError::invalid(problem));
        }
    }
    if chosen.is_empty() {
        // A page that is withdrawn, or that only another index holds, looks the same as one never fetched.
        let problem =
            "the index holds none of these pages; give URLs or hashes as its search results show them";
        return Err(ServiceError::new(ErrorKind::NotFound, problem));
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ids chosen from `(item, recency, id)` snapshots of ten bytes each.
    fn chosen(found: &[(i64, i64, i64)], room: i64) -> Result<Vec<i64>, ServiceError> {
        let one = |&(item, recency, snapshot_id)| Found { item, recency, snapshot_id, bytes: 10 };
        let mut ids = Vec::from_iter(choose(&Vec::from_iter(found.iter().map(one)), 10, room)?);
        ids.sort_unstable();
        Ok(ids)
    }

    #[test]
    fn history_gives_way_to_current_pages() {
        assert_eq!(chosen(&[(1, 1, 3), (1, 2, 2), (1, 3, 1), (2, 1, 4)], 30).unwrap(), [2, 3, 4]);
    }

    #[test]
    fn a_page_that_is_asked_for_is_never_silently_left_out() {
        assert!(matches!(
            chosen(&[(1, 1, 1), (2, 1, 2)], 15),
            Err(ServiceError { kind: ErrorKind::Invalid, .. })
        ));
        assert_eq!(chosen(&[(1, 1, 1), (2, 1, 1)], 5).unwrap(), [1]);
    }
}
