//! No page may panic, and canonical markdown must come through the markdown procedure unchanged.

#![no_main]

use wuzzy_canonicalize::{Format, Page, canonicalize_markdown, canonicalize_with_outline};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let page = Page { body, url: "https://example.test/a/b?c", format: Format::Html, content_type: None };
    if let Ok((outcome, _)) = canonicalize_with_outline(&page)
        && let Some(content) = outcome.content
    {
        let again = canonicalize_markdown(content.markdown.as_bytes()).ok().and_then(|again| again.content);
        assert_eq!(again.map(|again| again.markdown), Some(content.markdown));
    }
});
