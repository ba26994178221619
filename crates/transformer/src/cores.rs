use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// How many passes can run at once.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get))
}

/// Maps `items` in order, giving each core whole items, which is quicker than sharing out the arithmetic of one.
///
/// The threads belong to this call, so a query never queues behind a batch of pages.
pub fn on_each_core<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let take_items = || {
        // rten spreads a product over the rayon pool that it is called in, so give it a pool of one thread.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
        pool.install(|| {
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(place) else { break };
                results[place].get_or_init(|| work(item));
            }
        });
    };
    thread::scope(|scope| {
        for _ in 1..cores().min(items.len()) {
            scope.spawn(take_items);
        }
        take_items();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
