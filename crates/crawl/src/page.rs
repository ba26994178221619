//! A response that is a page, and what is read from it.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use ureq::http::header;
use url::Url;
use wuzzy_canonicalize::{Content, Directives, Extraction, Format, Link, Outcome, Outline};
use wuzzy_net::quote;

use crate::body::{MIB, read_whole};
use crate::http::{Response, header_text};
use crate::urls::resolve;
use crate::{Miss, UrlError, Validators, challenge, docsify, files, is_markdown_url, markdown};

const MAX_PAGE_MIB: u64 = 10;
/// The largest body of a [`Download`], but for PDF and OpenAPI files.
pub const MAX_PAGE_BYTES: usize = (MAX_PAGE_MIB * MIB) as usize;
/// Longer than any "please enable JavaScript" notice.
pub(crate) const MAX_NOTICE_BYTES: usize = 400;

/// A whole page body, with its content codings undone.
#[derive(Debug, Clone)]
pub struct Download {
    /// Where it came from, after redirects.
    pub url: Url,
    pub fetched_at: DateTime<Utc>,
    pub format: Format,
    pub content_type: String,
    pub body: Vec<u8>,
    pub validators: Validators,
    extraction: Extraction,
    pub(crate) directives: Directives,
    /// Further OpenAPI descriptions that a viewer on the way here shows.
    pub(crate) descriptions: Vec<Url>,
    /// Where its links lead, if docsify shows it.
    pub(crate) docsify_links: Option<Vec<Url>>,
}

/// A canonicalized page and the URLs that it leads to.
#[derive(Debug, Clone)]
pub struct Page {
    /// Where it came from, after redirects.
    pub url: Url,
    pub fetched_at: DateTime<Utc>,
    pub format: Format,
    /// The hashes and the markdown, whether or not the page may be indexed: see [`Page::content`].
    pub outcome: Outcome,
    pub validators: Validators,
    /// The links that may be followed, on any host, in the page's order.
    pub links: Vec<Url>,
    /// How many more were dropped for their length.
    pub overlong_links: usize,
    /// The markdown versions of itself that the page names.
    pub markdown_alternates: Vec<Url>,
    /// Its `<link rel=canonical>`, if that names another URL of the same host.
    pub canonical_url: Option<Url>,
    /// Why its body alone might not give the same links.
    pub link_caveat: Option<&'static str>,
    noindex: bool,
    /// Why its text is not the page's own, if it is a shell.
    shell: Option<Miss>,
}

impl Download {
    /// Judges the response by its headers first, so the body of anything but a page is never read.
    pub(crate) fn read(
        url: &Url,
        response: Response,
        conditional: bool,
        extraction: Extraction,
        is_wanted: impl Fn(Format) -> bool,
    ) -> Result<Self, Miss> {
        let (status, mut directives) = (response.status().as_u16(), Directives::default());
        for value in response.headers().get_all("x-robots-tag") {
            directives.add(&String::from_utf8_lossy(value.as_bytes()));
        }
        match status {
            _ if challenge::is_in_headers(response.headers()) => return Err(Miss::Challenge),
            200 | 203 => {}
            304 if conditional && directives.noindex => return Err(Miss::NoIndex),
            304 if conditional => return Err(Miss::NotModified),
            _ => return Err(Miss::Http(status)),
        }
        let content_type = header_text(&response, header::CONTENT_TYPE).unwrap_or_default();
        let format = extraction.format_of(&content_type, url.path()).filter(|format| is_wanted(*format));
        let format = format.ok_or_else(|| not_a_page(&content_type))?;
        let validators = Validators::of(&response);
        let body = match format {
            Format::OpenApi => files::read_description(response)?,
            Format::Pdf => read_whole(response, files::MAX_FILE_MIB)?,
            _ => read_whole(response, MAX_PAGE_MIB)?,
        };
        Ok(Self {
            validators,
            directives,
            ..Self::stored(url.clone(), Utc::now(), content_type, body, extraction)?
        })
    }

    /// A body that was downloaded earlier, to be read by `extraction`.
    pub fn stored(
        url: Url,
        fetched_at: DateTime<Utc>,
        content_type: String,
        body: Vec<u8>,
        extraction: Extraction,
    ) -> Result<Self, Miss> {
        let format =
            extraction.format_of(&content_type, url.path()).ok_or_else(|| not_a_page(&content_type))?;
        Ok(Self {
            url,
            fetched_at,
            format,
            content_type,
            body,
            validators: Validators::default(),
            extraction,
            directives: Directives::default(),
            descriptions: Vec::new(),
            docsify_links: None,
        })
    }

    /// The same page as a browser built it. `dom` is its document, serialised.
    #[must_use]
    pub fn rendered(self, dom: String) -> Self {
        let content_type = "text/html; charset=utf-8".to_owned();
        // The shell's validators say nothing of what its scripts load.
        Self {
            format: Format::Rendered,
            content_type,
            body: dom.into_bytes(),
            validators: Validators::default(),
            ..self
        }
    }

    /// Whether it is a bot filter's challenge, given the text that a procedure made of it.
    pub fn is_challenge(&self, content: Option<&Content>) -> bool {
        matches!(self.format, Format::Html | Format::Rendered) && challenge::is_in_body(&self.body, content)
    }

    /// The canonicalizer's input, for a verifier that must use a named procedure.
    pub fn as_page(&self) -> wuzzy_canonicalize::Page<'_> {
        wuzzy_canonicalize::Page {
            body: &self.body,
            url: self.url.as_str(),
            format: self.format,
            content_type: Some(&self.content_type),
        }
    }

    /// What its relative links start from.
    pub(crate) fn base(&self, outline: &Outline) -> Url {
        let base = outline.base.as_deref().and_then(|href| self.url.join(href).ok());
        base.filter(|base| !base.cannot_be_a_base()).unwrap_or_else(|| self.url.clone())
    }

    /// Canonicalizes the body and reads its links and directives from the same parse.
    pub fn into_page(self) -> Result<Page, Miss> {
        let (outcome, mut outline) = wuzzy_formats::canonicalize(self.extraction, &self.as_page())?;
        if self.is_challenge(outcome.content.as_ref()) {
            return Err(Miss::Challenge);
        }
        let directives = self.directives.with_tags_of(&outline);
        let is_mdx = self.format == Format::Text && is_markdown_url(&self.url);
        if (self.format == Format::Markdown || is_mdx) && self.docsify_links.is_none() {
            let links = markdown::links(&self.body).into_iter();
            outline.links.extend(links.map(|link| Link { href: link.href, rel: String::new() }));
        }
        let base = self.base(&outline);
        let shell = match docsify::Site::of_shell(&self) {
            Some(site) => Some(Miss::DocsifyShell(site.root.into())),
            None => (self.format == Format::Html && is_script_shell(&self.body, outcome.content.as_ref()))
                .then_some(Miss::NeedsScript),
        };
        let link_caveat =
            match (directives.nofollow, self.docsify_links.is_some(), self.descriptions.is_empty()) {
                (true, ..) => Some("it says nofollow, so its links are not followed"),
                (_, true, _) => Some("docsify shows it"),
                (.., false) => Some("a viewer shows it beside other descriptions"),
                _ => None,
            };
        let mut page = Page {
            shell,
            url: self.url,
            fetched_at: self.fetched_at,
            format: self.format,
            outcome,
            validators: self.validators,
            links: Vec::new(),
            overlong_links: 0,
            markdown_alternates: Vec::new(),
            canonical_url: None,
            link_caveat,
            noindex: directives.noindex,
        };
        page.canonical_url = (outline.canonical.as_deref().and_then(|href| resolve(&base, href).ok()))
            .filter(|named| named.authority() == page.url.authority() && *named != page.url);
        if !directives.nofollow {
            page.resolve_links(&base, &outline);
            page.links.extend(self.docsify_links.into_iter().flatten().chain(self.descriptions));
        }
        Ok(page)
    }
}

impl Page {
    /// The text to index, or why there is none.
    pub fn content(&self) -> Result<&Content, Miss> {
        match &self.outcome.content {
            _ if self.noindex => Err(Miss::NoIndex),
            _ if let Some(miss) = &self.shell => Err(miss.clone()),
            content => content.as_ref().ok_or(Miss::Thin),
        }
    }

    fn resolve_links(&mut self, base: &Url, outline: &Outline) {
        let is_nofollow =
            |rel: &str| rel.split_whitespace().any(|word| word.eq_ignore_ascii_case("nofollow"));
        let anchors =
            outline.links.iter().filter(|link| !is_nofollow(&link.rel)).map(|link| link.href.as_str());
        // Reference pages link to one file under hundreds of fragments.
        let mut written = HashSet::new();
        for href in anchors {
            let href = href.split('#').next().unwrap_or_default();
            if written.insert(href) {
                match resolve(base, href) {
                    Ok(url) => self.links.push(url),
                    Err(UrlError::TooLong) => self.overlong_links += 1,
                    Err(_) => {}
                }
            }
        }
        self.markdown_alternates = (outline.alternates.iter())
            .filter(|link| {
                link.media_type.as_deref().and_then(Format::from_content_type) == Some(Format::Markdown)
            })
            .filter_map(|link| resolve(base, &link.href).ok())
            .collect();
    }
}

fn not_a_page(content_type: &str) -> Miss {
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    Miss::NotAPage(if media_type.is_empty() { "none".to_owned() } else { quote(media_type) })
}

/// A page with scripts and no text, or none but a `<noscript>` notice that asks for JavaScript.
fn is_script_shell(body: &[u8], content: Option<&Content>) -> bool {
    let text = content.map_or("", |content| &content.markdown);
    if text.len() > MAX_NOTICE_BYTES {
        return false;
    }
    let html = String::from_utf8_lossy(body).to_ascii_lowercase();
    let notices = html.split("<noscript").skip(1).filter_map(|rest| rest.split("</noscript").next());
    let notice_bytes: usize = notices.filter(|notice| notice.contains("javascript")).map(str::len).sum();
    let only_notice = text.to_ascii_lowercase().contains("javascript") && text.len() <= notice_bytes;
    html.contains("<script") && (text.is_empty() || only_notice)
}
