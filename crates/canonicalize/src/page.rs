//! The entry points for a fetched page.

use crate::outcome::{Draft, check_size};
use crate::{Error, Extraction, Format, Outcome, Outline, Procedure, charset, html, plain};

/// A fetched page: everything that its hashes depend on.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    /// The response body, after any gzip or deflate coding is undone.
    pub body: &'a [u8],
    /// The final URL, after redirects. Links in the markdown are resolved against it.
    pub url: &'a str,
    /// How to read the body; see [`Format::of_response`].
    pub format: Format,
    /// The `Content-Type` header. Only its `charset` is read.
    pub content_type: Option<&'a str>,
}

impl<'a> Page<'a> {
    /// The body, decoded as the document procedure does.
    pub fn text(&self) -> std::borrow::Cow<'a, str> {
        charset::decode(self, Procedure::DocumentV1)
    }
}

/// Canonicalizes a page by the default procedure, [`Procedure::DocumentV1`].
pub fn canonicalize(page: &Page) -> Result<Outcome, Error> {
    Extraction::default().canonicalize(page)
}

/// Like [`canonicalize`], and also gives what a crawler needs from the same parse, for thin pages too.
pub fn canonicalize_with_outline(page: &Page) -> Result<(Outcome, Outline), Error> {
    Extraction::default().canonicalize_with_outline(page)
}

/// Runs the procedure that a receipt names. An unknown pair is refused.
pub fn reproduce(protocol: &str, version: u8, page: &Page) -> Result<Outcome, Error> {
    run(page, Procedure::from_pair(protocol, version)?, None)
}

impl Extraction {
    /// Canonicalizes a page by the procedure of this kind that suits it.
    pub fn canonicalize(self, page: &Page) -> Result<Outcome, Error> {
        run(page, self.procedure_for(page)?, None)
    }

    /// Like [`Self::canonicalize`], and also gives what a crawler needs from the same parse.
    pub fn canonicalize_with_outline(self, page: &Page) -> Result<(Outcome, Outline), Error> {
        let mut outline = Outline::default();
        Ok((run(page, self.procedure_for(page)?, Some(&mut outline))?, outline))
    }

    fn procedure_for(self, page: &Page) -> Result<Procedure, Error> {
        check_size(page.body)?;
        Ok(match self {
            _ if let Some(procedure) = page.format.own_procedure() => procedure,
            Self::Document => Procedure::DocumentV1,
            Self::Article if charset::legacy(page, Procedure::CharsetV1).is_some() => Procedure::CharsetV1,
            Self::Article => Procedure::V1,
        })
    }
}

fn run(page: &Page, procedure: Procedure, outline: Option<&mut Outline>) -> Result<Outcome, Error> {
    check_size(page.body)?;
    let text = || charset::decode(page, procedure);
    let draft = match (procedure, page.format) {
        (Procedure::DocumentV1, Format::Html) | (Procedure::RenderedV1, Format::Html | Format::Rendered) => {
            html::document::convert(&text(), page.url, outline)?
        }
        (Procedure::DocumentV1, Format::Markdown | Format::Text) => {
            plain::convert(&plain::with_line_feeds(&text()))
        }
        #[cfg(feature = "rst")]
        (Procedure::DocumentV1, Format::Rst) => {
            plain::convert(&crate::rst::to_markdown(&plain::with_line_feeds(&text())))
        }
        (Procedure::V1 | Procedure::CharsetV1, Format::Html) => {
            let (title, markdown) = html::article(&text(), page.url, outline)?;
            Draft::normalized(title, &markdown)
        }
        (Procedure::V1 | Procedure::CharsetV1, Format::Markdown) => Draft::normalized(None, &text()),
        #[cfg(not(feature = "rst"))]
        (Procedure::DocumentV1, Format::Rst) => return Err(Error::NotBuiltIn),
        (Procedure::PdfV1 | Procedure::OpenApiV1, _) => return Err(Error::NotBuiltIn),
        (procedure, format) => return Err(Error::WrongFormat { procedure, format }),
    };
    Ok(Outcome::new(procedure, page.body, draft))
}
