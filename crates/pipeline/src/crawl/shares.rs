//! Shares a worker's lanes between buyers. A lane is the right to have one request, or one source's run, under way.
//!
//! A request cannot be taken back, and one to a silent host holds its lane until it times out. So a buyer
//! gets another lane only while it holds fewer than are free: one buyer takes at most half, and whoever
//! comes next starts at once.

use std::collections::HashMap;

/// The lanes that are taken, by host and by buyer.
pub(super) struct Shares {
    free: usize,
    hosts: Tally,
    buyers: Tally,
}

impl Shares {
    pub fn of(lanes: usize) -> Self {
        Self { free: lanes, hosts: Tally::default(), buyers: Tally::default() }
    }

    /// Takes a lane, if the host has fewer than `wanted` and the buyer is below its share.
    pub fn take(&mut self, host: &str, buyer: &str, wanted: usize) -> bool {
        let is_allowed = self.hosts.of(host) < wanted && self.buyers.of(buyer) < self.free;
        if is_allowed {
            self.free -= 1;
            self.hosts.add(host);
            self.buyers.add(buyer);
        }
        is_allowed
    }

    pub fn give_back(&mut self, host: &str, buyer: &str) {
        self.free += 1;
        self.hosts.remove(host);
        self.buyers.remove(buyer);
    }

    /// Whether the buyer should give a lane back, because it could not take that lane again.
    pub fn is_exceeded_by(&self, buyer: &str) -> bool {
        self.buyers.of(buyer) > self.free + 1
    }
}

#[derive(Default)]
struct Tally(HashMap<String, usize>);

impl Tally {
    fn of(&self, key: &str) -> usize {
        self.0.get(key).copied().unwrap_or(0)
    }

    fn add(&mut self, key: &str) {
        *self.0.entry(key.to_owned()).or_default() += 1;
    }

    fn remove(&mut self, key: &str) {
        if let Some((key, count @ 2..)) = self.0.remove_entry(key) {
            self.0.insert(key, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each buyer has hosts of its own without end.
    fn take_all(shares: &mut Shares, buyer: &str) -> usize {
        while shares.take(&format!("{buyer}{}", shares.buyers.of(buyer)), buyer, 1) {}
        shares.buyers.of(buyer)
    }

    #[test]
    fn a_newcomer_starts_at_once_and_shares_even_out_as_requests_end() {
        let (mut shares, buyers) = (Shares::of(256), ["a", "b", "c"]);
        assert_eq!(buyers.map(|buyer| take_all(&mut shares, buyer)), [128, 64, 32]);
        while let Some(buyer) = buyers.into_iter().find(|buyer| shares.is_exceeded_by(buyer)) {
            shares.give_back(&format!("{buyer}{}", shares.buyers.of(buyer) - 1), buyer);
            buyers.iter().for_each(|buyer| _ = take_all(&mut shares, buyer));
        }
        assert!(
            buyers.iter().all(|buyer| shares.buyers.of(buyer).abs_diff(64) <= 1),
            "{:?}",
            shares.buyers.0
        );
    }

    #[test]
    fn buyers_of_one_host_share_its_lanes() {
        let mut shares = Shares::of(256);
        assert!(shares.take("host", "a", 1) && !shares.take("host", "b", 1));
        shares.give_back("host", "a");
        assert!(shares.take("host", "b", 1));
    }
}
