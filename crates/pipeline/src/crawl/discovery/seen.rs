//! A bounded memory of what a run has met.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// About 4 MB.
const CAPACITY: usize = 400_000;

/// Saves asking the database about the same navigation links on every page. When full it forgets everything.
/// Questions are then repeated, and a page may be fetched again, or stored beside its markdown version.
#[derive(Default)]
pub(super) struct Seen {
    hasher: RandomState,
    hashes: Mutex<HashSet<u64>>,
}

impl Seen {
    pub fn contains(&self, item: impl Hash) -> bool {
        self.hashes().contains(&self.hasher.hash_one(item))
    }

    /// Returns whether the item is new.
    pub fn insert(&self, item: impl Hash) -> bool {
        let mut hashes = self.hashes();
        if hashes.len() >= CAPACITY {
            hashes.clear();
        }
        hashes.insert(self.hasher.hash_one(item))
    }

    fn hashes(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.hashes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
