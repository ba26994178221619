//! Sends a large answer so that its memory can be taken back from a client that does not read it.
//!
//! actix has no timeout for writing, and does not poll a body while its socket is full. So the bytes lie where a
//! watchdog can drop them. The client then finds its answer cut short, and sends its request again at no charge.

use std::{
    cell::RefCell,
    io,
    pin::Pin,
    rc::{Rc, Weak},
    task::{Context, Poll},
    time::Duration,
};

use actix_web::{
    body::{BodySize, BoxBody, MessageBody},
    web::Bytes,
};
use wuzzy_services::MemoryBudget;

const PIECE_BYTES: usize = 128 << 10;
/// A client that reads less than this within the stall limit has stalled.
const LEAST_PROGRESS_BYTES: usize = 512 << 10;

/// The unsent bytes, or `None` once they have been taken back.
type Unsent = RefCell<Option<Bytes>>;

/// `json` as a response body. It is taken back only while `budget` is short.
pub(crate) fn body(json: Bytes, budget: &MemoryBudget, stall_limit: Duration) -> BoxBody {
    if json.len() <= PIECE_BYTES {
        return json.boxed();
    }
    let download = Download { size: json.len(), unsent: Rc::new(RefCell::new(Some(json))) };
    actix_web::rt::spawn(watch(Rc::downgrade(&download.unsent), budget.clone(), stall_limit));
    download.boxed()
}

async fn watch(unsent: Weak<Unsent>, budget: MemoryBudget, stall_limit: Duration) -> Option<()> {
    let remaining = || unsent.upgrade()?.borrow().as_ref().map(Bytes::len);
    loop {
        let before = remaining()?;
        tokio::time::sleep(stall_limit).await;
        if before - remaining()? < LEAST_PROGRESS_BYTES && budget.is_short() {
            tracing::info!("dropped a large answer that its client had stopped reading");
            return unsent.upgrade()?.take().map(drop);
        }
    }
}

struct Download {
    size: usize,
    unsent: Rc<Unsent>,
}

impl MessageBody for Download {
    type Error = io::Error;

    fn size(&self) -> BodySize {
        BodySize::Sized(self.size as u64)
    }

    fn poll_next(self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<io::Result<Bytes>>> {
        Poll::Ready(match &mut *self.unsent.borrow_mut() {
            None => Some(Err(io::ErrorKind::TimedOut.into())),
            Some(unsent) if unsent.is_empty() => None,
            // A copy, since a slice that waits in actix's buffer would keep the whole answer alive.
            Some(unsent) => Some(Ok(Bytes::copy_from_slice(&unsent.split_to(unsent.len().min(PIECE_BYTES))))),
        })
    }
}
