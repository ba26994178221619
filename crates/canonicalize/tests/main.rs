//! The crate through its public API. The conformance vectors run as scenarios.

mod charsets;
mod document;
mod limits;
mod outline;
mod properties;

use wuzzy_canonicalize::{Extraction, Format, Page};

const PROSE: &str =
    "The gauge on the north quay reads the tide every six minutes, by day and by night, all year.";

const EXTRACTIONS: [Extraction; 2] = [Extraction::Document, Extraction::Article];

fn html(body: &(impl AsRef<[u8]> + ?Sized)) -> Page<'_> {
    Page { body: body.as_ref(), url: "https://example.test/a/b", format: Format::Html, content_type: None }
}
