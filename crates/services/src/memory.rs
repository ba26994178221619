//! A bound on the memory that large bodies hold at once, in the whole process.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{ErrorKind, ServiceError};

/// A body up to this size is not counted, so that ordinary requests never wait behind large ones.
const UNCOUNTED_BYTES: usize = 128 << 10;
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A number of bytes to share. Clones share them too.
#[derive(Clone)]
pub struct MemoryBudget {
    free: Arc<Semaphore>,
    total: usize,
}

impl MemoryBudget {
    /// `total` is under 4 GiB.
    pub fn new(total: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(total)), total }
    }

    /// An empty reservation.
    pub fn reservation(&self) -> Reservation {
        let held = self.free.clone().try_acquire_many_owned(0).expect("the semaphore is never closed");
        Reservation { held, budget: self.clone() }
    }

    /// Whether over half is taken, so that a large body may have to wait.
    pub fn is_short(&self) -> bool {
        self.free.available_permits() < self.total / 2
    }
}

/// A share of a [`MemoryBudget`], given back when it is dropped.
pub struct Reservation {
    held: OwnedSemaphorePermit,
    budget: MemoryBudget,
}

impl Reservation {
    /// Holds `bytes`, waiting a few seconds for them if need be. Call it before the memory is allocated.
    pub async fn resize(&mut self, bytes: usize) -> Result<(), ServiceError> {
        let more = self.budget.free.clone().acquire_many_owned(self.shrink_to(bytes));
        let more = tokio::time::timeout(LONGEST_WAIT, more).await.ok().and_then(Result::ok);
        self.held.merge(more.ok_or_else(overloaded)?);
        Ok(())
    }

    /// Holds `bytes` if they are free now. It is for memory that is in use already, which must not queue.
    pub fn resize_now(&mut self, bytes: usize) -> Result<(), ServiceError> {
        let more = self.budget.free.clone().try_acquire_many_owned(self.shrink_to(bytes));
        self.held.merge(more.map_err(|_| overloaded())?);
        Ok(())
    }

    /// `body`, which keeps this reservation until its last clone is dropped.
    pub fn attach(self, mut body: Vec<u8>) -> Bytes {
        body.shrink_to_fit();
        Bytes::from_owner(Reserved { body, _reservation: self })
    }

    /// Gives back what a body of `bytes` does not need, and returns how much more it needs.
    fn shrink_to(&mut self, bytes: usize) -> u32 {
        // A body larger than the whole budget takes all of it.
        let needed = if bytes <= UNCOUNTED_BYTES { 0 } else { bytes.min(self.budget.total) };
        drop(self.held.split(self.held.num_permits().saturating_sub(needed)));
        (needed - self.held.num_permits()) as u32
    }
}

struct Reserved {
    body: Vec<u8>,
    _reservation: Reservation,
}

impl AsRef<[u8]> for Reserved {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

fn overloaded() -> ServiceError {
    let problem = "the service is overloaded with large transfers; send the same request again shortly";
    ServiceError::new(ErrorKind::Unavailable, problem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_bodies_share_the_budget_until_they_are_dropped_and_small_ones_always_fit() {
        let budget = MemoryBudget::new(4 << 20);
        let mut first = budget.reservation();
        first.resize_now(100 << 20).unwrap();
        first.resize_now(3 << 20).unwrap();
        let body = first.attach(Vec::new());
        let fits = |bytes| budget.reservation().resize_now(bytes).is_ok();
        assert_eq!([fits(1 << 20), fits(2 << 20), budget.is_short()], [true, false, true]);
        drop(body);
        let mut all = budget.reservation();
        all.resize_now(4 << 20).unwrap();
        assert_eq!([fits(UNCOUNTED_BYTES), fits(UNCOUNTED_BYTES + 1)], [true, false]);
    }
}
