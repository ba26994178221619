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

    /// Whether a lane that is held keeps out one that [`take`](Self::take) refused. Each is a host and a buyer.
    pub fn is_in_the_way(&self, held: (&str, &str), refused: (&str, &str), wanted: usize) -> bool {
        match self.hosts.of(refused.0) >= wanted {
            true => held.0 == refused.0,
            false => self.buyers.of(held.1) >= self.buyers.of(refused.1),
        }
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
    fn only_a_lane_of_the_full_host_or_of_a_buyer_with_as_many_is_in_the_way() {
        let (mut shares, held) = (Shares::of(5), [("x", "a"), ("y", "a"), ("z", "b")]);
        assert!(held.iter().all(|(host, buyer)| shares.take(host, buyer, 1)));
        let mut in_the_way_of = |refused: (&str, &str)| {
            assert!(!shares.take(refused.0, refused.1, 1));
            held.map(|lane| shares.is_in_the_way(lane, refused, 1))
        };
        assert_eq!(in_the_way_of(("y", "c")), [false, true, false]);
        assert_eq!(in_the_way_of(("new", "a")), [true, true, false]);
    }

    #[test]
    fn buyers_of_one_host_share_its_lanes() {
        let mut shares = Shares::of(256);
        assert!(shares.take("host", "a", 1) && !shares.take("host", "b", 1));
        shares.give_back("host", "a");
        assert!(shares.take("host", "b", 1));
    }
}
