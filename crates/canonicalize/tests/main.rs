//! The crate through its public API. The conformance vectors run in `contracts/canonicalize-v1.feature`.

mod charsets;
mod limits;
mod outline;
mod properties;

use wuzzy_canonicalize::{Format, Page};

const PROSE: &str =
    "The gauge on the north quay reads the tide every six minutes, by day and by night, all year.";

fn html(body: &(impl AsRef<[u8]> + ?Sized)) -> Page<'_> {
    Page { body: body.as_ref(), url: "https://example.test/a/b", format: Format::Html, content_type: None }
}
