//! What `POST /contents` is asked, and which snapshots answer it.

use std::collections::HashSet;

use url::Url;
use wuzzy_api_types::{ContentsRequest, ContentsResponse, Snapshot};
use wuzzy_billing::Excerpt;
use wuzzy_canonicalize::Hash;
use wuzzy_store::{
    Conn,
    contents::{self, Found},
    indexes::Index,
};

use crate::{ErrorKind, ServiceError};

/// As many as one search returns.
const MOST_ITEMS: usize = 50;
const USUAL_SNAPSHOTS: i64 = 10;
const MOST_SNAPSHOTS: i64 = 100;
/// Of markdown in one answer. A single page is served whatever its size.
const MOST_MIB: i64 = 16;

/// A well-formed request.
#[derive(Debug)]
pub struct Wanted {
    urls: Vec<Url>,
    hashes: Vec<Hash>,
    each: i64,
}

impl Wanted {
    /// Checks all that can be checked without the store.
    pub fn of(request: &ContentsRequest) -> Result<Self, ServiceError> {
        let [urls, hashes] =
            [&request.urls, &request.content_hashes].map(|list| list.as_deref().unwrap_or_default());
        match urls.len() + hashes.len() {
            0 => {
                return Err(ServiceError::invalid("give urls or contentHashes, as a list of strings"));
            }
            1..=MOST_ITEMS => {}
            count => {
                return Err(ServiceError::invalid(format!(
                    "{count} pages are named; ask for at most {MOST_ITEMS} at a time"
                )));
            }
        }
        let url = |text: &String| wuzzy_crawl::parse_url(text).map_err(|error| invalid("urls", text, error));
        let hash = |text: &String| {
            text.trim().parse().map_err(|_| invalid("contentHashes", text, "is not 64 hex digits"))
        };
        Ok(Self {
            urls: urls.iter().map(url).collect::<Result<_, _>>()?,
            hashes: hashes.iter().map(hash).collect::<Result<_, _>>()?,
            each: request.snapshots.unwrap_or(USUAL_SNAPSHOTS).clamp(1, MOST_SNAPSHOTS),
        })
    }
}

fn invalid(field: &str, entry: &str, problem: impl std::fmt::Display) -> ServiceError {
    ServiceError::invalid(format!("{field}: {:?} {problem}", wuzzy_net::quote(entry)))
}

/// An answer, and the snapshot of each of its results.
pub struct Pages {
    pub response: ContentsResponse,
    snapshot_ids: Vec<i64>,
}

impl Pages {
    pub fn excerpts(&self) -> impl Iterator<Item = Excerpt<'_>> {
        let results = self.response.results.iter().zip(&self.snapshot_ids);
        results.map(|(result, &snapshot_id)| Excerpt { text: &result.markdown, snapshot_id, start: 0 })
    }
}

/// Reads the wanted pages of an index that the caller may read.
pub async fn read(conn: &mut Conn, index: &Index, wanted: &Wanted) -> Result<Pages, ServiceError> {
    let urls = Vec::from_iter(wanted.urls.iter().map(Url::as_str));
    let hashes = Vec::from_iter(wanted.hashes.iter().map(|hash| &hash.0[..]));
    // One more than is wanted shows whether any is left out.
    let found = contents::find(conn, index.number, &urls, &hashes, wanted.each + 1).await?;
    let mut chosen = choose(&found, wanted.each, MOST_MIB << 20)?;
    let truncated = found.iter().any(|one| !chosen.contains(&one.snapshot_id));
    let in_order = Vec::from_iter(found.iter().map(|one| one.snapshot_id).filter(|id| chosen.remove(id)));

    let items = urls.iter().map(ToString::to_string).chain(wanted.hashes.iter().map(ToString::to_string));
    let answered: HashSet<_> = found.iter().map(|one| one.item).collect();
    let missing = items.zip(1..).filter(|(_, item)| !answered.contains(item)).map(|(name, _)| name).collect();
    let shown = |contents::Snapshot { url, title, markdown, snapshot, current, provenance }| Snapshot {
        url,
        title,
        markdown,
        snapshot,
        current,
        provenance,
    };
    let results = contents::load(conn, &in_order).await?.into_iter().map(shown).collect();
    let response = ContentsResponse { index: index.slug.clone(), results, missing, truncated };
    Ok(Pages { response, snapshot_ids: in_order })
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
            let problem = format!("these pages hold over {MOST_MIB} MiB of text; ask for fewer at a time");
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
