//! Keeps a login that has expired from replacing or withdrawing pages, where the site shows no sign-in form.
//!
//! It adds one rule to the screen of every crawl. Such a site may send one placeholder for the first page and refuse all
//! others. So a first page that is a suspect is not believed if stored pages fail after it and none is intact.

use std::sync::Arc;

use url::Url;
use wuzzy_crawl::{Fetcher, Host, Miss, Visit};
use wuzzy_store::StoreError;

use super::keyed;
use crate::crawl::{
    parsers::Fetched,
    placeholders::{Screen, Visited},
    session::Session,
};

pub(super) struct LoginScreen<'a> {
    screen: Screen<'a, Url>,
    has_begun: bool,
    /// Whether the first page is a suspect that has not been judged yet.
    doubts_first: bool,
    /// The stored pages that have failed meanwhile.
    failed: Vec<Visited<Url>>,
}

impl<'a> LoginScreen<'a> {
    pub async fn new(
        session: &'a Session,
        fetcher: &'a Arc<Fetcher>,
        start: &Url,
    ) -> Result<Self, StoreError> {
        let screen = Screen::new(session, fetcher, &Host::of(start)).await?;
        Ok(Self { screen, has_begun: false, doubts_first: false, failed: Vec::new() })
    }

    /// Takes the run's next visit, and returns those that are ready to be written. `None` means that the first page is
    /// held back, so nothing that followed it can be trusted.
    pub async fn sift(
        &mut self,
        visit: Visit<Fetched>,
        is_stored: bool,
        is_last: bool,
    ) -> Result<Option<Vec<Visited<Url>>>, StoreError> {
        let has_failed = is_stored && visit.result.as_ref().is_err_and(Miss::is_failure);
        let mut ready = self.screen.sift(vec![keyed(visit)]).await?;
        if !std::mem::replace(&mut self.has_begun, true) {
            self.doubts_first = self.screen.has_suspects();
        }
        if self.doubts_first && has_failed {
            self.failed.append(&mut ready);
        }
        if is_last || self.screen.is_ready_to_judge() {
            if !self.failed.is_empty() {
                self.screen.distrust_unless_intact();
            }
            // The page that it would ask for to compare is found by origin, which a private page's key lacks.
            let judged = self.screen.judge(|| false).await?;
            let is_first_held =
                matches!(judged.first(), Some((_, Visit { result: Err(Miss::HeldBack), .. })));
            if std::mem::take(&mut self.doubts_first) && is_first_held {
                return Ok(None);
            }
            ready.extend(judged.into_iter().chain(self.failed.drain(..)));
        }
        Ok(Some(ready))
    }
}
