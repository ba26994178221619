//! No page may panic, and canonical markdown must come through its own procedure unchanged.

#![no_main]

use wuzzy_canonicalize::{Extraction, Format, Page};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let page = Page { body, url: "https://example.test/a/b?c", format: Format::Html, content_type: None };
    for extraction in [Extraction::Document, Extraction::Article] {
        if let Ok((outcome, _)) = extraction.canonicalize_with_outline(&page)
            && let Some(content) = outcome.content
        {
            let markdown = Page { body: content.markdown.as_bytes(), format: Format::Markdown, ..page };
            let again = extraction.canonicalize(&markdown).ok().and_then(|again| again.content);
            assert_eq!(again.map(|again| again.markdown), Some(content.markdown));
        }
    }
});
