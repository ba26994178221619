//! A rate limit for each client's network, in bounded memory.

use std::{
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use ipnet::IpNet;

/// Past this many, all are forgotten, so that memory is bounded and a flood cannot lock newcomers out.
const MOST_NETWORKS: usize = 100_000;

/// A /24 or a /64. Nothing more of an address leaves [`Network::of`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Network(Option<IpNet>);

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
    quota: Quota,
    networks: Mutex<DefaultKeyedRateLimiter<Network>>,
}

impl Limiter {
    /// A network may make `limit` requests at once, and regains that many evenly over `window`.
    pub fn new(limit: u32, window: Duration) -> Self {
        let limit = NonZeroU32::new(limit).unwrap_or(NonZeroU32::MIN);
        let interval = (window / limit.get()).max(Duration::from_nanos(1));
        let quota = Quota::with_period(interval).expect("the interval is not zero").allow_burst(limit);
        Self { quota, networks: Mutex::new(RateLimiter::keyed(quota)) }
    }

    /// Counts a request. Over the limit, says how long until the next is admitted.
    pub fn admit(&self, network: Network) -> Result<(), Duration> {
        let mut networks = self.networks.lock().unwrap_or_else(PoisonError::into_inner);
        if networks.len() >= MOST_NETWORKS {
            *networks = RateLimiter::keyed(self.quota);
        }
        networks.check_key(&network).map_err(|refusal| refusal.wait_time_from(networks.clock().now()))
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv6Addr;

    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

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
    fn each_network_has_its_own_allowance() {
        let limiter = Limiter::new(2, DAY);
        assert_eq!([0, 0, 1].map(|number| limiter.admit(numbered(number))), [Ok(()); 3]);
        let wait = limiter.admit(numbered(0)).unwrap_err();
        assert!(DAY / 3 < wait && wait <= DAY / 2, "{wait:?}");
    }

    #[test]
    fn memory_is_bounded_and_newcomers_are_still_served() {
        let limiter = Limiter::new(1, DAY);
        assert!((0..MOST_NETWORKS + 500).all(|number| limiter.admit(numbered(number)).is_ok()));
        assert_eq!(limiter.networks.lock().unwrap().len(), 500);
        assert!(limiter.admit(numbered(MOST_NETWORKS)).is_err());
    }
}
