//! llms-full.txt, which repeats a whole site. It is a page only while the site gives no other.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use url::Url;
use wuzzy_store::{
    StoreError,
    documents::{self, Withdrawal},
    frontier::{self, holdings},
    work,
};

use super::{links::found, run::Run, scope::Scope};
use crate::crawl::database::{query, stored_url};

/// Once a host's queue is empty, queues the first of `places` that exists if the index has nothing of the host, or
/// withdraws them if it has other pages. Returns whether it queued one.
pub(super) async fn settle(run: &Run, scope: &Scope, mut places: Vec<Url>) -> Result<bool, StoreError> {
    // One that was asked for by name is a page like any other.
    places.retain(|place| scope.wants(place) && !scope.seeds.contains(place));
    if places.is_empty() {
        return Ok(false);
    }
    let (db, index, host) = (&run.session.db, run.index_number, scope.seeds[0].authority());
    let urls: Vec<String> = places.iter().map(Url::to_string).collect();
    let held = query!(db, |conn| holdings::of_host(conn, index, host, &urls).await)?;
    if held.has_others {
        for url in &held.held_here_alone {
            let url = stored_url(url)?;
            query!(db, |conn| documents::withdraw(conn, &url, Withdrawal::Gone).await)?;
            query!(db, |conn| work::announce(conn).await)?;
            run.report().withdrawn += 1;
        }
    }
    if held.has_others || held.has_named {
        return Ok(false);
    }
    let fetcher = Arc::clone(&run.fetcher);
    let first =
        run.session.request(move || places.into_iter().find(|place| fetcher.has_text_file(place))).await;
    let Some(url) = first else { return Ok(false) };
    run.full_texts.insert(url.as_str());
    run.queued.fetch_add(1, Relaxed);
    let (page, urls) = ([found(&url, 0)], [url.as_str()]);
    query!(db, |conn| frontier::add(conn, index, &page).await)?;
    query!(db, |conn| frontier::promote_seeds(conn, index, &urls, run.began).await)?;
    Ok(true)
}
