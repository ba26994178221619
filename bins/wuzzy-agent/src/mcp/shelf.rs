//! The latest results, kept so that a model can verify or read on by URL, without copying hashes or paying again.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use wuzzy_client::{Anchor, Evidence, Wanted};

const MOST_RESULTS: usize = 1000;
const MOST_BYTES: usize = 128 << 20;

/// A result of a search, or a whole page.
pub struct Kept {
    pub evidence: Evidence,
    pub anchors: Vec<Anchor>,
    /// What a page was read as, which after a redirect is not its own URL.
    pub asked: Option<Wanted>,
}

impl Kept {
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

    /// The whole page, unless a later result has shown that it has changed.
    pub fn page(&self, wanted: &Wanted) -> Option<Arc<Kept>> {
        let mut kept = self.about(wanted);
        if matches!(wanted, Wanted::Url(_)) {
            // An earlier snapshot says nothing of the page as it is.
            kept.retain(|result| matches!(result.asked, None | Some(Wanted::Url(_))));
        }
        let hash = |result: &Kept| result.evidence.receipt.provenance.content_hash;
        let latest = hash(kept.first()?);
        kept.into_iter().find(|result| result.evidence.markdown.is_some() && hash(result) == latest)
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
