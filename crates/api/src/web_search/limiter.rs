//! A fixed window of requests for each client's network, in bounded memory.

use std::{
    collections::{HashMap, VecDeque},
    net::{IpAddr, SocketAddr},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use ipnet::IpNet;

/// About 10 MB. Past this the oldest window closes early, so that a flood cannot lock newcomers out.
const MOST_NETWORKS: usize = 100_000;

/// A /24 or a /64. Nothing more of an address leaves [`Network::of`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Network(Option<IpNet>);

impl Network {
    /// The client's network. Each of `hops` proxies has added an entry to the end of `forwarded_for`, and
    /// whatever comes before those is only what the client claims.
    pub fn of(peer: Option<IpAddr>, forwarded_for: &[u8], hops: usize) -> Self {
        let entry = hops.checked_sub(1).and_then(|back| forwarded_for.rsplit(|byte| *byte == b',').nth(back));
        let forwarded = entry.and_then(|entry| str::from_utf8(entry).ok()).map(str::trim).and_then(|entry| {
            // Some load balancers add the port.
            entry.parse().or_else(|_| entry.parse::<SocketAddr>().map(|socket| socket.ip())).ok()
        });
        Self(forwarded.or(peer).map(|address| {
            let address = address.to_canonical();
            IpNet::new_assert(address, if address.is_ipv4() { 24 } else { 64 }).trunc()
        }))
    }
}

/// Counts requests in this process alone.
pub(crate) struct Limiter {
    limit: u32,
    window: Duration,
    open: Mutex<Windows>,
}

#[derive(Default)]
struct Windows {
    /// When each network's window opened, and its requests since.
    by_network: HashMap<Network, (Instant, u32)>,
    oldest_first: VecDeque<(Instant, Network)>,
}

impl Limiter {
    pub(super) fn new(limit: u32, window: Duration) -> Self {
        Self { limit, window, open: Mutex::default() }
    }

    /// Counts a request. Over the limit, says how long is left of the window.
    pub(super) fn admit(&self, network: Network, now: Instant) -> Result<(), Duration> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let Windows { by_network, oldest_first } = &mut *open;
        while let Some(&(opened, oldest)) = oldest_first.front() {
            let needs_room = by_network.len() >= MOST_NETWORKS && !by_network.contains_key(&network);
            if now.duration_since(opened) < self.window && !needs_room {
                break;
            }
            oldest_first.pop_front();
            by_network.remove(&oldest);
        }
        let (opened, requests) = by_network.entry(network).or_insert_with(|| {
            oldest_first.push_back((now, network));
            (now, 0)
        });
        if *requests >= self.limit {
            return Err(self.window.saturating_sub(now.duration_since(*opened)));
        }
        *requests += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv6Addr;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn numbered(number: usize) -> Network {
        Network::of(Some(Ipv6Addr::from_bits((number as u128 + 1) << 64).into()), b"", 0)
    }

    #[test]
    fn hops_are_counted_from_the_right() {
        for (forwarded_for, hops, expected) in [
            (&b"203.0.113.9, 198.51.100.7"[..], 0, "192.0.2.0/24"),
            (b"203.0.113.9, 198.51.100.7", 1, "198.51.100.0/24"),
            (b"203.0.113.9, 198.51.100.7", 2, "203.0.113.0/24"),
            (b"203.0.113.9, 198.51.100.7", 3, "192.0.2.0/24"),
            (b"\xff,198.51.100.7:4711", 1, "198.51.100.0/24"),
            (b"::ffff:198.51.100.7", 1, "198.51.100.0/24"),
            (b"[2001:db8:1:2:3::4]:443", 1, "2001:db8:1:2::/64"),
            (b"203.0.113.9, unknown", 1, "192.0.2.0/24"),
            (b"", 1, "192.0.2.0/24"),
        ] {
            let network = Network::of("192.0.2.1".parse().ok(), forwarded_for, hops);
            assert_eq!(network, Network(expected.parse().ok()), "{} at {hops}", forwarded_for.escape_ascii());
        }
    }

    #[test]
    fn a_window_is_fixed_by_its_first_request() {
        let (limiter, start) = (Limiter::new(2, MINUTE), Instant::now());
        let at = |seconds| limiter.admit(numbered(0), start + Duration::from_secs(seconds));
        let wait = |seconds| Err(Duration::from_secs(seconds));
        assert_eq!([at(0), at(30), at(45), at(59)], [Ok(()), Ok(()), wait(15), wait(1)]);
        assert_eq!(limiter.admit(numbered(1), start + MINUTE / 2), Ok(()));
        assert_eq!([at(60), at(61), at(62)], [Ok(()), Ok(()), wait(58)]);
    }

    #[test]
    fn memory_is_bounded_and_newcomers_are_still_served() {
        let (limiter, start) = (Limiter::new(1, MINUTE), Instant::now());
        let held = || {
            let open = limiter.open.lock().unwrap();
            (open.by_network.len(), open.oldest_first.len())
        };
        assert!((0..MOST_NETWORKS + 500).all(|number| limiter.admit(numbered(number), start).is_ok()));
        assert_eq!(held(), (MOST_NETWORKS, MOST_NETWORKS));
        assert!(limiter.admit(numbered(500), start).is_err());
        assert!(limiter.admit(numbered(0), start + MINUTE).is_ok());
        assert_eq!(held(), (1, 1));
    }
}
