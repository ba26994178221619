//! One stored document, and the id that it is kept under.

use std::str::FromStr;

use chrono::{DateTime, SecondsFormat};
use serde::{Deserialize, Serialize};
use url::Url;
use wuzzy_ao_page::{Page, Provenance};
use wuzzy_ao_process::{Account, Handled, Message, clip, refuse};
use wuzzy_arweave::Address;

const MAX_URL_BYTES: usize = 2_048;
const MAX_TIME_BYTES: usize = 64;
/// A count of milliseconds has had this many digits since 1973. A shorter number is in some other unit.
const MILLISECOND_DIGITS: usize = 12;

/// A document, as a nest keeps and exports it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    pub(crate) id: String,
    url: String,
    domain: String,
    fetched_at: String,
    submitted_by: Account,
    pub(crate) page: Page,
}

/// What lists and search results show of a document.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Summary<'a> {
    document_id: &'a str,
    title: Option<&'a str>,
    description: Option<&'a str>,
    #[serde(rename = "URL")]
    url: &'a str,
    domain: &'a str,
    provenance: Receipt<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Receipt<'a> {
    #[serde(flatten)]
    provenance: &'a Provenance,
    fetched_at: &'a str,
}

impl Document {
    /// The document in an `Index-Document` message.
    pub(crate) fn read(message: &Message, sender: &Account) -> Handled<Self> {
        let Location { id, url, domain } = message.required("Document-Url")?;
        let crawled_at: String = message.required("Document-Last-Crawled-At")?;
        let content_type: String = message.required("Document-Content-Type")?;
        let page = Page::read(message, |text| Page::submitted(text, &url, &content_type))?;
        Ok(Self { id, url, domain, fetched_at: iso_time(&crawled_at), submitted_by: sender.clone(), page })
    }

    /// Refuses an imported document that `Index-Document` could not have made.
    pub(crate) fn check(&self) -> Handled {
        if !(self.page.is_intact()
            && self.url.parse::<Location>().is_ok_and(|location| location.id == self.id))
        {
            refuse!("An imported document does not match its hash or its URL: {}", self.id);
        }
        Ok(())
    }

    pub(crate) fn summary(&self) -> Summary<'_> {
        Summary {
            document_id: &self.id,
            title: self.page.title.as_deref(),
            description: self.page.description.as_deref(),
            url: &self.url,
            domain: &self.domain,
            provenance: Receipt { provenance: &self.page.provenance, fetched_at: &self.fetched_at },
        }
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        const HASHES_AND_OVERHEAD: usize = 700;
        let labels =
            [&self.page.title, &self.page.description].into_iter().flatten().map(String::len).sum::<usize>();
        self.page.markdown.capacity() + labels + 2 * self.id.len() + self.url.len() + HASHES_AND_OVERHEAD
    }
}

/// A document's URL, and the id that all spellings of it share: no fragment and no trailing slash, with the
/// query kept. An Arweave id keeps its case.
#[derive(Debug)]
pub(crate) struct Location {
    pub(crate) id: String,
    url: String,
    domain: String,
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).map_err(|error| error.to_string())?;
        let (page, domain) = match url.scheme() {
            "ar" | "arns" => {
                let address = url.as_str().parse::<Address>().map_err(|error| error.to_string())?;
                (address.to_string(), address.root().to_string())
            }
            "http" | "https" if url.username().is_empty() && url.password().is_none() => {
                let page = url[..url::Position::AfterPath].trim_end_matches('/');
                (page.to_owned(), url.host_str().unwrap_or_default().to_owned())
            }
            _ => return Err("expected an ar, arns, http or https URL with no credentials".to_owned()),
        };
        let id = match url.query().filter(|query| !query.is_empty()) {
            Some(query) => format!("{page}?{query}"),
            None => page,
        };
        if id.len().max(url.as_str().len()) > MAX_URL_BYTES {
            return Err(format!("a URL may take at most {MAX_URL_BYTES} bytes"));
        }
        Ok(Self { id, url: url.into(), domain })
    }
}

/// Milliseconds since 1970 as the HTTP service spells a time. Any other spelling is kept as it is.
fn iso_time(time: &str) -> String {
    let parsed = time
        .parse()
        .ok()
        .filter(|_| time.len() >= MILLISECOND_DIGITS)
        .and_then(DateTime::from_timestamp_millis);
    parsed.map_or_else(
        || clip(time, MAX_TIME_BYTES).to_owned(),
        |time| time.to_rfc3339_opts(SecondsFormat::Millis, true),
    )
}
