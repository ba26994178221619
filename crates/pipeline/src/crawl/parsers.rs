//! Canonicalizes and compresses downloads, within a bound on cores and on memory.

use std::{
    num::NonZero,
    panic::{AssertUnwindSafe, catch_unwind},
};

use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use url::Url;
use wuzzy_canonicalize::Content;
use wuzzy_crawl::{Download, MAX_PAGE_BYTES, Miss, Page, Visit};
use wuzzy_store::captures::Capture;

/// Smaller pages, which are nearly all, wait for nothing but a core.
const LARGE_BYTES: usize = 1 << 20;

/// A page, with the body that it was read from.
pub(super) struct Fetched {
    pub page: Page,
    pub capture: Capture,
    /// Why it is read only for its links, if it is.
    pub unwanted: Option<&'static str>,
}

impl Fetched {
    /// The text to store, or why there is none.
    pub fn content(&self) -> Result<&Content, Miss> {
        let content = self.page.content()?;
        self.unwanted.map_or(Ok(content), |reason| Err(Miss::Unwanted(reason)))
    }
}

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

    /// Reads what a visit downloaded, and keeps the links that `wants_link` accepts.
    pub async fn parse(
        &self,
        visit: Visit,
        lane: impl Send,
        wants_link: impl Fn(&Url) -> bool + Send + 'static,
    ) -> Visit<Fetched> {
        let read = move |download: Download| {
            let capture = Capture::pack(&download.content_type, &download.body);
            let mut page = download.into_page()?;
            page.links.retain(wants_link);
            page.links.shrink_to_fit();
            Ok(Fetched { page, capture, unwanted: None })
        };
        let Visit { asked, landed, moved, status, result } = visit;
        let result = match result {
            Ok(download) => self.run(download, lane, read).await,
            Err(miss) => Err(miss),
        };
        Visit { asked, landed, moved, status, result }
    }

    /// Runs `read` once there is room for the download. `lane` is held until then, so downloads cannot pile up.
    pub async fn run<T: Send + 'static>(
        &self,
        download: Download,
        lane: impl Send,
        read: impl FnOnce(Download) -> Result<T, Miss> + Send + 'static,
    ) -> Result<T, Miss> {
        let _room = self.room_for(download.body.len()).await;
        drop(lane);
        let (sender, finished) = oneshot::channel();
        // Always the same few threads: the allocator lets each thread keep what its largest page took.
        rayon::spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| read(download))))));
        // One page must not take down a worker, which would only meet it again.
        let outcome = finished.await.expect("the parser catches its panics");
        outcome.unwrap_or_else(|_| Err(Miss::Unreadable("an internal error".to_owned())))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn small_pages_get_a_core_each_and_large_ones_begin_requests() {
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
