//! Canonicalizes downloads, within a bound on cores and on memory.

use std::{
    num::NonZero,
    panic::{AssertUnwindSafe, catch_unwind},
};

use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use url::Url;
use wuzzy_crawl::{Download, MAX_PAGE_BYTES, Miss, Page, Visit};

/// Smaller pages, which are nearly all, wait for nothing but a core.
const LARGE_BYTES: usize = 1 << 20;

/// A page takes many times its size while it is parsed. So the large pages under way add up to no more
/// than the largest that is allowed.
pub(super) struct Parsers {
    large_bytes: Semaphore,
    cores: Semaphore,
}

impl Default for Parsers {
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().map_or(1, NonZero::get))
    }
}

impl Parsers {
    fn new(cores: usize) -> Self {
        Self { large_bytes: Semaphore::new(MAX_PAGE_BYTES), cores: Semaphore::new(cores) }
    }

    async fn room_for(&self, bytes: usize) -> [Option<SemaphorePermit<'_>>; 2] {
        let memory = match bytes {
            ..=LARGE_BYTES => None,
            _ => self.large_bytes.acquire_many(bytes.min(MAX_PAGE_BYTES) as u32).await.ok(),
        };
        [memory, self.cores.acquire().await.ok()]
    }

    /// Canonicalizes what a visit downloaded, and keeps the links that `is_news` accepts. `lane` is dropped
    /// once there is room, so that downloads cannot pile up.
    pub async fn parse(
        &self,
        visit: Visit,
        lane: impl Send,
        is_news: impl Fn(&Url) -> bool + Send + 'static,
    ) -> Visit<Page> {
        let read = move |download: Download| {
            // One page must not take down a worker, which would only meet it again.
            let mut page = catch_unwind(AssertUnwindSafe(|| download.into_page()))
                .unwrap_or_else(|_| Err(Miss::Unreadable("an internal error".to_owned())))?;
            page.links.retain(is_news);
            page.links.shrink_to_fit();
            Ok(page)
        };
        let Ok(download) = &visit.result else { return visit.and_then(read) };
        let _room = self.room_for(download.body.len()).await;
        drop(lane);
        let (sender, parsed) = oneshot::channel();
        // Always the same few threads: the allocator lets each thread keep what its largest page took.
        rayon::spawn(move || drop(sender.send(visit.and_then(read))));
        parsed.await.expect("the parser catches its panics")
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn small_pages_get_a_core_each_and_large_ones_take_turns() {
        let parsers = Parsers::new(8);
        let at_once =
            |bytes| (0..20).map_while(|_| parsers.room_for(bytes).now_or_never()).collect::<Vec<_>>().len();
        assert_eq!([0, 100_000, MAX_PAGE_BYTES / 3, MAX_PAGE_BYTES].map(at_once), [8, 8, 3, 1]);
    }

    #[test]
    fn a_small_page_does_not_queue_behind_large_ones() {
        let parsers = Parsers::new(2);
        let _parsing = parsers.room_for(MAX_PAGE_BYTES).now_or_never().unwrap();
        let mut waiting = Box::pin(parsers.room_for(MAX_PAGE_BYTES));
        assert!((&mut waiting).now_or_never().is_none());
        assert!(parsers.room_for(LARGE_BYTES).now_or_never().is_some());
    }
}
