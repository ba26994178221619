//! The redirects that one visit has followed.

use url::Url;

use crate::http::MAX_REDIRECTS;
use crate::{Fetcher, Hop, Miss, Visit};

pub(crate) struct Trail<'a> {
    /// The URL to ask for next.
    pub at: Url,
    pub status: Option<u16>,
    passed: Vec<Url>,
    is_permanent: bool,
    check: &'a dyn Fn(&Url) -> Hop,
}

impl<'a> Trail<'a> {
    pub fn starting_at(url: &Url, check: &'a dyn Fn(&Url) -> Hop) -> Self {
        Self { at: url.clone(), status: None, passed: Vec::new(), is_permanent: true, check }
    }

    /// Takes up a visit where it ended.
    pub fn resuming<T>(visit: &Visit<T>, check: &'a dyn Fn(&Url) -> Hop) -> Self {
        let passed = Vec::from_iter((visit.asked != visit.landed).then(|| visit.asked.clone()));
        let is_permanent = visit.moved || passed.is_empty();
        Self { at: visit.landed.clone(), status: visit.status, passed, is_permanent, check }
    }

    pub fn is_at_start(&self) -> bool {
        self.passed.is_empty()
    }

    /// Moves on to a redirect's target, and fails if that is not to be asked for.
    pub fn go_to(&mut self, target: Url, is_permanent: bool, fetcher: &Fetcher) -> Result<(), Miss> {
        self.is_permanent &= is_permanent;
        self.passed.push(self.at.clone());
        if self.passed.len() > MAX_REDIRECTS || self.passed.contains(&target) {
            return Err(Miss::RedirectLoop);
        }
        self.at = target;
        match (self.check)(&self.at) {
            Hop::Follow => Ok(()),
            Hop::OutOfScope => Err(Miss::OutOfScope(self.at.to_string())),
            Hop::Known if fetcher.allows(&self.at)? => Err(Miss::Known),
            Hop::Known => Err(Miss::Forbidden),
        }
    }

    pub fn end<T>(self, result: Result<T, Miss>) -> Visit<T> {
        let asked = self.passed.into_iter().next().unwrap_or_else(|| self.at.clone());
        let moved = self.is_permanent && self.at != asked;
        Visit { asked, landed: self.at, moved, status: self.status, result }
    }
}
