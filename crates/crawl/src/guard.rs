//! The address guard. It sits in the resolver, so a connection goes only to an address that it checked.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;
use wuzzy_net::is_public;

use crate::urls::refuse_private;

/// ureq resolves before every request, even on an open connection, and starts a thread to do it.
const ANSWER_LIFETIME: Duration = Duration::from_secs(60);

type NameAndPort = (String, u16);

/// The error that carries a refusal through ureq.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a public address")]
pub(crate) struct Refused(pub String);

#[derive(Debug)]
pub(crate) struct Guard<R> {
    dns: R,
    allow_private: bool,
    trusted: Vec<NameAndPort>,
    answers: Mutex<HashMap<NameAndPort, (Instant, Vec<SocketAddr>)>>,
}

impl<R: Resolver> Guard<R> {
    /// Of `typed`, only URLs written as a private address are trusted. A public name is not: whoever
    /// runs its DNS could point it anywhere.
    pub fn new(dns: R, allow_private: bool, typed: &[Url]) -> Self {
        let trusted = typed
            .iter()
            .filter(|url| refuse_private(url).is_err())
            .filter_map(|url| Some((url.host_str()?.to_owned(), url.port_or_known_default()?)))
            .collect();
        Self { dns, allow_private, trusted, answers: Mutex::default() }
    }

    fn look_up(
        &self,
        target: &NameAndPort,
        ask: impl FnOnce() -> Result<ResolvedSocketAddrs, ureq::Error>,
    ) -> Result<Vec<SocketAddr>, ureq::Error> {
        if let Ok(literal) = target.0.trim_matches(['[', ']']).parse::<IpAddr>() {
            return Ok(vec![SocketAddr::new(literal, target.1)]);
        }
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = answers().get(target).filter(|(at, _)| at.elapsed() < ANSWER_LIFETIME) {
            return Ok(known.clone());
        }
        let found = ask()?.to_vec();
        let mut answers = answers();
        answers.retain(|_, (at, _)| at.elapsed() < ANSWER_LIFETIME);
        answers.insert(target.clone(), (Instant::now(), found.clone()));
        Ok(found)
    }
}

impl<R: Resolver> Resolver for Guard<R> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let name = uri.host().ok_or(ureq::Error::HostNotFound)?;
        let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
        let target = (name.to_owned(), port);
        let found = self.look_up(&target, || self.dns.resolve(uri, config, timeout))?;
        let exempt = self.allow_private || self.trusted.contains(&target);
        if !exempt && !found.iter().all(|address| is_public(address.ip())) {
            return Err(ureq::Error::Other(Box::new(Refused(target.0))));
        }
        let mut checked = self.empty();
        found.into_iter().for_each(|address| checked.push(address));
        Ok(checked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Answers every name with these addresses. Nothing in these tests connects anywhere.
    #[derive(Debug)]
    struct StandIn(&'static [&'static str]);

    impl Resolver for StandIn {
        fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
            let mut found = self.empty();
            self.0.iter().for_each(|ip| found.push(SocketAddr::new(ip.parse().unwrap(), 80)));
            Ok(found)
        }
    }

    fn passes(guard: &Guard<StandIn>, url: &str) -> bool {
        guard.resolve(&url.parse().unwrap(), &Config::default(), NextTimeout::default()).is_ok()
    }

    #[test]
    fn one_private_answer_refuses_the_name_every_time() {
        let guard = Guard::new(StandIn(&["11.0.0.1", "10.0.0.1"]), false, &[]);
        assert!(!passes(&guard, "http://mixed.test/"));
        assert!(!passes(&guard, "http://mixed.test/again"));
        assert!(passes(&Guard::new(StandIn(&["11.0.0.1", "2a00::1"]), false, &[]), "http://public.test/"));
    }

    #[test]
    fn a_typed_private_address_is_trusted_for_that_host_and_port_only() {
        let typed =
            ["http://localhost:8000/", "http://[::1]/", "http://named.test/"].map(|u| u.parse().unwrap());
        let guard = Guard::new(StandIn(&["127.0.0.1"]), false, &typed);
        assert!(passes(&guard, "http://localhost:8000/docs") && passes(&guard, "http://[::1]/"));
        for url in
            ["http://localhost:8001/", "http://127.0.0.1:8000/", "https://[::1]/", "http://named.test/"]
        {
            assert!(!passes(&guard, url), "{url}");
        }
    }

    #[test]
    fn allow_private_opens_everything() {
        assert!(passes(&Guard::new(StandIn(&["10.0.0.1"]), true, &[]), "http://intranet.test/"));
    }
}
