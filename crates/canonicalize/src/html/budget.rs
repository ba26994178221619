//! The guard that keeps time and memory linear in a page's size, whatever its markup.
//!
//! Some markup is inherently costly: a thousand nested quotes indent every line a thousand times, and
//! one unclosed link is copied into every later paragraph. Such work is counted, never timed, so a
//! page is refused on every machine or on none.

use std::cell::Cell;

use crate::Error;

const BASE_STEPS: u64 = 1 << 26;
const STEPS_PER_BYTE: u64 = 64;
const BASE_ROOM: usize = 32 << 20;
const ROOM_PER_BYTE: usize = 8;
const MAX_ROOM: usize = 256 << 20;

#[derive(Clone, Debug)]
pub struct Budget {
    spent: Cell<u64>,
    steps: u64,
    room: usize,
}

impl Budget {
    pub fn for_page(bytes: usize) -> Self {
        Self {
            spent: Cell::new(0),
            steps: BASE_STEPS + STEPS_PER_BYTE * bytes as u64,
            room: (BASE_ROOM + ROOM_PER_BYTE * bytes).min(MAX_ROOM),
        }
    }

    /// Counts steps of about one node visit each. The next [`Self::check`] reports any excess.
    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get() + steps as u64);
    }

    /// Counts the copying of text, which is far cheaper by the byte than a step.
    pub fn spend_bytes(&self, bytes: usize) {
        self.spend(bytes / 64);
    }

    /// Makes the next check fail.
    pub fn exhaust(&self) {
        self.spent.set(self.steps + 1);
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.spent.get() > self.steps { Err(Error::TooComplex) } else { Ok(()) }
    }

    /// Like [`Self::check`], and also refuses a text derived from the page that has grown this long.
    pub fn check_room(&self, bytes: usize) -> Result<(), Error> {
        if bytes > self.room { Err(Error::TooComplex) } else { self.check() }
    }
}
