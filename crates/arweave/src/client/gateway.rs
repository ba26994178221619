//! Reads addresses from a gateway, and trusts it only where nothing can be checked.

use std::io::Read;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::item::Reported;
use super::transaction::Transaction;
use super::{Endpoint, HttpError};
use crate::{Address, Id, Manifest, ManifestError, Root, Tag};

const MAX_DATA_BYTES: u64 = 16 << 20;
const SIGNED_FIELDS: &str = "query($id: ID!) { transaction(id: $id) { signature anchor recipient owner { key } tags { name value } } }";

/// Why an address gave no data.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    /// The gateway failed or refused.
    #[error(transparent)]
    Http(#[from] HttpError),
    /// The gateway's bytes are not the ones that were signed.
    #[error("the gateway's data for {0} does not match its signature; try another gateway")]
    Forged(Id),
    /// The manifest is broken.
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    /// The root is no manifest, or lacks the path.
    #[error("{0} has no such path")]
    NoSuchPath(Id),
    /// The data says that it is compressed, and cannot be unpacked.
    #[error("{0} is marked as gzip, and is not")]
    Encoding(Id),
}

impl FetchError {
    /// Whether the fault lies in the data, so that no retry and no other gateway can help.
    pub fn is_permanent(&self) -> bool {
        matches!(
            self,
            Self::Manifest(_) | Self::NoSuchPath(_) | Self::Encoding(_) | Self::Http(HttpError::TooLarge(_))
        )
    }
}

/// The data at an address.
#[derive(Clone, Debug)]
pub struct Resource {
    /// The id that the address led to.
    pub id: Id,
    /// The signed `Content-Type` tag when the data is verified, and otherwise the gateway's header.
    pub content_type: String,
    /// The data, unpacked if it was stored as gzip.
    pub body: Vec<u8>,
    /// Whether signatures tie the data, and any manifest on the way, to their ids.
    /// Which id an ArNS name points at is always the gateway's word.
    pub verified: bool,
}

/// A client of one gateway. Calls block.
pub struct Gateway {
    endpoint: Endpoint,
    /// A site's pages are crawled one after another, so its manifest is kept between them.
    site: Option<Site>,
}

struct Site {
    id: Id,
    manifest: Manifest,
    verified: bool,
}

impl Gateway {
    /// The gateway at `url`.
    pub fn new(url: Url) -> Self {
        Self { endpoint: Endpoint::new(url), site: None }
    }

    /// Fetches an address. One with no path gives the root's own data, even if that is a manifest.
    pub fn fetch(&mut self, address: &Address) -> Result<Resource, FetchError> {
        let root = match address.root() {
            Root::Id(id) => id.clone(),
            Root::Name(name) => self.resolve(name)?,
        };
        if address.path().is_empty() {
            return self.read(root);
        }
        let site = match self.site.take().filter(|site| site.id == root) {
            Some(site) => site,
            None => self.read_site(root.clone())?,
        };
        let (found, verified) = (site.manifest.resolve(address.path()), site.verified);
        self.site = Some(site);
        let page = self.read(found.ok_or(FetchError::NoSuchPath(root))?)?;
        Ok(Resource { verified: verified && page.verified, ..page })
    }

    fn resolve(&self, name: &str) -> Result<Id, HttpError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Resolution {
            tx_id: Id,
        }
        Ok(self.endpoint.get_json::<Resolution>(&format!("/ar-io/resolver/{name}"))?.tx_id)
    }

    fn read_site(&self, id: Id) -> Result<Site, FetchError> {
        let Resource { id, content_type, body, verified } = self.read(id)?;
        if !Manifest::is_content_type(&content_type) {
            return Err(FetchError::NoSuchPath(id));
        }
        Ok(Site { id, manifest: Manifest::parse(&body)?, verified })
    }

    fn read(&self, id: Id) -> Result<Resource, FetchError> {
        let (head, mut body) = self.endpoint.get(&format!("/raw/{id}"), MAX_DATA_BYTES)?.into_parts();
        let signed = self.signed_tags(&id, &body)?;
        let field = |name: &str| match &signed {
            Some(tags) => Tag::find(tags, name),
            None => head.headers.get(name).and_then(|value| value.to_str().ok()),
        };
        if field("content-encoding").is_some_and(|encoding| encoding.eq_ignore_ascii_case("gzip")) {
            body = gunzip(&id, &body)?;
        }
        let content_type = field("content-type").unwrap_or("application/octet-stream").to_owned();
        Ok(Resource { id, content_type, body, verified: signed.is_some() })
    }

    /// The tags that were signed with `data`, or `None` if the gateway has no signature to check.
    fn signed_tags(&self, id: &Id, data: &[u8]) -> Result<Option<Vec<Tag>>, FetchError> {
        let query = json!({"query": SIGNED_FIELDS, "variables": {"id": id}});
        let item = if_offered(self.endpoint.post_json::<Value>("/graphql", &query))?
            .and_then(|answer| Reported::deserialize(&answer["data"]["transaction"]).ok())
            .filter(Reported::is_checkable);
        if let Some(item) = item.as_ref().filter(|item| item.proves(id, data)) {
            return Ok(Some(item.tags.clone()));
        }
        // The index lists base-layer transactions too, but without all that they sign.
        match if_offered(self.endpoint.get_json::<Transaction>(&format!("/tx/{id}")))? {
            Some(transaction) if !transaction.is_checkable() => Ok(None),
            Some(transaction) if transaction.proves(id, data) => Ok(Some(transaction.tags())),
            None if item.is_none() => Ok(None),
            _ => Err(FetchError::Forged(id.clone())),
        }
    }
}

/// Tells a gateway that lacks something from one that is failing, whose answer is worth waiting for.
fn if_offered<T>(answer: Result<T, HttpError>) -> Result<Option<T>, HttpError> {
    match answer {
        Err(HttpError::Status { status: 400 | 404 | 405 | 410 | 501, .. } | HttpError::Malformed { .. }) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

fn gunzip(id: &Id, packed: &[u8]) -> Result<Vec<u8>, FetchError> {
    let mut body = Vec::new();
    let mut reader = flate2::read::MultiGzDecoder::new(packed).take(MAX_DATA_BYTES + 1);
    match reader.read_to_end(&mut body) {
        Ok(length) if length as u64 > MAX_DATA_BYTES => Err(HttpError::TooLarge(MAX_DATA_BYTES).into()),
        Ok(_) => Ok(body),
        Err(_) => Err(FetchError::Encoding(id.clone())),
    }
}
