//! What `POST /contents` is asked.

use chrono::{DateTime, Utc};
use url::Url;
use wuzzy_api_types::ContentsRequest;
use wuzzy_canonicalize::Hash;
use wuzzy_client::reading::{LEAST_BYTES, Selection};
use wuzzy_retrieval::MAX_QUERY_CHARS;

use crate::{ServiceError, time::parse_time};

/// As many as one search returns.
const MOST_ITEMS: usize = 50;
const USUAL_SNAPSHOTS: i64 = 10;
const MOST_SNAPSHOTS: i64 = 100;
/// Of matching passages, or of outlines, in one answer.
const MOST_LISTED_BYTES: usize = 100_000;

/// A well-formed request.
#[derive(Debug)]
pub struct Wanted {
    pub(super) urls: Vec<Url>,
    /// Those of `urls`.
    pub(super) fragments: Vec<Option<String>>,
    pub(super) hashes: Vec<Hash>,
    pub(super) selection: Selection,
    pub(super) each: i64,
    pub(super) as_of: Option<DateTime<Utc>>,
    pub(super) raw: bool,
}

impl Wanted {
    /// Checks all that can be checked without the store.
    pub fn of(request: &ContentsRequest) -> Result<Self, ServiceError> {
        let [urls, hashes] =
            [&request.urls, &request.content_hashes].map(|list| list.as_deref().unwrap_or_default());
        match urls.len() + hashes.len() {
            0 => {
                return Err(ServiceError::invalid("give urls or contentHashes, as a list of strings"));
            }
            1..=MOST_ITEMS => {}
            count => {
                return Err(ServiceError::invalid(format!(
                    "{count} pages are named; ask for at most {MOST_ITEMS} at a time"
                )));
            }
        }
        let url =
            |text: &String| wuzzy_crawl::parse_page_url(text).map_err(|error| invalid("urls", text, error));
        let hash = |text: &String| {
            text.trim().parse().map_err(|_| invalid("contentHashes", text, "is not 64 hex digits"))
        };
        let selection = selection(request)?;
        let raw = request.raw.unwrap_or(false);
        let usual_snapshots = if selection.is_plain() && !raw { USUAL_SNAPSHOTS } else { 1 };
        Ok(Self {
            fragments: urls.iter().map(|url| Selection::fragment_of(url)).collect(),
            selection,
            as_of: request.as_of.as_ref().map(|time| parse_time("asOf", time, Utc::now())).transpose()?,
            raw,
            urls: urls.iter().map(url).collect::<Result<_, _>>()?,
            hashes: hashes.iter().map(hash).collect::<Result<_, _>>()?,
            each: request.snapshots.unwrap_or(usual_snapshots).clamp(1, MOST_SNAPSHOTS),
        })
    }
}

fn selection(request: &ContentsRequest) -> Result<Selection, ServiceError> {
    let text = |field: &str, given: &Option<String>| match given.as_deref().map(str::trim) {
        Some(text) if text.chars().nth(MAX_QUERY_CHARS).is_some() => {
            Err(ServiceError::invalid(format!("{field} is over {MAX_QUERY_CHARS} characters; shorten it")))
        }
        text => Ok(text.filter(|text| !text.is_empty()).map(str::to_owned)),
    };
    let max_bytes = request.max_bytes.map(|bytes| bytes as usize);
    if max_bytes.is_some_and(|bytes| bytes < LEAST_BYTES) {
        return Err(ServiceError::invalid(format!("maxBytes must be at least {LEAST_BYTES}")));
    }
    let (query, outline) = (text("query", &request.query)?, request.outline.unwrap_or(false));
    let max_bytes = match max_bytes {
        Some(bytes) if outline || query.is_some() => Some(bytes.min(MOST_LISTED_BYTES)),
        None if outline => Some(MOST_LISTED_BYTES),
        other => other,
    };
    Ok(Selection {
        query,
        section: text("section", &request.section)?,
        fragment: None,
        offset: request.offset.unwrap_or(0) as usize,
        max_bytes,
        outline,
    })
}

fn invalid(field: &str, entry: &str, problem: impl std::fmt::Display) -> ServiceError {
    ServiceError::invalid(format!("{field}: {:?} {problem}", wuzzy_net::quote(entry)))
}
