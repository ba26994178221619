//! Whether a live page still hashes as its receipt says.
//!
//! The page is fetched as the crawler would, and hashed by the procedure that the receipt names. Whether the receipt
//! itself is genuine is the other half of verifying, and belongs to [`wuzzy_eas::Checker`].
//!
//! To check PDF and OpenAPI files too, a program's `main` begins with [`read_if_asked`].

use std::fmt;

use wuzzy_canonicalize::{Content, Extraction, Format, Page, Procedure};
use wuzzy_crawl::{Download, Fetcher, Miss, UrlError, parse_url};
use wuzzy_eas::Receipt;
pub use wuzzy_formats::read_if_asked;

/// What a page is now, next to its receipt.
#[derive(Debug, Clone)]
pub enum Live {
    /// It has the receipt's content hash.
    Unchanged(Content),
    /// It has another.
    Changed(Content),
    /// Too little text is left to hash.
    Thin,
    /// The site says that it does not exist.
    Gone,
}

impl Live {
    /// True only for [`Self::Unchanged`].
    pub fn is_unchanged(&self) -> bool {
        matches!(self, Self::Unchanged(_))
    }

    /// The page's canonical text and hash, if it has any.
    pub fn content(&self) -> Option<&Content> {
        match self {
            Self::Unchanged(content) | Self::Changed(content) => Some(content),
            Self::Thin | Self::Gone => None,
        }
    }
}

impl fmt::Display for Live {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unchanged(_) => "the page is unchanged",
            Self::Changed(_) => "the page has changed since",
            Self::Thin => "the page has changed since, and now has too little text to hash",
            Self::Gone => "the page has changed since: the site has removed it",
        })
    }
}

/// Why nothing can be said about the page.
#[derive(Debug, thiserror::Error)]
pub enum RecheckError {
    #[error("the receipt's url {0}")]
    Url(#[from] UrlError),
    #[error("could not fetch the page: {0}")]
    Fetch(#[from] Miss),
    #[error(
        "the page was rendered in a browser, so the live site cannot confirm or refute it; only its capture can \
         (verify what `wuzzy-agent read --raw --json` saves, without --live)"
    )]
    CaptureOnly,
    #[error(transparent)]
    Hash(#[from] wuzzy_formats::Error),
}

/// Fetches the receipt's page and compares. With no `format`, the response's content type decides. Blocks.
pub fn recheck(fetcher: &Fetcher, receipt: &Receipt, format: Option<Format>) -> Result<Live, RecheckError> {
    // No request is made for a procedure that we could not run.
    let procedure = procedure_of(receipt)?;
    if !procedure.reads_live_page() {
        return Err(RecheckError::CaptureOnly);
    }
    let download = match fetcher.download(&parse_url(&receipt.url)?, Extraction::of(procedure)) {
        Err(miss) if miss.is_gone() => return Ok(Live::Gone),
        download => download?,
    };
    compare(&download, receipt, format)
}

/// [`recheck`] for a page that the caller has got for itself. Blocks.
pub fn compare(download: &Download, receipt: &Receipt, format: Option<Format>) -> Result<Live, RecheckError> {
    let page = Page { format: format.unwrap_or(download.format), ..download.as_page() };
    Ok(match wuzzy_formats::reproduce(procedure_of(receipt)?, &page)?.content {
        Some(content) if content.hash.0 == receipt.provenance.content_hash => Live::Unchanged(content),
        content if download.is_challenge(content.as_ref()) => return Err(Miss::Challenge.into()),
        Some(content) => Live::Changed(content),
        None => Live::Thin,
    })
}

fn procedure_of(Receipt { provenance, .. }: &Receipt) -> Result<Procedure, wuzzy_formats::Error> {
    Ok(Procedure::from_pair(&provenance.protocol, provenance.protocol_version)?)
}
