//! The views of pages: what is stored, what was fetched, and why a URL is or is not in search.

use actix_web::{get, http::StatusCode, web};
use serde::Serialize;
use url::Url;
use wuzzy_store::{
    admin::{activity, document, documents, history, lookup},
    blocking,
};

use super::{
    Reply,
    parameters::{MOST_ROWS, Parameters},
};
use crate::{Api, ApiError};

fn missing(what: &str) -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, format!("no such {what}"))
}

#[get("/documents")]
pub(super) async fn list_documents(
    api: web::Data<Api>,
    query: web::Query<Parameters>,
) -> Reply<documents::Listing> {
    let (filter, host, window) = (query.filter()?, query.host()?, query.window(25, MOST_ROWS)?);
    let conn = &mut api.services.reads.conn().await?;
    let index_number = query.index_number(conn).await?;
    // A pasted address is looked for as it is stored.
    let url = query.text("q")?.and_then(|text| wuzzy_crawl::parse_url(text).ok());
    let text = url.as_ref().map(Url::as_str).or(query.text("q")?);
    let selection = documents::Selection { text, host: host.as_deref(), index_number, filter };
    Ok(web::Json(documents::list(conn, &selection, window).await?))
}

#[get("/documents/{id}")]
pub(super) async fn one_document(api: web::Data<Api>, id: web::Path<String>) -> Reply<document::Document> {
    let id = id.parse().map_err(|_| missing("document"))?;
    let found = document::find(&mut *api.services.reads.conn().await?, id).await?;
    found.map(web::Json).ok_or_else(|| missing("document"))
}

#[get("/documents/{id}/snapshots")]
pub(super) async fn list_snapshots(
    api: web::Data<Api>,
    id: web::Path<String>,
    query: web::Query<Parameters>,
) -> Reply<Vec<history::Snapshot>> {
    let id = id.parse().map_err(|_| missing("document"))?;
    let last = query.number("before")?.unwrap_or(i64::MAX).saturating_sub(1);
    let limit = query.window(50, MOST_ROWS)?.limit;
    Ok(web::Json(history::list(&mut *api.services.reads.conn().await?, id, last, limit).await?))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OpenSnapshot {
    #[serde(flatten)]
    snapshot: history::Snapshot,
    content: String,
    /// From the snapshot before, if there is one.
    diff: Option<String>,
    is_newest: bool,
}

#[get("/documents/{id}/snapshots/{number}")]
pub(super) async fn one_snapshot(
    api: web::Data<Api>,
    path: web::Path<(String, String)>,
) -> Reply<OpenSnapshot> {
    let id = path.0.parse().map_err(|_| missing("document"))?;
    let number: i32 = path.1.parse().map_err(|_| missing("snapshot"))?;
    let conn = &mut *api.services.reads.conn().await?;
    let content = history::text(conn, id, number).await?.ok_or_else(|| missing("snapshot"))?;
    let earlier = history::text(conn, id, number - 1).await?;
    // With the one after it, if there is one.
    let nearby = history::list(conn, id, i64::from(number) + 1, 2).await?;
    let is_newest = nearby.iter().all(|other| other.number <= number);
    let snapshot = nearby.into_iter().find(|it| it.number == number).ok_or_else(|| missing("snapshot"))?;
    let compare = move || {
        let diff = earlier.map(|earlier| wuzzy_text::diff(&earlier, &content));
        OpenSnapshot { snapshot, content, diff, is_newest }
    };
    Ok(web::Json(blocking::queued(compare).await))
}

#[get("/activity")]
pub(super) async fn fetches(
    api: web::Data<Api>,
    query: web::Query<Parameters>,
) -> Reply<Vec<activity::Fetch>> {
    let (host, limit) = (query.host()?, query.window(50, MOST_ROWS)?.limit);
    let conn = &mut *api.services.reads.conn().await?;
    let selection = activity::Selection {
        filter: query.filter()?,
        before: query.number("before")?,
        host: host.as_deref(),
        url: None,
        index_number: query.index_number(conn).await?,
        document_id: query.number("document")?,
    };
    Ok(web::Json(activity::list(conn, &selection, limit).await?))
}

#[get("/lookup")]
pub(super) async fn look_up(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<lookup::Lookup> {
    let text = query.text("url")?.ok_or_else(|| ApiError::bad_request("give the url to look up"))?;
    let mut url = match Url::parse(text) {
        Ok(file) if file.scheme() == "file" => file,
        _ => wuzzy_crawl::parse_url(text)
            .or_else(|_| wuzzy_crawl::parse_seed(text))
            .map_err(|error| ApiError::bad_request(format!("that address {error}")))?,
    };
    url.set_fragment(None);
    Ok(web::Json(lookup::find(&mut *api.services.reads.conn().await?, &url).await?))
}
