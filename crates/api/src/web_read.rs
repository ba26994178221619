//! The text behind a free search's result, for the public site's reading page.

mod steps;

use actix_web::{HttpRequest, post, web};
use serde::{Deserialize, Serialize};
use wuzzy_eas::{H256, Provenance};
use wuzzy_services::parse_body;
use wuzzy_store::blocking;

use crate::{Api, ApiError, body, local};

/// A page, and the passage to mark: bytes `start` to `end` of the text with this hash.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wanted {
    url: String,
    content_hash: Option<String>,
    #[serde(default)]
    start: usize,
    #[serde(default)]
    end: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    url: String,
    title: Option<String>,
    provenance: Provenance,
    /// The page's text is no longer the one asked for, so nothing is marked.
    has_changed: bool,
    #[serde(flatten)]
    text: steps::Rendering,
}

#[post("/web-read")]
pub(crate) async fn read(api: web::Data<Api>, request: HttpRequest) -> Result<web::Json<Reading>, ApiError> {
    api.config.web_search.as_ref().ok_or_else(ApiError::no_such_route)?.admit(&request)?;
    let wanted: Wanted = parse_body(&body::take(&request)?)?;
    let page = api.services.free_read(&wanted.url, local::audience(&api.config, &request)).await?;
    let hash = format!("{:x}", H256::from(page.provenance.content_hash));
    let has_changed = wanted.content_hash.is_some_and(|wanted| wanted != hash);
    let passage = if has_changed { 0..0 } else { wanted.start..wanted.end };
    let text = blocking::queued(move || steps::render(&page.markdown, &passage)).await;
    Ok(web::Json(Reading {
        url: page.url,
        title: page.title,
        provenance: page.provenance,
        has_changed,
        text,
    }))
}
