//! Keeps rendered pages from the crawls that do not render, which see only their shells.

use wuzzy_crawl::{Miss, Visit};
use wuzzy_store::{StoreError, documents};

use super::{database::query, parsers::Fetched, session::Session};

pub(super) const KEPT: &str = "it needs JavaScript, and is kept as it was last rendered";

/// Passes over a shell whose page is stored, since it would otherwise count as a page that has lost its text.
pub(super) async fn spare(session: &Session, mut visit: Visit<Fetched>) -> Visit<Fetched> {
    if visit.result.as_ref().is_ok_and(|fetched| fetched.page.content().err() == Some(Miss::NeedsScript)) {
        let url = &visit.landed;
        let is_rendered: Result<bool, StoreError> =
            async { query!(session.db, |conn| documents::is_rendered(conn, url).await) }.await;
        match is_rendered {
            Ok(false) => {}
            Ok(true) => visit.result = Err(Miss::Unwanted(KEPT)),
            Err(error) => visit.result = Err(Miss::Interrupted(error.to_string())),
        }
    }
    visit
}
