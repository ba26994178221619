//! Where the URL that a buyer gave leads, and so which pages they mean.

use std::sync::Arc;

use url::Url;
use wuzzy_crawl::{Fetcher, Hop, Miss, Validators, Visit, is_sitemap_url};
use wuzzy_store::{
    StoreError, documents,
    sources::{Source, runs},
};

use crate::crawl::{
    database::{query, stored_url},
    discovery::{ATTEMPTS, folder_of, is_in_folder, is_worth_a_retry},
    session::Session,
};

/// Follows the source's URL to any public host, and narrows the source to what it finds. Returns the visit, if one was
/// needed, for the crawl to go on from.
pub(super) async fn land(
    session: &Session,
    fetcher: &Arc<Fetcher>,
    source: &mut Source,
) -> Result<Option<Visit>, StoreError> {
    let url = stored_url(&source.url)?;
    let is_known =
        is_sitemap_url(&url) || query!(session.db, |conn| documents::live_id(conn, &url).await)?.is_some();
    let visit = if is_known { None } else { Some(follow(session, fetcher, &url).await) };
    let landed = match &visit {
        None => Some(&url),
        Some(Visit { result: Ok(_), landed, .. }) => Some(landed),
        // Starting over would spend each of the few requests that a slow host allows on the same redirect.
        Some(Visit { result: Err(Miss::Deferred(_)), landed, .. }) if *landed != url => Some(landed),
        Some(_) => None,
    };
    source.scope = scope(&url, landed.unwrap_or(&url));
    source.landed_url = landed.map(Url::to_string);
    query!(session.db, |conn| runs::note_landing(conn, source.id, landed, &source.scope).await)?;
    Ok(visit)
}

async fn follow(session: &Session, fetcher: &Arc<Fetcher>, url: &Url) -> Visit {
    let mut failures = 0;
    loop {
        let (fetcher, url) = (Arc::clone(fetcher), url.clone());
        let visit =
            session.request(move || fetcher.visit(&url, &Validators::default(), &|_| Hop::Follow)).await;
        failures += 1;
        let will_retry = failures < ATTEMPTS && visit.result.as_ref().is_err_and(is_worth_a_retry);
        if !will_retry || !session.sleep(session.config.backoff(failures)).await {
            return visit;
        }
    }
}

/// A redirect that stays under the path that was asked for leads to a first page, and narrows the scope only to the
/// version of the manual that it chose.
fn scope(asked: &Url, landed: &Url) -> String {
    let asked_for = folder_of(asked);
    let folder = match is_in_folder(landed.path(), &asked_for) {
        true => wuzzy_retrieval::version_folder(landed.path())
            .filter(|version| version.len() > asked_for.len())
            .unwrap_or(asked_for),
        false => folder_of(landed),
    };
    format!("{}{folder}", landed.authority())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_and_where_it_leads_give_the_scope() {
        let url = |text: &str| Url::parse("http://a.test/").unwrap().join(text).unwrap();
        for (asked, landed, expected) in [
            ("/", "/", "a.test/"),
            ("/docs", "/docs/", "a.test/docs/"),
            ("/en/stable/index.html", "/en/stable/index.html", "a.test/en/stable/"),
            ("/docs/v2.1?tab=1", "/docs/v2.1?tab=1", "a.test/docs/v2.1/"),
            ("/docs/", "/docs/start/install", "a.test/docs/"),
            ("/", "/en/stable/", "a.test/en/stable/"),
            ("/", "/3/", "a.test/3/"),
            ("/v2/guide/", "/v2/guide/intro", "a.test/v2/guide/"),
            ("/old/", "/manual/index.html", "a.test/manual/"),
            ("/docs/", "https://b.test/docs/intro", "b.test/docs/"),
        ] {
            assert_eq!(scope(&url(asked), &url(landed)), expected, "{asked} to {landed}");
        }
    }
}
