//! The latest results, kept so that a model can verify or read on by URL, without copying hashes or paying again.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::SystemTime,
};

use wuzzy_client::{Anchor, Evidence, Wanted};

use crate::bought::is_recent;

const MOST_RESULTS: usize = 1000;
const MOST_BYTES: usize = 128 << 20;

/// A result of a search, or a whole page.
pub struct Kept {
    pub evidence: Evidence,
    pub anchors: Vec<Anchor>,
    /// What a page was read as, which after a redirect is not its own URL.
    asked: Option<Wanted>,
    /// Not an `Instant`, which stands still while a laptop sleeps.
    bought_at: SystemTime,
    /// A refresh has begun or ended since.
    may_be_outdated: AtomicBool,
}

impl Kept {
    pub fn new(evidence: Evidence, anchors: Vec<Anchor>, asked: Option<Wanted>) -> Self {
        Self {
            evidence,
            anchors,
            asked,
            bought_at: SystemTime::now(),
            may_be_outdated: AtomicBool::new(false),
        }
    }

    fn is(&self, wanted: &Wanted) -> bool {
        let receipt = &self.evidence.receipt;
        self.asked.as_ref() == Some(wanted)
            || match wanted {
                Wanted::Url(url) => receipt.url == url.as_str(),
                Wanted::Snapshot(hash) => receipt.provenance.content_hash == hash.0,
                Wanted::AsOf(..) => false,
            }
    }

    fn size(&self) -> usize {
        let Self { evidence, anchors, .. } = self;
        evidence.receipt.url.len()
            + evidence.all_passages().map(|passage| passage.text.len()).sum::<usize>()
            + evidence.markdown.as_ref().map_or(0, String::len)
            + anchors.iter().map(|anchor| size_of::<Anchor>() + anchor.name.len()).sum::<usize>()
    }
}

/// Newest first.
#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<Arc<Kept>>>);

impl Shelf {
    pub fn keep(&self, result: Kept) -> Arc<Kept> {
        let (mut kept, result) = (self.lock(), Arc::new(result));
        kept.retain(|older| older.evidence != result.evidence || older.asked != result.asked);
        kept.push_front(Arc::clone(&result));
        let mut bytes = 0;
        let fitting = kept.iter().take(MOST_RESULTS).take_while(|result| {
            bytes += result.size();
            bytes <= MOST_BYTES
        });
        let fitting = fitting.count();
        kept.truncate(fitting);
        result
    }

    /// What is kept of a page, newest first.
    pub fn about(&self, wanted: &Wanted) -> Vec<Arc<Kept>> {
        self.lock().iter().filter(|result| result.is(wanted)).cloned().collect()
    }

    /// The whole page, unless a later result has shown that it has changed, or a refresh has put it in doubt.
    pub fn page(&self, wanted: &Wanted) -> Option<Arc<Kept>> {
        let mut kept = self.about(wanted);
        if matches!(wanted, Wanted::Url(_)) {
            // An earlier snapshot says nothing of the page as it is.
            kept.retain(|result| matches!(result.asked, None | Some(Wanted::Url(_))));
            // A newer result with the same hash lifts the doubt.
            kept.first().filter(|latest| !latest.may_be_outdated.load(Relaxed))?;
        }
        let hash = |result: &Kept| result.evidence.receipt.provenance.content_hash;
        // An old copy serves only if a recent result has the same hash.
        let latest = hash(kept.first().filter(|result| is_recent(result.bought_at))?);
        kept.into_iter().find(|result| result.evidence.markdown.is_some() && hash(result) == latest)
    }

    /// Has each page bought again when it is next read by URL. The copies stay, to be verified and quoted.
    pub fn doubt_pages(&self) {
        self.lock().iter().for_each(|kept| kept.may_be_outdated.store(true, Relaxed));
    }

    /// Forgets the copy of a page that is known to have another text by now.
    pub fn drop_outdated(&self, url: &str, content_hash: [u8; 32]) {
        self.lock().retain(|kept| {
            let receipt = &kept.evidence.receipt;
            let is_current_copy = matches!(kept.asked, Some(Wanted::Url(_))) && receipt.url == url;
            !is_current_copy || receipt.provenance.content_hash == content_hash
        });
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Kept>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_page_is_bought_again_after_an_hour_and_can_still_be_verified() {
        let hash = wuzzy_canonicalize::content_hash("Text").to_string();
        let provenance = json!({
            "protocol": "wuzzy/document-experimental", "protocolVersion": 1, "contentHash": hash, "rawHash": hash,
            "fetchedAt": "2027-01-01T00:00:00.000Z", "attestationUid": null, "attestationUrl": null,
        });
        let saved = json!({"url": "https://a.test/", "markdown": "Text", "provenance": provenance});
        let wanted = Wanted::Url("https://a.test/".parse().unwrap());
        for (minutes, is_served) in [(50, true), (61, false)] {
            let (shelf, page) = (Shelf::default(), Evidence::all_in(&saved.to_string()).unwrap().remove(0));
            let bought_at = SystemTime::now() - Duration::from_secs(minutes * 60);
            shelf.keep(Kept { bought_at, ..Kept::new(page, Vec::new(), Some(wanted.clone())) });
            assert_eq!((shelf.page(&wanted).is_some(), shelf.about(&wanted).len()), (is_served, 1));
        }
    }
}
