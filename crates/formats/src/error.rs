use serde::{Deserialize, Serialize};

use crate::child::{MAX_CPU_SECONDS, MAX_MEMORY_BYTES};

/// Why a page has no outcome.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// One of `wuzzy-canonicalize`'s.
    #[error(transparent)]
    #[serde(skip)]
    Page(#[from] wuzzy_canonicalize::Error),
    #[error("the file is not a PDF, or is too damaged to read")]
    NotPdf,
    #[error("the PDF is encrypted, and cannot be read without its password")]
    Encrypted,
    #[error("the PDF has no text: its pages are scans or pictures, which need OCR first")]
    NoText,
    #[error("the PDF's fonts do not say which characters they show, so it needs OCR first")]
    UnknownGlyphs,
    #[error("the PDF shows more than the limit of 20 million characters")]
    TooMuchText,
    /// Other JSON or YAML, which is no page.
    #[error("the file is not an OpenAPI 2 or 3 description")]
    NotOpenApi,
    #[error("the file is neither valid JSON nor valid YAML: {0}")]
    Malformed(String),
    #[error("the file's nesting, aliases or references take far more work than any real description's")]
    TooComplex,
    #[error("reading the file took more than the limit of {MAX_CPU_SECONDS} seconds")]
    TooSlow,
    #[error("the file broke its reader, or needs more than the limit of {} MiB of memory", MAX_MEMORY_BYTES >> 20)]
    Crashed,
    /// Nothing is known about the file, so this alone is worth a retry.
    #[error("the file's reader could not run: {0}")]
    NotRun(String),
    #[error(
        "this program cannot read PDF or OpenAPI files: its `main` must call `wuzzy_formats::read_if_asked`"
    )]
    NoReader,
}
