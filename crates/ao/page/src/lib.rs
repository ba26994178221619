//! Which text and hashes does a delivery carry?
//!
//! The oracle, the crawler and the nest all take content through here. A message's `Data` is either a page
//! as it was served, which is canonicalized on the spot, or, when it has a `Document-Protocol` tag, canonical
//! markdown, which is checked against its hash.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use wuzzy_ao_process::{Handled, Message, Outgoing, Refusal, clip, refuse};
use wuzzy_arweave::Id;
use wuzzy_canonicalize::{
    Directives, Format, Hash, Outline, Procedure, canonicalize_with_outline, content_hash,
};

/// The most that a page may take, as served and as markdown.
pub const MAX_PAGE_BYTES: usize = 4 << 20;
/// The content type of a message that carries canonical markdown.
pub const MARKDOWN: &str = "text/markdown";
/// Titles and descriptions travel in tags, which share 4,096 bytes.
pub const MAX_TITLE_BYTES: usize = 300;
const MAX_DESCRIPTION_BYTES: usize = 500;

/// A page in canonical form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Its title, which is not hashed.
    pub title: Option<String>,
    /// Its description, which is not hashed.
    pub description: Option<String>,
    /// The text that the content hash covers.
    pub markdown: String,
    /// How the text came about.
    pub provenance: Provenance,
}

/// The hashes of the HTTP service's provenance block, and what is known of the page's Arweave source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    /// With the version, names the procedure that gave the markdown.
    pub protocol: String,
    /// The procedure's version.
    pub protocol_version: u8,
    /// The SHA-256 of the markdown, in hex.
    pub content_hash: String,
    /// The SHA-256 of the page as it was served, in hex.
    pub raw_hash: String,
    /// The data item or transaction that the page was read from.
    pub arweave_id: Option<Id>,
    /// Whether the oracle found that item's signature to cover the bytes.
    pub id_verified: bool,
}

impl Page {
    /// Canonicalizes a page that a crawl found at `url`, unless it is no page or asks not to be indexed.
    pub fn crawled(body: &[u8], url: &str, content_type: &str) -> Handled<Self> {
        let Some(format) = Format::from_content_type(content_type) else {
            refuse!(
                "Not a page: its content type is {content_type}, and only HTML, markdown and plain text are indexed"
            );
        };
        let (page, outline) = Self::canonicalize(body, url, format, Some(content_type))?;
        if Directives::default().with_tags_of(&outline).noindex {
            refuse!("The page asks not to be indexed");
        }
        Ok(page)
    }

    /// Canonicalizes text that somebody submitted for `url`. Whatever is not HTML is read as markdown.
    pub fn submitted(text: &str, url: &str, content_type: &str) -> Handled<Self> {
        let format = Format::from_content_type(content_type).unwrap_or(Format::Markdown);
        Ok(Self::canonicalize(text.as_bytes(), url, format, None)?.0)
    }

    /// The page that a message carries. `canonicalize` is called if its `Data` is not canonical yet.
    /// Hash tags are optional for such a page, and are checked when they are there.
    pub fn read(message: &Message, canonicalize: impl FnOnce(&str) -> Handled<Self>) -> Handled<Self> {
        if message.data.is_empty() {
            refuse!("The content is missing; send it as Data");
        }
        let mut page = match message.tag("Document-Protocol") {
            Some(protocol) => Self::declared(message, protocol)?,
            None => canonicalize(&message.data)?,
        };
        check_hash(message, "Document-Content-Hash", &page.provenance.content_hash)?;
        check_hash(message, "Document-Raw-Hash", &page.provenance.raw_hash)?;
        page.title = label(message.tag("Document-Title"), MAX_TITLE_BYTES).or(page.title);
        page.description =
            label(message.tag("Document-Description"), MAX_DESCRIPTION_BYTES).or(page.description);
        page.provenance.arweave_id = message.optional("Document-Arweave-Id")?;
        page.provenance.id_verified = message.optional("Document-Id-Verified")?.unwrap_or(false);
        Ok(page)
    }

    /// Puts the page into a message, as canonical markdown.
    pub fn attach(&self, message: Outgoing) -> Outgoing {
        let provenance = &self.provenance;
        message
            .maybe("Document-Title", self.title.as_ref())
            .maybe("Document-Description", self.description.as_ref())
            .tag("Document-Protocol", &provenance.protocol)
            .tag("Document-Protocol-Version", provenance.protocol_version)
            .tag("Document-Content-Hash", &provenance.content_hash)
            .tag("Document-Raw-Hash", &provenance.raw_hash)
            .maybe("Document-Arweave-Id", provenance.arweave_id.as_ref())
            .tag("Document-Id-Verified", provenance.id_verified)
            .data(&self.markdown)
    }

    /// Whether the markdown is what the content hash says.
    pub fn is_intact(&self) -> bool {
        content_hash(&self.markdown).to_string() == self.provenance.content_hash
    }

    fn canonicalize(
        body: &[u8],
        url: &str,
        format: Format,
        content_type: Option<&str>,
    ) -> Handled<(Self, Outline)> {
        check_size(body.len())?;
        let served = wuzzy_canonicalize::Page { body, url, format, content_type };
        let (outcome, outline) = canonicalize_with_outline(&served).map_err(Refusal::because)?;
        let Some(content) = outcome.content else {
            refuse!(
                "The page is thin: with under 80 characters of text it has no content hash, and is not indexed"
            );
        };
        check_size(content.markdown.len())?;
        let page = Self {
            title: label(content.title.as_deref(), MAX_TITLE_BYTES),
            description: label(outline.description.as_deref(), MAX_DESCRIPTION_BYTES),
            provenance: Provenance::new(outcome.procedure, content.hash, outcome.raw_hash),
            markdown: content.markdown,
        };
        Ok((page, outline))
    }

    /// The served bytes are not here, so the raw hash is the sender's word.
    fn declared(message: &Message, protocol: &str) -> Handled<Self> {
        check_size(message.data.len())?;
        let version = message.required("Document-Protocol-Version")?;
        let procedure = Procedure::from_pair(protocol, version).map_err(Refusal::because)?;
        let provenance =
            Provenance::new(procedure, content_hash(&message.data), message.required("Document-Raw-Hash")?);
        Ok(Self { title: None, description: None, markdown: message.data.clone(), provenance })
    }
}

impl Provenance {
    fn new(procedure: Procedure, content_hash: Hash, raw_hash: Hash) -> Self {
        Self {
            protocol: procedure.protocol().to_owned(),
            protocol_version: procedure.version(),
            content_hash: content_hash.to_string(),
            raw_hash: raw_hash.to_string(),
            arweave_id: None,
            id_verified: false,
        }
    }
}

fn check_size(bytes: usize) -> Handled {
    if bytes > MAX_PAGE_BYTES {
        refuse!("The page takes {bytes} bytes, and the limit is {MAX_PAGE_BYTES}");
    }
    Ok(())
}

fn check_hash(message: &Message, tag: &str, actual: &str) -> Handled {
    match message.tag(tag) {
        Some(claimed) if !claimed.trim_start_matches("0x").eq_ignore_ascii_case(actual) => {
            refuse!("{tag} does not match the content, whose hash is {actual}")
        }
        _ => Ok(()),
    }
}

fn label(text: Option<&str>, bytes: usize) -> Option<String> {
    Some(clip(text?.trim(), bytes).trim_end().to_owned()).filter(|label| !label.is_empty())
}
