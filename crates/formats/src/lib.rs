//! Every procedure of Wuzzy: those of [`wuzzy_canonicalize`], and those for PDF and OpenAPI files.
//!
//! Such a file is read in a child process, under limits of time and memory. The child is the program itself, so
//! its `main` must begin with [`read_if_asked`].
//!
//! ```no_run
//! use wuzzy_canonicalize::{Format, Page, Procedure};
//!
//! wuzzy_formats::read_if_asked(std::env::args_os());
//! let body = std::fs::read("manual.pdf")?;
//! let page = Page { body: &body, url: "", format: Format::Pdf, content_type: None };
//! let content = wuzzy_formats::reproduce(Procedure::PdfV1, &page)?.content;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod child;
mod error;
mod markdown;
mod openapi;
mod pdf;

use wuzzy_canonicalize::{Extraction, Format, MAX_BODY_BYTES, Outcome, Outline, Page, Procedure};

pub use self::{child::read_if_asked, error::Error};

/// How much of a file [`may_be_openapi`] looks at.
pub const OPENING_BYTES: usize = 16 << 10;
/// A description starts with one of these keys, even if its keys are sorted.
const OPENING_WORDS: [&str; 5] = ["openapi", "swagger", "paths", "components", "definitions"];

/// Canonicalizes a page by the procedure that suits its format, and gives what a crawler needs of it. Blocks.
pub fn canonicalize(extraction: Extraction, page: &Page) -> Result<(Outcome, Outline), Error> {
    match page.format.own_procedure() {
        Some(procedure @ (Procedure::PdfV1 | Procedure::OpenApiV1)) => {
            Ok((reproduce(procedure, page)?, Outline::default()))
        }
        _ => Ok(extraction.canonicalize_with_outline(page)?),
    }
}

/// Runs the procedure that a receipt names. Blocks.
pub fn reproduce(procedure: Procedure, page: &Page) -> Result<Outcome, Error> {
    let draft = match procedure {
        _ if page.body.len() > MAX_BODY_BYTES => return Err(wuzzy_canonicalize::Error::TooLarge.into()),
        Procedure::PdfV1 => child::read(Format::Pdf, page.body)?,
        Procedure::OpenApiV1 => {
            let text = Page { format: Format::OpenApi, ..*page }.text();
            let has_key = |key: &str| {
                text.split(key)
                    .skip(1)
                    .any(|after| after.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
            };
            if !has_key("openapi") && !has_key("swagger") {
                return Err(Error::NotOpenApi);
            }
            child::read(Format::OpenApi, text.as_bytes())?
        }
        _ => return Ok(wuzzy_canonicalize::reproduce(procedure.protocol(), procedure.version(), page)?),
    };
    Ok(Outcome::new(procedure, page.body, draft))
}

/// Whether JSON or YAML that opens with these bytes is worth downloading to the end.
pub fn may_be_openapi(opening: &[u8]) -> bool {
    // Without its NULs, UTF-16 reads as ASCII.
    let text = String::from_utf8_lossy(opening).replace('\0', "");
    OPENING_WORDS.iter().any(|word| text.contains(word))
}
