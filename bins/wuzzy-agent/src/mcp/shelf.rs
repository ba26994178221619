//! The latest results, kept so that a model can verify or read on by URL, without copying hashes or paying again.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use wuzzy_client::Evidence;

const MOST_RESULTS: usize = 1000;
const MOST_BYTES: usize = 128 << 20;

/// Newest first.
#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<Arc<Evidence>>>);

impl Shelf {
    pub fn keep(&self, result: Evidence) -> Arc<Evidence> {
        let (mut kept, result) = (self.lock(), Arc::new(result));
        kept.retain(|older| *older != result);
        kept.push_front(Arc::clone(&result));
        let mut bytes = 0;
        let fitting = kept.iter().take(MOST_RESULTS).take_while(|result| {
            bytes += size(result);
            bytes <= MOST_BYTES
        });
        let fitting = fitting.count();
        kept.truncate(fitting);
        result
    }

    /// What is kept of `url`, newest first.
    pub fn about(&self, url: &str) -> Vec<Arc<Evidence>> {
        self.lock().iter().filter(|result| result.receipt.url == url).cloned().collect()
    }

    /// The whole page of `url`, unless a later result has shown that it has changed.
    pub fn page(&self, url: &str) -> Option<Arc<Evidence>> {
        let kept = self.about(url);
        let latest = kept.first()?.receipt.provenance.content_hash;
        kept.into_iter()
            .find(|result| result.markdown.is_some() && result.receipt.provenance.content_hash == latest)
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Evidence>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn size(Evidence { receipt, passage, markdown }: &Evidence) -> usize {
    receipt.url.len()
        + passage.as_ref().map_or(0, |passage| passage.text.len())
        + markdown.as_ref().map_or(0, String::len)
}
